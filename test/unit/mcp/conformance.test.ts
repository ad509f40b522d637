import { randomUUID } from 'node:crypto';
import { json } from 'node:stream/consumers';
import { getRequestListener } from '@hono/node-server';
import * as client2 from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { InMemoryEventStore } from '@modelcontextprotocol/sdk/examples/shared/inMemoryEventStore.js';
import { InMemoryTaskStore } from '@modelcontextprotocol/sdk/experimental/tasks/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import {
  CallToolResultSchema,
  EmptyResultSchema,
  ListToolsRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import * as server2 from '@modelcontextprotocol/server';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { readPacts } from '../../../src/contracts/pact/read-pacts.ts';
import { expectTools, guardClient } from '../../../src/entries/mcp.ts';
import { receiver } from '../../../src/entries/testing.ts';
import { parseToolList } from '../../../src/protocols/mcp-tools.ts';
import { folderWith } from '../../support/folder.ts';
import { serve } from '../../support/http-server.ts';
import { Price, recording } from '../adapters/support.ts';
import { CALL, HOLDS, INFO, listed, MODERN, PRICED, SCHEMAS, Sku, verify } from './billing.ts';

const serverWith = (handler, schemas = SCHEMAS) => {
  const server = new McpServer(INFO);
  server.registerTool('quote', schemas, (input, extra) => handler(input, extra, server.server));
  return server;
};

async function inMemory(server) {
  const [transport, far] = InMemoryTransport.createLinkedPair();
  await server.connect(far);
  return transport;
}

async function overHttp(server, options = {}) {
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    ...options,
  });
  await server.connect(transport);
  return serve((request, response) => void transport.handleRequest(request, response));
}

function taskServer(finish) {
  const taskStore = new InMemoryTaskStore();
  onTestFinished(() => taskStore.cleanup());
  const capabilities = { tasks: { cancel: {}, requests: { tools: { call: {} } } } };
  const server = new McpServer(INFO, { capabilities, taskStore });
  server.experimental.tasks.registerToolTask(
    'quote',
    { inputSchema: Sku.shape, outputSchema: Price.shape, execution: { taskSupport: 'required' } },
    {
      async createTask(_input, extra) {
        const task = await extra.taskStore.createTask({ pollInterval: 5 });
        setTimeout(() => finish(taskStore, task.taskId), 20);
        return { task };
      },
      getTask: (_input, extra) => extra.taskStore.getTask(extra.taskId),
      getTaskResult: (_input, extra) => extra.taskStore.getTaskResult(extra.taskId),
    },
  );
  return server;
}

const failingTask = (store, id) => store.updateTaskStatus(id, 'failed', 'No rates today.');

describe('verify passes a conforming server that', () => {
  test('closes its stream, to be resumed', async () => {
    const server = serverWith(async (_input, { closeSSEStream }) => {
      closeSSEStream();
      await new Promise((resolve) => setTimeout(resolve, 30));
      return PRICED;
    });
    const url = await overHttp(server, { eventStore: new InMemoryEventStore(), retryInterval: 5 });
    expect(await verify({ url })).toMatchObject(HOLDS);
  });

  test.each([
    ["on the call's stream", (extra) => extra.sendRequest({ method: 'ping' }, EmptyResultSchema)],
    ['on a stream of its own', (_extra, server) => server.ping()],
  ])('pings %s', async (_name, ping) => {
    const server = serverWith((_input, ...rest) => ping(...rest).then(() => PRICED));
    expect(await verify({ url: await overHttp(server) })).toMatchObject(HOLDS);
  });

  test('runs the tool only as a task', async () => {
    const server = taskServer((store, id) => store.storeTaskResult(id, 'completed', PRICED));
    expect(await verify({ url: await overHttp(server) })).toMatchObject(HOLDS);
  });

  test('ends its session', async () => {
    let transport;
    let hasEnded = false;
    const url = await serve(async (request, response) => {
      const body = request.method === 'POST' ? await json(request) : undefined;
      if (body?.method === 'initialize') {
        transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
        await serverWith(() => PRICED).connect(transport);
      } else if (body?.method === 'tools/call' && !hasEnded) {
        hasEnded = true;
        await transport.close();
      }
      await transport.handleRequest(request, response, body);
    });
    expect([await verify({ url }), hasEnded]).toMatchObject([HOLDS, true]);
  });

  test('ends its session while its stream is closed', async () => {
    let [transport, calls] = [undefined, 0];
    const url = await serve(async (request, response) => {
      const body = request.method === 'POST' ? await json(request) : undefined;
      if (body?.method === 'initialize') {
        const resumable = { eventStore: new InMemoryEventStore(), retryInterval: 50 };
        transport = new StreamableHTTPServerTransport({
          sessionIdGenerator: randomUUID,
          ...resumable,
        });
        await serverWith(() =>
          calls++ === 0 ? transport.close().then(() => PRICED) : PRICED,
        ).connect(transport);
      }
      await transport.handleRequest(request, response, body);
    });
    expect([await verify({ url }), calls]).toMatchObject([HOLDS, 2]);
  });

  test('asks to be called again with its state', async () => {
    const url = await serveModern(
      () =>
        (_input, { mcpReq }) =>
          mcpReq.requestState() === 'later'
            ? PRICED
            : server2.inputRequired({ requestState: 'later' }),
    );
    expect(await verify({ url, mcpVersion: '2026-07-28' })).toMatchObject(HOLDS);
  });
});

test('the address of the older HTTP+SSE transport is named as that, and its SDK transport works', async () => {
  let far;
  const base = await serve(async (request, response) => {
    if (request.method === 'GET')
      await serverWith(() => PRICED).connect((far = new SSEServerTransport('/messages', response)));
    else if (request.url.startsWith('/messages')) await far.handlePostMessage(request, response);
    else response.writeHead(405).end();
  });
  const url = new URL('/sse', base);
  await expect(verify({ url: url.href })).rejects.toThrow('older HTTP+SSE transport');
  expect(await verify({ transport: new SSEClientTransport(url) })).toMatchObject(HOLDS);
});

function serveModern(handlerOf, toolsOf = () => ({ quote: SCHEMAS }), options = {}) {
  const handler = server2.createMcpHandler(() => {
    const server = new server2.McpServer(INFO, options);
    for (const [name, schemas] of Object.entries(toolsOf()))
      server.registerTool(name, schemas, handlerOf());
    return server;
  });
  return serve(getRequestListener(handler.fetch, { overrideGlobalObjects: false }));
}

test('a task that fails is broken, in its own words', async () => {
  expect(await verify({ transport: await inMemory(taskServer(failingTask)) })).toMatchObject({
    outcome: 'broken',
    findings: [{ code: 'sender-error', message: expect.stringContaining('No rates today.') }],
  });
});

test("a tool that needs its client's user is undecided", async () => {
  const requestedSchema = { type: 'object', properties: {} };
  const server = serverWith((_input, _extra, low) =>
    low.elicitInput({ message: 'Sure?', requestedSchema }),
  );
  expect(await verify({ transport: await inMemory(server) })).toMatchObject({
    outcome: 'undecided',
    samples: 0,
    findings: [{ code: 'turned-away', fix: expect.stringContaining('asks nothing') }],
  });
});

/** A server without an SDK, since an SDK would not send what `spoil` makes of the answer to `method`. */
function serveSpoilt(method, spoil, isModern = false) {
  const cached = isModern && { ttlMs: 0, cacheScope: 'private' };
  const capabilities = { tools: {} };
  return serve(async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const asked = await json(request);
    const result = {
      initialize: { protocolVersion: '2025-11-25', capabilities, serverInfo: INFO },
      'server/discover': { supportedVersions: ['2026-07-28'], capabilities, ...cached },
      'tools/list': { tools: [listed(), listed('other')], ...cached },
      'tools/call': PRICED,
    }[asked.method];
    const body = { jsonrpc: '2.0', id: asked.id, result: { ...structuredClone(result) } };
    if (isModern) body.result.resultType = 'complete';
    const http = { status: result ? 200 : 202, type: 'application/json', body };
    if (asked.method === method) spoil(body.result, http);
    response.writeHead(http.status, { 'content-type': http.type });
    response.end(http.text ?? (result && JSON.stringify(http.body)));
  });
}

async function sdkComplains(url, isModern) {
  const client = isModern ? new client2.Client(INFO, MODERN) : new Client(INFO);
  const Transport = isModern
    ? client2.StreamableHTTPClientTransport
    : StreamableHTTPClientTransport;
  const complaint = new Promise((resolve) => (client.onerror = () => resolve(true)));
  async function use() {
    await client.connect(new Transport(new URL(url)));
    const { tools } = await client.listTools();
    await client.callTool(CALL);
    return tools.length !== 2;
  }
  return Promise.race([complaint, use().catch(() => true)]).finally(() => client.close());
}

const asStream = (http, before = '') =>
  Object.assign(http, {
    type: 'text/event-stream',
    text: `${before}data: ${JSON.stringify(http.body)}\n\n`,
  });
const [LIST, CALLED] = ['tools/list', 'tools/call'];

// Each is [the method, what is done to its answer, what verify says of that, whether in 2026-07-28].
test.each(
  [
    [CALLED, () => {}, undefined],
    [
      CALLED,
      (_, http) => asStream(http, 'id: 1\ndata:\n\n: alive\n\nevent: other\ndata: x\n\n'),
      undefined,
    ],
    [
      CALLED,
      (r) => r.content.push({ type: 'image', data: 'aGk=', mimeType: 'image/png', mime_type: 1 }),
      undefined,
    ],
    [LIST, (r) => (r.tools[1].outputSchema = { type: 'array' }), undefined, true],
    [
      LIST,
      (r) => delete r.tools[1].outputSchema.type,
      'at the tool other, /tools/1/outputSchema/type',
    ],
    [LIST, (r) => delete r.tools[1].inputSchema, '/tools/1/inputSchema'],
    [LIST, (r) => (r.tools[1].inputSchema.properties.any = true), '/properties/any'],
    [LIST, (r) => (r.tools[0].description = null), '/description'],
    [LIST, (r) => (r.nextCursor = null), '/nextCursor'],
    [LIST, (r) => delete r.tools, '/tools'],
    [LIST, (_, http) => (http.type = 'text/plain'), 'Content-Type text/plain'],
    [
      LIST,
      (r) => (r.tools[0].inputSchema.properties.sku['x-mcp-header'] = 'a b'),
      'x-mcp-header',
      true,
    ],
    [LIST, (r) => delete r.ttlMs, '/ttlMs', true],
    ['initialize', (r) => (r.protocolVersion = '1.0'), '/protocolVersion'],
    ['initialize', (r) => delete r.serverInfo.version, '/serverInfo/version'],
    ['server/discover', (r) => (r.capabilities = {}), '/capabilities/tools', true],
    ['notifications/initialized', (_, http) => (http.status = 400), 'HTTP 400'],
    [CALLED, (r) => r.content.push({ type: 'json', json: {} }), '/content/0/type'],
    [CALLED, (r) => r.content.push({ type: 'text', text: {} }), '/content/0'],
    [
      CALLED,
      (r) => r.content.push({ type: 'image', data: '%', mimeType: 'image/png' }),
      '/content/0',
    ],
    [CALLED, (r) => (r.isError = 'false'), '/isError'],
    [CALLED, (r) => delete r.resultType, '/resultType', true],
    [CALLED, (_, http) => (http.body.error = null), 'JSON-RPC'],
    [CALLED, (_, http) => (http.body.id = 99), 'the id 99'],
    [
      CALLED,
      (_, http) =>
        Object.assign(http, {
          type: 'text/event-stream',
          text: 'id: 1\ndata: {"jsonrpc":NaN}\n\n',
        }),
      'NaN',
    ],
    [CALLED, (_, http) => (http.status = 500), 'HTTP 500'],
    [CALLED, (_, http) => (http.text = JSON.stringify(http.body).replace('5', 'NaN')), 'NaN'],
    [CALLED, (_, http) => asStream(http, 'data: working\n\n'), 'working'],
    [CALLED, (_, http) => delete http.body.jsonrpc && asStream(http), '/jsonrpc'],
  ].map(([method, spoil, said, isModern = false]) => ({ method, spoil, said, isModern })),
)('verify agrees with the SDK on $method: $said', async ({ method, spoil, said, isModern }) => {
  const url = await serveSpoilt(method, spoil, isModern);
  expect(await sdkComplains(url, isModern)).toBe(said !== undefined);
  const findings = [{ code: 'broken-protocol', message: expect.stringContaining(said ?? '') }];
  expect(await verify({ url, mcpVersion: isModern ? '2026-07-28' : undefined })).toMatchObject(
    said ? { outcome: 'broken', findings } : HOLDS,
  );
});

test('verify tells what a transport of the SDK could not read', async () => {
  const url = await serveSpoilt(LIST, (_, http) => (http.body.extra = 1));
  const { findings } = await verify({ transport: new StreamableHTTPClientTransport(new URL(url)) });
  expect(findings).toMatchObject([{ code: 'broken-protocol' }]);
});

test('what costs a client nothing is only a notice', async () => {
  const url = await serveSpoilt('notifications/initialized', (_, http) => (http.status = 200));
  expect(await verify({ url })).toMatchObject({
    ...HOLDS,
    notices: [expect.stringContaining('not 202')],
  });
});

describe('variants of the request', () => {
  const inputSchema = Sku.extend({
    note: z.string().nullable().optional(),
    speed: z.enum(['slow', 'fast']).optional(),
  });
  async function verifyVariants(handler, callVariants = true) {
    const transport = await inMemory(serverWith(handler, { ...SCHEMAS, inputSchema }));
    return verify({ transport, callVariants }, listed('quote', inputSchema));
  }
  const crashOnNull = ({ note = '' }) => ({ ...PRICED, _meta: { length: note.length } });

  test('are sent only on request', async () => {
    expect(await verifyVariants(crashOnNull, false)).toMatchObject(HOLDS);
  });

  test('find a tool that refuses what its schema allows', async () => {
    expect(await verifyVariants(crashOnNull)).toMatchObject({
      outcome: 'broken',
      findings: [
        { code: 'rejected-variant', path: '/note', message: expect.stringContaining('/note null') },
      ],
    });
  });

  test('have their results checked', async () => {
    const cheap = ({ speed }) =>
      speed === 'fast' ? { ...PRICED, structuredContent: { price: 5, extra: 1 } } : PRICED;
    expect((await verifyVariants(cheap)).outcome).toBe('broken');
  });

  test('only warn where a made-up text names nothing', async () => {
    const unknown = { content: [{ type: 'text', text: 'No such sku.' }], isError: true };
    expect(await verifyVariants(({ sku }) => (sku === 'a' ? PRICED : unknown))).toMatchObject({
      outcome: 'holds',
      findings: expect.arrayContaining([
        expect.objectContaining({ severity: 'warning', path: '/sku' }),
      ]),
    });
  });
});

describe("the guard's tool list", () => {
  async function guarded(url, options, negotiation = MODERN) {
    const client = new client2.Client(INFO, negotiation);
    await client.connect(
      guardClient(new client2.StreamableHTTPClientTransport(new URL(url)), options),
    );
    onTestFinished(() => client.close());
    return client;
  }

  test.each([
    ['at once for a ttlMs of 0', MODERN, 0, 0],
    ['after its ttlMs', MODERN, 5000, 5000],
    ['after a minute where the revision has no ttlMs', {}, 0, 60_000],
  ])('expires %s', async (_name, negotiation, ttlMs, laterMs) => {
    let [tools, result] = [{ quote: SCHEMAS }, PRICED];
    const cacheHints = { 'tools/list': { ttlMs } };
    const url = await serveModern(
      () => () => result,
      () => tools,
      { cacheHints },
    );
    const client = await guarded(url, {}, negotiation);
    await client.callTool(CALL);

    const redeployed = { ...SCHEMAS, outputSchema: z.object({ cents: z.number() }) };
    tools = { quote: redeployed, added: redeployed };
    result = { content: [], structuredContent: { cents: 500 } };
    if (laterMs > 0) await expect(client.callTool(CALL)).rejects.toThrow('/price');
    vi.setSystemTime(Date.now() + laterMs);
    onTestFinished(() => void vi.useRealTimers());
    expect((await client.callTool(CALL)).structuredContent).toEqual({ cents: 500 });
  });

  test('is asked for again when a new tool is called', async () => {
    let tools = { quote: SCHEMAS };
    const cacheHints = { 'tools/list': { ttlMs: 1e6 } };
    const client = await guarded(
      await serveModern(
        () => () => PRICED,
        () => tools,
        { cacheHints },
      ),
    );
    await client.callTool(CALL);
    tools = { added: SCHEMAS };
    await expect(client.callTool({ name: 'added', arguments: {} })).rejects.toThrow('/sku');
  });

  const pages = [{ tools: [listed('first')], nextCursor: '' }, { tools: [listed()] }];

  test.each([[pages], [pages[0]]])(
    'reaches past the first page of toolList %#',
    async (toolList) => {
      const client = await guarded(await serveModern(() => () => PRICED), { toolList });
      await expect(client.callTool({ name: 'quote', arguments: {} })).rejects.toThrow('/sku');
    },
  );

  test.each([
    ['reaches a second page', (cursor) => pages[cursor === '' ? 1 : 0]],
    ['ends where it leads back to the start', () => ({ ...pages[1], nextCursor: '' })],
  ])('with the empty cursor, %s', async (_name, pageAt) => {
    const server = serverWith(() => PRICED);
    server.server.setRequestHandler(ListToolsRequestSchema, ({ params }) => pageAt(params?.cursor));
    const client = new Client(INFO);
    await client.connect(guardClient(await inMemory(server)));
    await expect(client.callTool({ name: 'quote', arguments: {} })).rejects.toThrow('/sku');
  });

  test('is not taken for whole when it is one page of several', async () => {
    expect(() => parseToolList(pages[0])).toThrow('nextCursor');
    const shop = receiver('shop', { pacts: folderWith({}) });
    await expect(expectTools(shop, { server: 'billing', toolList: pages[0] })).rejects.toThrow(
      'nextCursor',
    );
  });
});

test('the guard records a task that fails', async () => {
  const { recorder, routes } = recording();
  const client = new Client({ name: 'shop', version: '1' });
  await client.connect(guardClient(await inMemory(taskServer(failingTask)), { recorder }));
  await client.listTools();
  const seen = [];
  for await (const { type } of client.experimental.tasks.callToolStream(CALL)) seen.push(type);
  expect([seen.at(-1), (await routes())[1]]).toEqual([
    'error',
    ['billing', 'shop', 'quote.error', { message: 'No rates today.' }],
  ]);
});

test("the guard checks each fetch of a task's result, and records it once", async () => {
  const { recorder, routes } = recording();
  const unpriced = { content: [], structuredContent: {} };
  const server = taskServer((store, id) => store.storeTaskResult(id, 'completed', unpriced));
  const client = new Client({ name: 'shop', version: '1' });
  await client.connect(guardClient(await inMemory(server), { recorder }));
  await client.listTools();
  const { tasks } = client.experimental;
  const { value: created } = await tasks.callToolStream(CALL).next();
  const fetchResult = () => tasks.getTaskResult(created.task.taskId, CallToolResultSchema);
  await expect(fetchResult()).rejects.toThrow('/price');
  await expect(fetchResult()).rejects.toThrow('/price');
  expect((await routes()).map((route) => route[2])).toEqual(['quote', 'quote.result']);
});

test('a task of 2026-07-28 stays a task when the guard refuses its result', async () => {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const task = { taskId: 't', status: 'completed', result: { structuredContent: {} } };
  far.onmessage = ({ id, method }) =>
    far.send({ id, result: method === CALLED ? { resultType: 'task', taskId: 't' } : task });
  const guarded = guardClient(near, { toolList: [listed()] });
  const got = [];
  guarded.onmessage = ({ result, params }) => got.push(result ?? params);
  const _meta = { 'io.modelcontextprotocol/protocolVersion': '2026-07-28' };
  await guarded.send({ id: 1, method: CALLED, params: { ...CALL, _meta } });
  await guarded.send({ id: 2, method: 'tasks/get', params: { taskId: 't', _meta } });
  await far.send({ method: 'notifications/tasks', params: task });
  const error = expect.objectContaining({ message: expect.stringContaining('/price') });
  const failed = { taskId: 't', status: 'failed', error };
  expect(got.slice(1)).toEqual([failed, failed]);
});

test('the guard checks an answer whose id has become text, since the SDK takes it', async () => {
  const url = await serveSpoilt(CALLED, (result, { body }) => {
    result.structuredContent = {};
    body.id = String(body.id);
  });
  const client = new Client(INFO);
  await client.connect(guardClient(new StreamableHTTPClientTransport(new URL(url))));
  await expect(client.callTool(CALL)).rejects.toThrow('/price');
  await client.close();
});

test('calls that are made together share one list, even with a ttlMs of 0', async () => {
  let lists = 0;
  const url = await serveSpoilt(LIST, () => lists++, true);
  const client = new client2.Client(INFO, MODERN);
  await client.connect(guardClient(new client2.StreamableHTTPClientTransport(new URL(url))));
  await Promise.all([1, 2, 3].map(() => client.callTool(CALL)));
  expect(lists).toBe(1);
  await client.close();
});

test.each([
  ['forbids', (_, http) => asStream(http, 'data: {"jsonrpc":"2.0","id":1,"method":"ping"}\n\n')],
  [
    'not UTF-8',
    (result, http) => {
      result.content.push({ type: 'text', text: 'Müller' });
      http.text = Buffer.from(JSON.stringify(http.body), 'latin1');
    },
  ],
])('verify tells of what the transport rules out: %s', async (said, spoil) => {
  const url = await serveSpoilt(CALLED, spoil, true);
  expect((await verify({ url, mcpVersion: '2026-07-28' })).findings).toMatchObject([
    { code: 'broken-protocol', message: expect.stringContaining(said) },
  ]);
});

test('verify cancels a call of 2026-07-28 that it cannot close', async () => {
  const [transport, far] = InMemoryTransport.createLinkedPair();
  const common = { resultType: 'complete', ttlMs: 0, cacheScope: 'private' };
  const results = {
    'server/discover': { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } },
    [LIST]: { tools: [listed()] },
  };
  const methods = [];
  far.onmessage = ({ id, method }) => {
    methods.push(method);
    if (results[method])
      void far.send({ jsonrpc: '2.0', id, result: { ...common, ...results[method] } });
  };
  await verify({ transport, mcpVersion: '2026-07-28', timeout: '200ms' });
  expect(methods.slice(2, 4)).toEqual([CALLED, 'notifications/cancelled']);
});

test("a credential among a tool's example arguments stays out of the pact", async () => {
  const pacts = folderWith({});
  const example = { password: 'hunter2', apiKey: 'public' };
  await expectTools(receiver('shop', { pacts }), {
    server: 'billing',
    toolList: [listed('login', Sku.partial().extend({ password: z.string(), apiKey: z.string() }))],
    tools: { login: { examples: [example], keep: ['apiKey'] } },
  });
  expect(readPacts(pacts)[0]?.interactions).toMatchObject([
    { request: { examples: [{ ...example, password: '[REDACTED]' }] } },
  ]);
});
