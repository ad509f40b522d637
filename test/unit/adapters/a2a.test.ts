import {
  AgentCard,
  Message,
  SendMessageRequest,
  Task,
  TaskArtifactUpdateEvent,
  TaskState,
  TaskStatusUpdateEvent,
} from '@a2a-js/sdk';
import { ClientFactory, JsonRpcTransportFactory } from '@a2a-js/sdk/client';
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from '@a2a-js/sdk/server';
import { jsonRpcHandler, UserBuilder } from '@a2a-js/sdk/server/express';
import express from 'express';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { chainOf, guardExecutor, guardInterceptor, withChain } from '../../../src/entries/a2a.ts';
import { contract, createHarness } from '../../../src/entries/index.ts';
import { serve } from '../../support/recording.ts';
import { FIX, MISSPELT, Price, quote, recording, Request, ruledQuote } from './support.ts';

const contracts = [quote];

/** Answers with a task whose artifact gets one part for each price. */
const pricing = (prices = [1], state = 'TASK_STATE_COMPLETED') => ({
  execute: vi.fn(async ({ taskId, contextId, userMessage }, bus) => {
    const ids = { taskId, contextId };
    const task = Task.fromJSON({ id: taskId, contextId, status: { state: 'TASK_STATE_WORKING' } });
    bus.publish(AgentEvent.task({ ...task, history: [userMessage] }));
    for (const [index, price] of prices.entries()) {
      const artifact = { artifactId: 'prices', parts: [{ data: { price } }] };
      bus.publish(
        AgentEvent.artifactUpdate(
          TaskArtifactUpdateEvent.fromJSON({ ...ids, artifact, append: index > 0 }),
        ),
      );
    }
    bus.publish(
      AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ ...ids, status: { state } })),
    );
    bus.finished();
  }),
  async cancelTask() {},
});

const asking = (data, more = {}) =>
  SendMessageRequest.fromJSON({
    message: {
      messageId: crypto.randomUUID(),
      role: 'ROLE_USER',
      parts: [{ text: 'Price?' }, { data }],
      ...more,
    },
  });

async function all(stream) {
  const events = [];
  for await (const { payload } of stream) events.push(payload.value);
  return events;
}

const outcome = ({ status }) => [
  TaskState[status.state].slice('TASK_STATE_'.length),
  status.message?.parts[0].content.value,
];
const stopped = (state, fix = FIX) => [state, expect.stringContaining(fix)];

describe.for(['1.0', '0.3'])('A2A %s', (protocolVersion) => {
  async function connect(
    executor,
    options?,
    store = new InMemoryTaskStore(),
    guard = guardInterceptor,
  ) {
    const app = express();
    const { url } = await serve(app);
    const card = AgentCard.fromJSON({
      name: 'billing',
      capabilities: { streaming: true },
      supportedInterfaces: [{ protocolBinding: 'JSONRPC', protocolVersion, url }],
    });
    const legacyCompat = { enabled: true };
    const requestHandler = new DefaultRequestHandler(card, store, executor);
    app.use(
      jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication, legacyCompat }),
    );
    const client = await new ClientFactory({
      transports: [new JsonRpcTransportFactory({ legacyCompat })],
      clientConfig: { interceptors: options ? [guard(options)] : [] },
    }).createFromAgentCard(card);
    expect(client.protocolVersion).toBe(protocolVersion);
    return client;
  }

  test('a renamed field that the SDK lets through is stopped at either end', async () => {
    const executor = pricing();
    await (await connect(executor)).sendMessage(asking(MISSPELT));
    expect(executor.execute).toHaveBeenCalledOnce();

    const throwing = await connect(executor, { contracts });
    await expect(throwing.sendMessage(asking(MISSPELT))).rejects.toThrow(FIX);
    await expect(all(throwing.sendMessageStream(asking(MISSPELT)))).rejects.toThrow(FIX);
    for (const client of [
      await connect(executor, { contracts, mode: 'drop' }),
      await connect(guardExecutor(executor, { contracts })),
    ]) {
      expect(outcome(await client.sendMessage(asking(MISSPELT)))).toEqual(stopped('REJECTED'));
      const events = await all(client.sendMessageStream(asking(MISSPELT)));
      expect(outcome(events.at(-1))).toEqual(stopped('REJECTED'));
    }
    expect(executor.execute).toHaveBeenCalledOnce();
  });

  test('a rule holds an answer to its request', async () => {
    const client = await connect(pricing(), { contracts: [ruledQuote] });
    await client.sendMessage(asking({ sku: 'a' }));
    await expect(client.sendMessage(asking({ sku: 'ab' }))).rejects.toThrow('another sku');
  });

  test('a result that breaks a rule about its request is refused at each poll', async () => {
    const client = await connect(pricing(), { contracts: [ruledQuote], mode: 'drop' });
    const { id } = await client.sendMessage(asking({ sku: 'ab' }));
    expect(outcome(await client.getTask({ id }))).toEqual(stopped('FAILED', 'another sku'));
  });

  test('a task that another process began is named, and held to the rules, by its history', async () => {
    const [executor, store] = [pricing(), new InMemoryTaskStore()];
    const starter = await connect(executor, undefined, store);
    const poller = await connect(executor, { contracts: [ruledQuote] }, store);
    const poll = async (sku) =>
      poller.getTask({ id: (await starter.sendMessage(asking({ sku }))).id });
    expect(outcome(await poll('a'))[0]).toBe('COMPLETED');
    await expect(poll('ab')).rejects.toThrow('another sku');
  });

  test.for<[string, object]>([
    ['the result of an A2A task', {}],
    ['a rule about request, in quote.result from billing,', { type: 'quote' }],
  ])('without a history, the guard says once that %s went unchecked', async ([subject, naming]) => {
    vi.resetModules();
    const fresh = await import('../../../src/entries/a2a.ts');
    const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    const [executor, store] = [pricing(), new InMemoryTaskStore()];
    const starter = await connect(executor, undefined, store);
    const options = { contracts: [ruledQuote], ...naming };
    const poller = await connect(executor, options, store, fresh.guardInterceptor);
    for (const sku of ['a', 'b']) {
      const { id } = await starter.sendMessage(asking({ sku }));
      expect(outcome(await poller.getTask({ id, historyLength: 0 }))[0]).toBe('COMPLETED');
    }
    expect(warn.mock.calls).toEqual([
      [expect.stringContaining(`${subject} was not checked`), { code: 'unpaired-reply' }],
    ]);
  });

  test('a part that the SDK would send empty is stopped where it is made', async () => {
    const request = asking({ sku: 'a' });
    request.message.parts = [{ data: { sku: 'a' } }];
    expect(SendMessageRequest.toJSON(request).message.parts).toEqual([{}]);
    const client = await connect(pricing(), { contracts });
    await expect(client.sendMessage(request)).rejects.toThrow('without its data');

    const careless = {
      async execute({ userMessage }, bus) {
        bus.publish(
          AgentEvent.message({ ...userMessage, role: 2, parts: [{ data: { price: 1 } }] }),
        );
        bus.finished();
      },
    };
    const caller = await connect(guardExecutor(careless, { contracts }));
    const task = await caller.sendMessage(asking({ sku: 'a' }));
    expect(outcome(task)).toEqual(stopped('FAILED', 'without its data'));
  });

  test.for([
    ['at once', quote],
    ['later', contract('quote', { request: Request, response: Price.refine(async () => true) })],
  ])('a bad artifact fails the task, by a contract that answers %s', async ([, given]) => {
    const client = await connect(guardExecutor(pricing([1, '2', 3]), { contracts: [given] }));
    const task = await client.sendMessage(asking({ sku: 'a' }));
    expect(outcome(task)).toEqual(stopped('FAILED', 'without quotes'));
    expect(task.artifacts[0].parts).toHaveLength(1);
    const events = await all(client.sendMessageStream(asking({ sku: 'a' })));
    expect(events).toHaveLength(3);
    expect(outcome(events[2])).toEqual(stopped('FAILED', 'without quotes'));
  });

  test('a client is refused a bad artifact, however often it asks', async () => {
    const client = await connect(pricing([1, '2']), { contracts, mode: 'drop' });
    const events = await all(client.sendMessageStream(asking({ sku: 'a' })));
    expect(events).toHaveLength(3);
    expect(outcome(events[2])).toEqual(stopped('FAILED', 'without quotes'));
    expect(outcome(await client.getTask({ id: events[0].id }))).toEqual(
      stopped('FAILED', 'without quotes'),
    );
    const throwing = await connect(pricing(['2']), { contracts });
    await expect(throwing.sendMessage(asking({ sku: 'a' }))).rejects.toThrow('without quotes');
  });

  test('a task that waits for input stays open for the corrected message', async () => {
    const executor = pricing([], 'TASK_STATE_INPUT_REQUIRED');
    const client = await connect(guardExecutor(executor, { contracts }));
    const { id: taskId } = await client.sendMessage(asking({ sku: 'a' }));
    expect(outcome(await client.sendMessage(asking(MISSPELT, { taskId })))).toEqual(
      stopped('INPUT_REQUIRED'),
    );
    await client.sendMessage(asking({ sku: 'b' }, { taskId }));
    expect(executor.execute).toHaveBeenCalledTimes(2);
  });

  test('both ends record each part once, and the recording replays', async () => {
    const { recorder, lines, replayed } = recording();
    const options = { client: 'shop', contracts, recorder, mode: 'report', onViolation() {} };
    const executor = guardExecutor(pricing([1, '2']), { ...options, server: 'billing' });
    const client = await connect(executor, options);
    await client.getTask({ id: (await client.sendMessage(asking({ sku: 'a' }))).id });
    const [{ id }] = await all(client.sendMessageStream(asking({ sku: 'a' })));
    await client.getTask({ id });

    const sides = (await lines()).map(({ side }) => side);
    expect(sides.filter((side) => side === 'sender')).toHaveLength(6);
    expect(sides).toHaveLength(12);
    expect(await replayed()).toEqual({
      messages: 6,
      unmatched: 0,
      groups: ['/price number-as-string'],
    });
  });

  test('a part goes to the contract that it names, or else to the nearest', async () => {
    const lax = contract('stock', z.object({ sku: z.string() }));
    const refund = contract('refund', z.object({ orderId: z.string() }));
    const client = await connect(pricing([]), { contracts: [lax, quote, refund] });
    await expect(client.sendMessage(asking(MISSPELT))).rejects.toThrow(FIX);
    await client.sendMessage(asking({ orderId: 'o' }));
    const named = asking({ sku: 'a' }, { metadata: { skillId: 'refund' } });
    await expect(client.sendMessage(named)).rejects.toThrow('orderId');
  });

  test.for(['unknown', 'quote.result', 'stock'])(
    'a caller does not avoid the check by naming %s',
    async (skillId) => {
      const executor = pricing([]);
      const lax = contract('stock', z.object({ sku: z.string() }));
      const client = await connect(guardExecutor(executor, { contracts: [lax, quote] }));
      const task = await client.sendMessage(asking(MISSPELT, { metadata: { skillId } }));
      expect(outcome(task)).toEqual(stopped('REJECTED'));
      expect(executor.execute).not.toHaveBeenCalled();
    },
  );

  test('a server takes the fields of the named contract, and a skill that `type` names', async () => {
    const executor = pricing([]);
    const fields = Object.fromEntries(Object.keys(MISSPELT).map((key) => [key, z.unknown()]));
    const options = {
      contracts: [quote, contract('stock', z.object(fields))],
      type: ({ declaredType }) => (declaredType === 'notes' ? declaredType : undefined),
    };
    const client = await connect(guardExecutor(executor, options));
    for (const skillId of ['stock', 'notes'])
      await client.sendMessage(asking(MISSPELT, { metadata: { skillId } }));
    expect(executor.execute).toHaveBeenCalledTimes(2);
  });

  test('metadata that calls an object a wrapped value does not hide it', async () => {
    const client = await connect(guardExecutor(pricing([]), { contracts }));
    const parts = [{ data: MISSPELT, metadata: { data_part_compat: true } }];
    expect(outcome(await client.sendMessage(asking({}, { parts })))).toEqual(stopped('REJECTED'));
  });

  test.for([
    ['quote-price', { 'quote-price': quote }],
    ['billing_quote', [contract('billing.quote', Request)]],
  ])('the skill %s is held to the contract that covers it', async ([skillId, covering]) => {
    const client = await connect(pricing([]), { contracts: covering });
    const sent = client.sendMessage(asking(MISSPELT, { metadata: { skillId } }));
    await expect(sent).rejects.toThrow(FIX);
  });

  test('agents that call each other in a circle are stopped by the harness', async () => {
    const refusals = [];
    const harness = createHarness('echo', {
      limits: { maxChain: 3 },
      onRefusal: ({ findings }) => refusals.push(findings[0].code),
      tools: [
        {
          tool: contract('quote', Request),
          peer: 'echo',
          run: (data, { chain }) => client.sendMessage(withChain(asking(data), chain)),
        },
      ],
    });
    const execute = vi.fn(async (context, bus) => {
      await harness.call('quote', { sku: 'a' }, { chain: chainOf(context) });
      const reply = { messageId: 'r', role: 'ROLE_AGENT', parts: [{ text: 'Done.' }] };
      bus.publish(AgentEvent.message(Message.fromJSON(reply)));
    });
    const client = await connect(guardExecutor({ execute }, { contracts }));
    await client.sendMessage(asking({ sku: 'a' }));
    expect(execute).toHaveBeenCalledTimes(4);
    expect(refusals).toEqual(['chain-too-long']);
  });
});

test('wrong settings are refused at once', () => {
  expect(() => guardInterceptor({ contract: quote })).toThrow('contracts');
  expect(() => guardExecutor(pricing(), { contracts, type: 'qoute' })).toThrow(
    'no contract of the type qoute',
  );
});
