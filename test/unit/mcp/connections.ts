import { randomUUID } from 'node:crypto';
import { getRequestListener } from '@hono/node-server';
import * as client2 from '@modelcontextprotocol/client';
import { Client as Client1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as HttpClient1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { InMemoryTransport as InMemory1 } from '@modelcontextprotocol/sdk/inMemory.js';
import { McpServer as Server1 } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport as HttpServer1 } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import * as server2 from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';
import { serve } from '../../support/http-server.ts';

const same = (value) => value;
const CLIENT = { name: 'agent', version: '1' };
const MODERN = { versionNegotiation: { mode: { pin: '2026-07-28' } } };

/** A server whose `edit` takes an optional `dryRun`, and notes each call in `edits`. */
export function filesServer(Server, edits: unknown[]) {
  const server = new Server({ name: 'files', version: '1' });
  const inputSchema = z.object({
    path: z.string().meta({ 'x-mcp-header': 'Path' }),
    dryRun: z.boolean().optional(),
  });
  server.registerTool(
    'edit',
    { inputSchema, outputSchema: z.object({ changed: z.boolean() }) },
    (input) => {
      edits.push(input);
      const extra = input.path === 'odd' && { debug: 1 };
      return { content: [], structuredContent: { changed: !input.dryRun, ...extra } };
    },
  );
  server.registerTool('greet', {}, () => ({ content: [{ type: 'text', text: 'hello' }] }));
  return server;
}

export async function serveHttp1(edits: unknown[], wrap = same) {
  const transport = wrap(new HttpServer1({ sessionIdGenerator: randomUUID }));
  await filesServer(Server1, edits).connect(transport);
  return serve((request, response) => void transport.handleRequest(request, response));
}

export function serveHttp2(edits: unknown[], wrap = same, options = {}) {
  const handler = server2.createMcpHandler(
    () => wrap(filesServer(server2.McpServer, edits)),
    options,
  );
  return serve(getRequestListener(handler.fetch, { overrideGlobalObjects: false }));
}

async function connected(client, transport) {
  await client.connect(transport);
  return client;
}

const inMemory2 =
  (options) =>
  async (edits, { client = same, server = same }) => {
    const [near, far] = client2.InMemoryTransport.createLinkedPair();
    serveStdio(() => filesServer(server2.McpServer, edits), { transport: server(far) });
    return connected(new client2.Client(CLIENT, options), client(near));
  };

const overHttp2 =
  (options) =>
  async (edits, { client = same, server = same }) => {
    const url = new URL(await serveHttp2(edits, server));
    return connected(
      new client2.Client(CLIENT, options),
      client(new client2.StreamableHTTPClientTransport(url)),
    );
  };

/** Each gives a connected client, with `client` and `server` wrapped around the two ends. */
export const CONNECTIONS = {
  async 'SDK 1 in memory'(edits, { client = same, server = same }) {
    const [near, far] = InMemory1.createLinkedPair();
    await filesServer(Server1, edits).connect(server(far));
    return connected(new Client1(CLIENT), client(near));
  },
  async 'SDK 1 over HTTP'(edits, { client = same, server = same }) {
    const url = new URL(await serveHttp1(edits, server));
    return connected(new Client1(CLIENT), client(new HttpClient1(url)));
  },
  'SDK 2 in memory, with the handshake': inMemory2({}),
  'SDK 2 in memory, 2026-07-28': inMemory2(MODERN),
  'SDK 2 over HTTP, with the handshake': overHttp2({}),
  'SDK 2 over HTTP, 2026-07-28': overHttp2(MODERN),
};
