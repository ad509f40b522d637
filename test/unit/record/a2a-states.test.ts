import { join } from 'node:path';
import {
  AgentCard,
  Message,
  SendMessageRequest,
  Task,
  TaskArtifactUpdateEvent,
  TaskStatusUpdateEvent,
} from '@a2a-js/sdk';
import { ClientFactory, JsonRpcTransportFactory, RestTransportFactory } from '@a2a-js/sdk/client';
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from '@a2a-js/sdk/server';
import {
  agentCardHandler,
  jsonRpcHandler,
  restHandler,
  UserBuilder,
} from '@a2a-js/sdk/server/express';
import express from 'express';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { guardExecutor, guardInterceptor } from '../../../src/entries/a2a.ts';
import { mockCalls } from '../../../src/entries/msw.ts';
import { receiver, verifySender } from '../../../src/entries/testing.ts';
import { folderWith } from '../../support/folder.ts';
import { serve } from '../../support/http-server.ts';
import { recordedRoutes, startProxy } from '../../support/recording.ts';
import { quote, recording } from '../adapters/support.ts';

// The SDK logs each request in a version that it does not speak.
vi.spyOn(console, 'error').mockImplementation(() => {});

const PRICE = { artifact: { price: 5 } };
const PROGRESS = { state: 'WORKING', part: { data: { percent: 50 } } };
const DONE = { state: 'COMPLETED' };

/** An agent that publishes the steps which `stepsOf` gives for the caller's first part. */
const agentOf = (stepsOf) => ({
  async execute({ taskId, contextId, userMessage }, bus) {
    const ids = { taskId, contextId };
    const message = (part) =>
      part && { ...ids, messageId: crypto.randomUUID(), role: 'ROLE_AGENT', parts: [part] };
    const steps = stepsOf(userMessage.parts[0].content.value);
    if (steps.reply) return bus.publish(AgentEvent.message(Message.fromJSON(message(steps.reply))));
    const task = { id: taskId, contextId, status: { state: 'TASK_STATE_WORKING' } };
    bus.publish(AgentEvent.task(Task.fromJSON(task)));
    for (const { artifact: data, state, part } of steps) {
      const artifact = { artifactId: 'price', parts: [{ data }] };
      const status = { state: `TASK_STATE_${state}`, message: message(part) };
      bus.publish(
        data
          ? AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON({ ...ids, artifact }))
          : AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ ...ids, status })),
      );
    }
  },
  async cancelTask() {},
});

const cardOf = (url, protocolVersion = '1.0') =>
  AgentCard.fromJSON({
    name: 'billing',
    capabilities: { streaming: true },
    supportedInterfaces: [{ protocolBinding: 'JSONRPC', protocolVersion, url }],
  });

function serveAgent(executor, version = '1.0', store = new InMemoryTaskStore()) {
  const requestHandler = new DefaultRequestHandler(cardOf('', version), store, executor);
  const legacyCompat = { enabled: version === '0.3' };
  const userBuilder = UserBuilder.noAuthentication;
  return serve(express().use(jsonRpcHandler({ requestHandler, userBuilder, legacyCompat })));
}

async function verify(url, options = {}) {
  const folder = folderWith({});
  const folders = { pacts: join(folder, 'pacts'), schemas: join(folder, 'schemas') };
  await receiver('shop', { pacts: folders.pacts }).calls(
    quote,
    {
      to: 'billing',
      examples: [{ request: { sku: 'a' }, response: { price: 5 } }],
      variants: false,
    },
    (call) => call({ sku: 'a' }),
  );
  const report = await verifySender('billing', { ...folders, url, protocol: 'a2a', ...options });
  const [{ outcome, findings }] = report.interactions;
  return [outcome, ...findings.map(({ code }) => code)];
}

describe.each(['1.0', '0.3'])('verify, in A2A %s,', (version) => {
  test.each([
    ['progress before the result', [PROGRESS, PRICE, DONE], ['holds']],
    [
      'a result in the last status',
      [PROGRESS, { ...DONE, part: { data: { price: 5 } } }],
      ['holds'],
    ],
    ['a wrong result there', [{ ...DONE, part: { data: {} } }], ['broken', 'missing-field']],
    [
      'only progress',
      [{ ...PROGRESS, part: { data: { price: 5 } } }, DONE],
      ['broken', 'no-structured-content'],
    ],
    ['a cancelled task', [PRICE, { state: 'CANCELED' }], ['broken', 'sender-error']],
    ['a question', [PRICE, { state: 'INPUT_REQUIRED' }], ['broken', 'sender-error']],
    ['a wish for credentials', [{ state: 'AUTH_REQUIRED' }], ['undecided', 'turned-away']],
  ])('judges %s', async (_name, steps, expected) => {
    expect(
      await verify(
        await serveAgent(
          agentOf(() => steps),
          version,
        ),
      ),
    ).toEqual(expected);
  });

  test('does not pass a task that stays at work', async () => {
    const url = await serveAgent(
      agentOf(() => [PRICE]),
      version,
    );
    expect(await verify(url, { timeout: '100ms' })).toEqual(['undecided', 'sender-timeout']);
  });

  test.each([
    ['stays at work', [PRICE], 1, ['undecided', 'sender-timeout']],
    ['has ended', [PRICE, DONE], 0, ['holds']],
  ])('cancels only as needed a task that %s', async (_name, steps, times, expected) => {
    const executor = agentOf(() => steps);
    const execute = vi.spyOn(executor, 'execute');
    const asked = vi.spyOn(DefaultRequestHandler.prototype, 'cancelTask');
    onTestFinished(() => asked.mockRestore());
    // An agent that never answers the cancellation must not hold up the run.
    asked.mockReturnValue(new Promise(() => {}));
    const url = await serveAgent(executor, version);
    expect(await verify(url, { timeout: '1s' })).toEqual(expected);
    const { taskId } = execute.mock.calls[0][0];
    expect(asked.mock.calls.map(([{ id }]) => id)).toEqual(Array(times).fill(taskId));
  });

  test('waits for a task that ends after the answer', async () => {
    const store = new InMemoryTaskStore();
    const load = store.load.bind(store);
    const executor = agentOf(() => [PRICE]);
    const execute = async (...args) => {
      await executor.execute(...args);
      const status = { state: 3 };
      setTimeout(() => (store.load = async (...key) => ({ ...(await load(...key)), status })), 100);
    };
    expect(await verify(await serveAgent({ ...executor, execute }, version, store))).toEqual([
      'holds',
    ]);
  });
});

test.each([
  [{ id: 1, result: {} }],
  [{ id: 2, result: { message: { parts: [{ data: { price: 5 } }] } } }],
  [{ id: 1, result: { kind: 'message', parts: [{ kind: 'data', data: { price: 5 } }] } }],
])('verify refuses %j, as the SDK does', async (answer) => {
  const url = await serve(
    (_request, response) => void response.end(JSON.stringify({ jsonrpc: '2.0', ...answer })),
  );
  await expect((await clientOf(url)).sendMessage(asking({ text: 'a' }))).rejects.toThrow(
    /mismatch|invalid|missing/i,
  );
  expect(await verify(url)).toEqual(['broken', 'broken-protocol']);
});

test('verify asks in 0.3 when 1.0 is called an invalid request', async () => {
  const result = { kind: 'message', parts: [{ kind: 'data', data: { price: 5 } }] };
  const url = await serve(({ headers }, response) => {
    const answer = headers['a2a-version'] === '0.3' ? { result } : { error: { code: -32600 } };
    response.end(JSON.stringify({ jsonrpc: '2.0', id: 1, ...answer }));
  });
  expect(await verify(url)).toEqual(['holds']);
});

const clientOf = (url, interceptors = []) =>
  new ClientFactory({
    transports: [new JsonRpcTransportFactory()],
    clientConfig: { interceptors },
  }).createFromAgentCard(cardOf(url));

const asking = (part) =>
  SendMessageRequest.fromJSON({
    message: {
      messageId: crypto.randomUUID(),
      role: 'ROLE_USER',
      parts: [part],
      metadata: part.data && { type: 'quote' },
    },
  });

// The steps of each story, and the lines that answer it.
const STORIES = {
  progress: [
    [PROGRESS, PRICE, DONE],
    ['quote.progress', { percent: 50 }],
    ['quote.result', { price: 5 }],
  ],
  cancelled: [[{ state: 'CANCELED' }], ['quote.error', 'The task was cancelled.']],
  question: [
    [{ state: 'INPUT_REQUIRED', part: { text: 'Which size?' } }],
    ['quote.progress', 'Which size?'],
  ],
  unfinished: [
    [PRICE],
    ['quote.result', { price: 5 }],
    ['quote.error', 'the stream ended before the task had a final state'],
  ],
};

test('the proxy and the guards let progress through, and give every exchange its lines', async () => {
  const [atServer, atClient] = [recording(), recording()];
  const agent = agentOf(({ sku }) => STORIES[sku]?.[0] ?? { reply: { text: 'Hello.' } });
  const url = await serveAgent(
    guardExecutor(agent, { contracts: [quote], recorder: atServer.recorder }),
  );
  const proxy = await startProxy(url);
  const client = await clientOf(proxy.url, [
    guardInterceptor({ contracts: [quote], recorder: atClient.recorder }),
  ]);
  await client.sendMessage(asking({ text: 'Hi.' }));
  for (const sku of Object.keys(STORIES)) {
    const events = [];
    for await (const { payload } of client.sendMessageStream(asking({ data: { sku } })))
      events.push(payload);
    await client.getTask({ id: events[0].value.id });
  }
  await proxy.stop();

  const expected = [
    ['chat', 'Hi.'],
    ['chat.result', 'Hello.'],
    ...Object.entries(STORIES).flatMap(([sku, [, ...lines]]) => [['quote', { sku }], ...lines]),
  ];
  const typed = (routes) => routes.map((route) => route.slice(2));
  expect(typed(recordedRoutes(proxy.dir))).toEqual(expected);
  expect(typed(await atServer.routes())).toEqual(expected);
  // An interceptor is not told that a stream has ended.
  expect(typed(await atClient.routes())).toEqual(expected.slice(0, -1));
});

const PRICED = [{ artifactId: 'price', parts: [{ data: { price: 5 } }] }];

test.each([
  [{ id: 't', status: { state: 'completed' }, artifacts: PRICED }],
  [{ artifacts: PRICED }],
])('verify refuses the task %j, which the SDK does not see as completed', async (task) => {
  const url = await serve(
    (_request, response) =>
      void response.end(JSON.stringify({ jsonrpc: '2.0', id: 1, result: { task } })),
  );
  const { status } = await (await clientOf(url)).sendMessage(asking({ text: 'a' }));
  expect(status?.state).not.toBe(3);
  expect(await verify(url)).toEqual(['broken', 'broken-protocol']);
});

test.each(['/.well-known/agent-card.json', '/rpc'])(
  'verify, given %s, names the tenant on the card',
  async (path) => {
    const own = { protocolBinding: 'JSONRPC', protocolVersion: '1.0', tenant: 'acme' };
    const supportedInterfaces = [{ ...own, url: 'https://billing.example/rpc' }];
    const card = AgentCard.fromJSON({ name: 'billing', supportedInterfaces });
    const agent = agentOf(() => [PRICE, DONE]);
    const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), agent);
    const send = requestHandler.sendMessage.bind(requestHandler);
    requestHandler.sendMessage = (params, context) =>
      params.tenant === 'acme' ? send(params, context) : Promise.reject(new Error('No tenant.'));
    const app = express()
      .use('/.well-known/agent-card.json', agentCardHandler({ agentCardProvider: requestHandler }))
      .use('/rpc', jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }));
    expect(await verify(new URL(path, await serve(app)).href)).toEqual(['holds']);
  },
);

test('the mock gives each task an id, and answers for it', async () => {
  const url = 'https://billing.example/rpc';
  const examples = [{ request: { sku: 'a' }, response: { price: 5 } }];
  await mockCalls(receiver('shop', { pacts: folderWith({}) }))
    .a2a(quote, { to: 'billing', url, reply: 'task', examples })
    .run(async () => {
      const client = await clientOf(url);
      const first = await client.sendMessage(asking({ data: { sku: 'a' } }));
      const second = await client.sendMessage(asking({ data: { sku: 'a' } }));
      expect(second.id).not.toBe(first.id);
      expect(await client.getTask({ id: first.id })).toEqual(first);
      await expect(client.getTask({ id: 'other' })).rejects.toThrow('no such task');
      await expect(client.cancelTask({ id: first.id })).rejects.toThrow('completed');
    });
});

test("the proxy takes REST's list of tasks for no call", async () => {
  const cardAt = (url) =>
    AgentCard.fromJSON({
      supportedInterfaces: [{ protocolBinding: 'HTTP+JSON', protocolVersion: '1.0', url }],
    });
  const agent = agentOf(() => [PRICE, DONE]);
  const requestHandler = new DefaultRequestHandler(cardAt(''), new InMemoryTaskStore(), agent);
  const userBuilder = UserBuilder.noAuthentication;
  const proxy = await startProxy(
    await serve(express().use(restHandler({ requestHandler, userBuilder }))),
  );
  const client = await new ClientFactory({
    transports: [new RestTransportFactory()],
  }).createFromAgentCard(cardAt(proxy.url));
  await client.listTasks({ status: 0 });
  await client.sendMessage(asking({ data: { sku: 'a' } }));
  await proxy.stop();
  expect(recordedRoutes(proxy.dir).map((route) => route[2])).toEqual(['quote', 'quote.result']);
});

test("an agent's error stands when its card cannot be had", async () => {
  const error = { code: -32603, message: 'No rates today.' };
  const url = await serve(({ method }, response) => {
    if (method === 'GET') response.destroy();
    else response.end(JSON.stringify({ jsonrpc: '2.0', id: 1, error }));
  });
  expect(await verify(url)).toEqual(['broken', 'sender-error']);
});
