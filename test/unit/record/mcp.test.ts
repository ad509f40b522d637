import { join } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import {
  Client as ClientV2,
  StreamableHTTPClientTransport as HttpV2,
} from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { createMcpHandler, McpServer as McpServerV2 } from '@modelcontextprotocol/server';
import { expect, test } from 'vitest';
import { agentPact, CLI } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import {
  eventually,
  QUOTE_SCHEMAS,
  recorded,
  recordedRoutes,
  replayed,
  serve,
  startAgentPact,
  startProxy,
} from '../../support/recording.ts';
import { billingServer } from './billing-server.js';

const SHOP = { name: 'shop', version: '1' };

async function askForQuotes(client, transport) {
  await client.connect(transport);
  await client.listTools();
  const answer = await client.callTool({ name: 'quote', arguments: { sku: 'a', dry_run: true } });
  expect(answer.structuredContent).toEqual({ price: 1 });
  expect((await client.callTool({ name: 'quote', arguments: { sku: 7 } })).isError).toBe(true);
  await client.close();
}

async function expectQuotesToReplay(cwd) {
  expect(recordedRoutes(join(cwd, 'traffic'))).toEqual([
    ['shop', 'billing', 'quote', { sku: 'a', dry_run: true }],
    ['billing', 'shop', 'quote.result', { price: 1 }],
    ['shop', 'billing', 'quote', { sku: 7 }],
    ['billing', 'shop', 'quote.error', expect.stringContaining('sku')],
  ]);
  const [call, result] = recorded(join(cwd, 'traffic'));
  expect(result.callId).toBe(call.callId);
  expect(await replayed(cwd)).toMatchObject({
    status: 1,
    unmatched: 1,
    groups: ['quote /dry_run lookalike-field', expect.stringContaining('quote /sku')],
  });
}

async function withSession() {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => 'one' });
  await billingServer(McpServer).connect(transport);
  return (request, response) => transport.handleRequest(request, response);
}

const stateless = () => async (request, response) => {
  const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
  await billingServer(McpServer).connect(transport);
  await transport.handleRequest(request, response);
};

function twoEndpoints() {
  let transport;
  return (request, response) => {
    if (request.method === 'POST') return transport.handlePostMessage(request, response);
    transport = new SSEServerTransport('/messages', response);
    return billingServer(McpServer).connect(transport);
  };
}

function newest() {
  const handler = createMcpHandler(() => billingServer(McpServerV2));
  return getRequestListener((request) => handler.fetch(request), { overrideGlobalObjects: false });
}

const newestClient = () =>
  new ClientV2(SHOP, { versionNegotiation: { mode: { pin: '2026-07-28' } } });

test.for([
  ['with a session', withSession, () => new Client(SHOP), StreamableHTTPClientTransport],
  ['without a session', stateless, () => new Client(SHOP), StreamableHTTPClientTransport],
  ['and the older SSE transport', twoEndpoints, () => new Client(SHOP), SSEClientTransport],
  ['in revision 2026-07-28', newest, newestClient, HttpV2],
])('MCP over HTTP %s replays', async ([, listener, client, Transport]) => {
  const target = await serve(await listener());
  const proxy = await startProxy(`${target.url}/mcp`, [], QUOTE_SCHEMAS);
  await askForQuotes(client(), new Transport(new URL(proxy.url)));
  await eventually(() => expect(recorded(proxy.dir)).toHaveLength(4));
  await expectQuotesToReplay(proxy.cwd);
});

test('MCP over standard streams replays', async () => {
  const cwd = folderWith(QUOTE_SCHEMAS);
  const server = [process.execPath, join(import.meta.dirname, 'billing-server.js'), '--stdio'];
  const args = [CLI, 'record', 'mcp', '--', ...server];
  const transport = new StdioClientTransport({
    command: process.execPath,
    args,
    cwd,
    stderr: 'ignore',
  });
  await askForQuotes(new Client(SHOP), transport);
  await expectQuotesToReplay(cwd);
  const conversations = recorded(join(cwd, 'traffic')).map(({ conversationId }) => conversationId);
  expect([...new Set(conversations)]).toEqual([expect.stringMatching(/^session-/)]);
});

const ECHO = [process.execPath, '-e', 'process.stdin.pipe(process.stdout); process.exitCode = 9'];
const CALL = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'é' } });

test("the stdio proxy passes any bytes, and the server's exit status", async () => {
  const cwd = folderWith();
  const input = `noise\r\n\n${'x'.repeat(17 * 2 ** 20)}\n[${CALL}]\r\nno newline`;
  const { status, stdout, stderr } = await agentPact(['record', 'mcp', ...ECHO], { cwd, input });
  expect([status, stdout === input]).toEqual([9, true]);
  expect(stderr).toContain('larger than the limit of 16 MiB');
  expect(recordedRoutes(join(cwd, 'traffic'))).toEqual([
    ['client', 'server', 'é', {}],
    ['server', 'client', 'é.error', 'the server exited without an answer'],
  ]);
});

test('the stdio proxy forwards when recording fails, and hands a signal on', async () => {
  const proxy = startAgentPact(['record', 'mcp', ...ECHO], folderWith({ traffic: 'a file' }));
  proxy.child.stdin.write(`${CALL}\n`);
  await proxy.says(/Not recorded/);
  proxy.child.stdin.write('still here');
  await proxy.says(/still here/);
  expect((await proxy.stop()).status).toBe(143);
});

test('a server that cannot be started is named', async () => {
  const { status, stderr } = await agentPact(['record', 'mcp', './absent'], { cwd: folderWith() });
  expect([status, stderr]).toEqual([2, 'error: ./absent: no such file or directory\n']);
});
