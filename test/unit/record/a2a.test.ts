import {
  AgentCard,
  SendMessageRequest,
  Task,
  TaskArtifactUpdateEvent,
  TaskStatusUpdateEvent,
} from '@a2a-js/sdk';
import { ClientFactory, JsonRpcTransportFactory, RestTransportFactory } from '@a2a-js/sdk/client';
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from '@a2a-js/sdk/server';
import { jsonRpcHandler, restHandler, UserBuilder } from '@a2a-js/sdk/server/express';
import express from 'express';
import { expect, test } from 'vitest';
import {
  QUOTE_SCHEMAS,
  recordedRoutes,
  replayed,
  serve,
  startProxy,
} from '../../support/recording.ts';

const BINDINGS = [
  ['JSONRPC', '1.0', '/rpc'],
  ['JSONRPC', '0.3', '/rpc'],
  ['HTTP+JSON', '1.0', '/rest'],
  ['HTTP+JSON', '0.3', '/rest'],
];

const cardOf = (url, bindings) =>
  AgentCard.fromJSON({
    name: 'billing',
    capabilities: { streaming: true },
    supportedInterfaces: bindings.map(([protocolBinding, protocolVersion, path]) => {
      return { protocolBinding, protocolVersion, url: url + path };
    }),
  });

const executor = {
  async execute({ taskId, contextId }, bus) {
    const ids = { taskId, contextId };
    bus.publish(
      AgentEvent.task(
        Task.fromJSON({ id: taskId, contextId, status: { state: 'TASK_STATE_WORKING' } }),
      ),
    );
    for (const price of [1, '2']) {
      const artifact = { artifactId: 'prices', parts: [{ data: { price } }] };
      bus.publish(
        AgentEvent.artifactUpdate(
          TaskArtifactUpdateEvent.fromJSON({ ...ids, artifact, append: price !== 1 }),
        ),
      );
    }
    const status = { state: 'TASK_STATE_COMPLETED' };
    bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ ...ids, status })));
    bus.finished();
  },
  async cancelTask() {},
};

function billingAgent() {
  const card = cardOf('', BINDINGS);
  const options = {
    requestHandler: new DefaultRequestHandler(card, new InMemoryTaskStore(), executor),
    userBuilder: UserBuilder.noAuthentication,
    legacyCompat: { enabled: true },
  };
  return express()
    .get('/.well-known/agent-card.json', (_, response) => response.json(AgentCard.toJSON(card)))
    .use('/rpc', jsonRpcHandler(options))
    .use('/rest', restHandler(options));
}

const asking = (messageId) =>
  SendMessageRequest.fromJSON({
    message: {
      messageId,
      role: 'ROLE_USER',
      metadata: { skillId: 'quote' },
      parts: [{ text: 'How much?' }, { data: { sku: 'a' } }],
    },
  });

test.for(BINDINGS)('A2A over %s %s replays, each part once', async (binding) => {
  const target = await serve(billingAgent());
  const proxy = await startProxy(target.url, ['--from', 'shop'], QUOTE_SCHEMAS);
  await (await fetch(`${proxy.url}/.well-known/agent-card.json`)).json();
  const legacy = { legacyCompat: { enabled: true } };
  const transports = [new JsonRpcTransportFactory(legacy), new RestTransportFactory(legacy)];
  const client = await new ClientFactory({ transports }).createFromAgentCard(
    cardOf(proxy.url, [binding]),
  );
  expect(client.protocolVersion).toBe(binding[1]);

  const task = await client.sendMessage(asking('one'));
  expect((await client.getTask({ id: task.id })).artifacts[0].parts).toHaveLength(2);
  const events = [];
  for await (const { payload } of client.sendMessageStream(asking('two'))) events.push(payload);
  await client.getTask({ id: events[0].value.id });
  await proxy.stop();

  const call = [
    ['shop', 'billing', 'quote', { sku: 'a' }],
    ['billing', 'shop', 'quote.result', { price: 1 }],
    ['billing', 'shop', 'quote.result', { price: '2' }],
  ];
  expect(recordedRoutes(proxy.dir)).toEqual([...call, ...call]);
  expect(await replayed(proxy.cwd)).toEqual({
    status: 1,
    messages: 6,
    unmatched: 0,
    groups: ['quote.result /price number-as-string'],
  });
});
