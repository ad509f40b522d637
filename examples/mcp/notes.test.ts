import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { expectTools, guardClient } from 'agent-pact/mcp';
import { receiver, verifySender } from 'agent-pact/testing';
import { expect, test } from 'vitest';
import { z } from 'zod';

async function startNotes() {
  const server = new McpServer({ name: 'notes', version: '1.0.0' });
  const inputSchema = { id: z.string(), dryRun: z.boolean().optional() };
  const outputSchema = { deleted: z.boolean(), remaining: z.number() };
  server.registerTool('delete_note', { inputSchema, outputSchema }, ({ dryRun }) => ({
    content: [],
    structuredContent: { deleted: !dryRun, remaining: 3 },
  }));
  const [clientEnd, serverEnd] = InMemoryTransport.createLinkedPair();
  await server.connect(serverEnd);
  return clientEnd;
}

async function connect() {
  const client = new Client({ name: 'assistant', version: '1.0.0' });
  await client.connect(guardClient(await startNotes()));
  return client;
}

test('the guard stops a misspelt argument that the server would ignore', async () => {
  const client = await connect();
  const call = client.callTool({ name: 'delete_note', arguments: { id: 'n1', dry_run: true } });
  await expect(call).rejects.toThrow('Rename it to dryRun.');
});

test('the client states what it relies on', async () => {
  await expectTools(receiver('assistant'), {
    server: 'notes',
    toolList: await (await connect()).listTools(),
    tools: { delete_note: { reads: ['deleted'], examples: [{ id: 'n1', dryRun: true }] } },
  });
});

test('the server meets that', async () => {
  const report = await verifySender('notes', {
    transport: await startNotes(),
    call: ['delete_note'],
  });
  expect(report.interactions).toMatchObject([{ ok: true, proof: { verdict: 'compatible' } }]);
});
