import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { guardExecutor, guardInterceptor } from '../../src/entries/a2a.ts';
import { ROOT } from '../support/cli.ts';
import { FIX, MISSPELT, quote, recording } from '../unit/adapters/support.ts';

const load = createRequire(join(ROOT, 'test/peers/package.json'));
const { Client } = load('a2a-sdk-0.3/client');
const { DefaultRequestHandler, InMemoryTaskStore } = load('a2a-sdk-0.3/server');

const contracts = [quote];
const card = { name: 'billing', protocolVersion: '0.3.0', capabilities: { streaming: true } };

const pricing = (price) => ({
  execute: vi.fn(async ({ taskId, contextId, userMessage }, bus) => {
    const artifact = { artifactId: 'price', parts: [{ kind: 'data', data: { price } }] };
    bus.publish({
      kind: 'task',
      id: taskId,
      contextId,
      status: { state: 'working' },
      history: [userMessage],
    });
    bus.publish({ kind: 'artifact-update', taskId, contextId, artifact });
    bus.publish({
      kind: 'status-update',
      taskId,
      contextId,
      status: { state: 'completed' },
      final: true,
    });
    bus.finished();
  }),
});

/** In 0.3 a handler takes and gives the objects of the wire, so it can be a client's transport. */
function connect(executor, options?) {
  const handler = new DefaultRequestHandler(card, new InMemoryTaskStore(), executor);
  const transport = Object.fromEntries(
    ['sendMessage', 'sendMessageStream', 'getTask'].map((name) => [
      name,
      (params) => handler[name](params),
    ]),
  );
  return new Client(transport, card, { interceptors: options && [guardInterceptor(options)] });
}

const asking = (data) => ({
  message: {
    kind: 'message',
    messageId: crypto.randomUUID(),
    role: 'user',
    parts: [{ kind: 'data', data }],
  },
});

async function expectStopped(client, data, state, fix) {
  const status = {
    state,
    message: { parts: [{ kind: 'text', text: expect.stringContaining(fix) }] },
  };
  expect(await client.sendMessage(asking(data))).toMatchObject({ kind: 'task', status });
  let last;
  for await (last of client.sendMessageStream(asking(data)));
  expect(last).toMatchObject({ status });
}

test('SDK 0.3: a renamed field is stopped at either end', async () => {
  const executor = pricing(1);
  await connect(executor).sendMessage(asking(MISSPELT));
  await expect(connect(executor, { contracts }).sendMessage(asking(MISSPELT))).rejects.toThrow(FIX);
  await expectStopped(connect(executor, { contracts, mode: 'drop' }), MISSPELT, 'rejected', FIX);
  await expectStopped(connect(guardExecutor(executor, { contracts })), MISSPELT, 'rejected', FIX);
  expect(executor.execute).toHaveBeenCalledOnce();
});

test('SDK 0.3: a bad artifact is stopped at either end', async () => {
  for (const client of [
    connect(guardExecutor(pricing('1'), { contracts })),
    connect(pricing('1'), { contracts, mode: 'drop' }),
  ]) {
    await expectStopped(client, { sku: 'a' }, 'failed', 'without quotes');
  }
});

test('SDK 0.3: each part is recorded once at each end, and replays', async () => {
  const { recorder, lines, replayed } = recording();
  const options = { client: 'shop', server: 'billing', contracts, recorder };
  const client = connect(guardExecutor(pricing(1), options), options);
  await client.getTask({ id: (await client.sendMessage(asking({ sku: 'a' }))).id });
  expect(await lines()).toHaveLength(4);
  expect(await replayed()).toEqual({ messages: 2, unmatched: 0, groups: [] });
});
