// What puts a tool's result off in 2026-07-28: the tasks extension, and requests for more input.
import { getRequestListener } from '@hono/node-server';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { createMcpHandler, inputRequired, McpServer } from '@modelcontextprotocol/server';
import { InMemoryTaskStore, TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { guardClient, guardServer } from '../../../src/entries/mcp.ts';
import { mockCalls } from '../../../src/entries/msw.ts';
import { receiver } from '../../../src/entries/testing.ts';
import { resultOf } from '../../../src/traffic/traces/payloads.ts';
import { folderWith } from '../../support/folder.ts';
import { serve } from '../../support/http-server.ts';
import { eventually, recorded, startProxy } from '../../support/recording.ts';
import { quote, recording, ruledQuote } from '../adapters/support.ts';
import { CALL, HOLDS, INFO, MODERN, PRICED, SCHEMAS, verify } from './billing.ts';

const same = (value) => value;
const pricedAt = (price) => ({ content: [], structuredContent: { price } });
const NO_RATES = { code: -32603, message: 'No rates today.' };
const QUESTION = inputRequired.elicit({
  message: 'Sure?',
  requestedSchema: { type: 'object', properties: {} },
});

/** A server, made anew for each request, whose tool is a task that `finish` ends. `spoil` changes each result. */
function serveTasks(finish, { guard = same, spoil = same, handler } = {}) {
  const store = new InMemoryTaskStore();
  onTestFinished(() => store.close());
  const tasks = new TasksExtension(store, { defaultPollIntervalMs: 5 });
  async function start(_input, context) {
    const task = await tasks.create(context);
    const handle = store.handle(task.taskId);
    setTimeout(() => finish(handle), 20);
    return task;
  }
  const { fetch } = createMcpHandler(() => {
    const server = new McpServer(INFO, { extensions: [tasks] });
    server.registerTool('quote', SCHEMAS, handler ?? start);
    return guard(server);
  });
  async function answer(request) {
    const response = await fetch(request);
    if (spoil === same || !request.headers.get('mcp-name')) return response;
    const body = await response.json();
    spoil(body.result);
    return Response.json(body);
  }
  return serve(getRequestListener(answer, { overrideGlobalObjects: false }));
}

async function connect(url, guard = same) {
  const tasks = new TasksClientExtension();
  const options = { ...MODERN, capabilities: { elicitation: {} }, extensions: [tasks] };
  const client = new Client({ name: 'shop', version: '1' }, options);
  await client.connect(guard(new StreamableHTTPClientTransport(new URL(url))));
  onTestFinished(() => client.close());
  const start = async () => (await tasks.callTool(CALL)).task.taskId;
  return { client, tasks, start, run: async () => tasks.waitFor(await start()) };
}

const completing = (task) => task.complete(PRICED);
const verifyModern = (url) => verify({ url, mcpVersion: '2026-07-28' });

describe('verify', () => {
  test.each([
    ['holds', undefined, completing],
    ['broken', 'missing-field', (task) => task.complete({ content: [], structuredContent: {} })],
    ['broken', 'sender-error', (task) => task.complete({ content: [], isError: true })],
    ['broken', 'sender-error', (task) => task.fail(NO_RATES)],
    ['undecided', 'turned-away', (task) => task.fail({ code: -32021, message: 'No sampling.' })],
    [
      'undecided',
      'turned-away',
      (task) =>
        task
          .requireInput({ sure: QUESTION })
          .catch((error) => task.fail({ ...NO_RATES, message: error.message })),
    ],
  ])('judges what a task ends with: %s, %s', async (outcome, code, finish) => {
    expect(await verifyModern(await serveTasks(finish))).toMatchObject({
      outcome,
      findings: code ? [{ code }] : [],
    });
  });

  test('names the revision to ask in, when a tool refuses the handshake for being a task', async () => {
    expect(await verify({ url: await serveTasks(completing) })).toMatchObject({
      outcome: 'undecided',
      findings: [{ code: 'turned-away', fix: expect.stringContaining('--mcp-version 2026-07-28') }],
    });
  });

  test('cancels a task that it does not wait for', async () => {
    let signal;
    const url = await serveTasks((task) => ({ signal } = task));
    const { outcome } = await verify({ url, mcpVersion: '2026-07-28', timeout: '1s' });
    expect(outcome).toBe('undecided');
    await eventually(() => expect(signal.aborted).toBe(true));
  });

  test.each([
    [undefined, (task) => Object.assign(task, { result: null, error: null, ...task })],
    [undefined, (task) => delete task.result?.resultType],
    ['/ttlMs', (task) => delete task.ttlMs],
    ['/createdAt', (task) => task.result && delete task.createdAt],
    ['/pollIntervalMs', (task) => (task.pollIntervalMs = 0.5)],
    ['/status', (task) => task.result && (task.status = 'done')],
    ['/result', (task) => delete task.result],
    ['/resultType', (task) => task.result && delete task.resultType],
  ])('agrees with the SDK on a task: %s', async (said, spoil) => {
    const url = await serveTasks(completing, { spoil });
    const { run } = await connect(url);
    expect(
      await run().then(
        () => 'taken',
        () => 'refused',
      ),
    ).toBe(said ? 'refused' : 'taken');
    const findings = [{ code: 'broken-protocol', message: expect.stringContaining(said ?? '') }];
    expect(await verifyModern(url)).toMatchObject(said ? { outcome: 'broken', findings } : HOLDS);
  });
});

/** Each gives a client, and the lines that were recorded once it is through. */
const WATCHERS = {
  async "the client's guard"(finish, how, options) {
    const { recorder, lines } = recording();
    const url = await serveTasks(finish, how);
    const guard = (transport) => guardClient(transport, { recorder, ...options });
    return { url, guard, lines };
  },
  async "the server's guard"(finish, how, options) {
    const { recorder, lines } = recording();
    const guard = (server) => guardServer(server, { recorder, ...options });
    return { url: await serveTasks(finish, { ...how, guard }), lines };
  },
  async 'the proxy'(finish, how) {
    const { url, dir, stop } = await startProxy(await serveTasks(finish, how));
    return { url, lines: () => stop().then(() => recorded(dir)) };
  },
};

/** Each call as the types and bodies of its lines. */
function callsIn(lines) {
  const ids = [...new Set(lines.map(({ callId }) => callId))];
  return ids.map((id) =>
    lines.flatMap((line) => (line.callId === id ? [line.type, line.body] : [])),
  );
}

const ASKED = ['quote', CALL.arguments];

describe.each(Object.entries(WATCHERS))('%s', (_name, watch) => {
  test('records what each task ends with, once, and never its handle', async () => {
    const endings = [completing, (task) => task.fail(NO_RATES)];
    // Some serialisers write null for the fields of the other states.
    const spoil = (task) => Object.assign(task, { result: null, error: null, ...task });
    const { url, guard, lines } = await watch((task) => endings.shift()?.(task), { spoil });
    const first = await connect(url, guard);
    const taskId = await first.start();
    await first.client.close();

    const { tasks, start, run } = await connect(url, guard);
    expect(await tasks.waitFor(taskId)).toMatchObject({ result: PRICED });
    await tasks.get(taskId);
    await run();
    await tasks.cancel(await start());
    expect(callsIn(await lines())).toEqual([
      [...ASKED, 'quote.result', { price: 5 }],
      [...ASKED, 'quote.error', NO_RATES],
      [...ASKED, 'quote.error', { message: 'The task was cancelled.' }],
    ]);
  });

  test('keeps apart the calls that wait for input at the same time', async () => {
    const handler = ({ sku }, { mcpReq }) =>
      mcpReq.inputResponses
        ? pricedAt(sku.length)
        : inputRequired({ inputRequests: { sure: QUESTION } });
    const { url, guard, lines } = await watch(undefined, { handler });
    const { client } = await connect(url, guard);
    const skus = ['a', 'bb', 'bb'];
    const waiting = [];
    client.setRequestHandler('elicitation/create', async () => {
      await new Promise((resolve) => {
        if (waiting.push(resolve) === skus.length) for (const each of waiting) each();
      });
      return { action: 'accept', content: {} };
    });
    await Promise.all(skus.map((sku) => client.callTool({ name: 'quote', arguments: { sku } })));
    expect(callsIn(await lines()).toSorted((a, b) => a[1].sku.length - b[1].sku.length)).toEqual(
      skus.map((sku) => ['quote', { sku }, 'quote.result', { price: sku.length }]),
    );
  });
});

describe.each(Object.entries(WATCHERS).slice(0, 2))('%s', (_name, watch) => {
  test("holds a task's result to its call, on any connection and at each fetch", async () => {
    const { url, guard } = await watch(completing, {}, { contracts: [ruledQuote] });
    const taskId = await (await connect(url, guard)).start();
    const { tasks } = await connect(url, guard);
    for (const task of [await tasks.waitFor(taskId), await tasks.get(taskId)]) {
      expect(JSON.stringify(task)).toContain('It is for another sku');
      expect(task.result?.structuredContent).toBeUndefined();
    }
  });
});

test("the client's guard records a call that is closed, or that its transport fails", async () => {
  const { recorder, routes } = recording();
  const abort = new AbortController();
  const url = await serveTasks(undefined, { handler: () => new Promise(() => abort.abort()) });
  let isDown = false;
  const { client } = await connect(url, (transport) => {
    const send = transport.send.bind(transport);
    transport.send = (...args) => (isDown ? Promise.reject(new Error('Down.')) : send(...args));
    return guardClient(transport, { recorder, contracts: [quote] });
  });
  await expect(client.callTool(CALL, { signal: abort.signal })).rejects.toThrow('abort');
  isDown = true;
  await expect(client.callTool(CALL)).rejects.toThrow('Down.');
  expect((await routes()).map((route) => route.slice(2))).toEqual([
    ASKED,
    ['quote.error', 'the caller cancelled the call'],
    ASKED,
    ['quote.error', 'Down.'],
  ]);
});

test('a result whose call went by unseen passes, and is told of', async () => {
  const url = await serveTasks(completing);
  const taskId = await (await connect(url)).start();
  const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const proxy = await startProxy(url);
  const { tasks } = await connect(proxy.url, guardClient);
  expect(await tasks.waitFor(taskId)).toMatchObject({ result: PRICED });
  await tasks.get(taskId);
  expect(warn.mock.calls).toEqual([
    [expect.stringContaining('was not checked'), { code: 'unpaired-reply' }],
  ]);
  expect((await proxy.stop()).stderr).toContain('whose call');
});

test('a trace gives the result without its envelope, and a handle is none', async () => {
  const { tasks } = await connect(await serveTasks(completing));
  const { task } = await tasks.callTool(CALL);
  const { result } = await tasks.waitFor(task.taskId);
  expect(result.resultType).toBe('complete');
  expect([task, result].map((each) => resultOf(JSON.stringify(each)))).toMatchObject([
    { isUnknown: true },
    { body: { price: 5 } },
  ]);
});

test('the mock answers a client that takes tasks at once', async () => {
  const url = 'https://billing.example/mcp';
  const examples = [{ request: CALL.arguments, response: { price: 5 } }];
  await mockCalls(receiver('shop', { pacts: folderWith({}) }))
    .mcp(quote, { to: 'billing', url, examples })
    .run(async () => {
      const { tasks } = await connect(url);
      expect(await tasks.callTool(CALL)).toMatchObject({
        result: { structuredContent: { price: 5 } },
      });
    });
});
