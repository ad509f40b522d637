import { AgentCard, Message, SendMessageRequest } from '@a2a-js/sdk';
import { AgentEvent, type AgentExecutor, DefaultRequestHandler } from '@a2a-js/sdk/server';
import { InMemoryTaskStore, ServerCallContext } from '@a2a-js/sdk/server';
import { contract } from 'agent-pact';
import { guardExecutor } from 'agent-pact/a2a';
import { expect, test } from 'vitest';
import { z } from 'zod';

const quote = contract('billing.quote', {
  request: z.object({ sku: z.string(), dryRun: z.boolean().optional() }),
  response: z.object({ price: z.number() }),
});

const billing: AgentExecutor = {
  async execute(_, bus) {
    const reply = { messageId: 'r1', role: 'ROLE_AGENT', parts: [{ data: { price: 5 } }] };
    bus.publish(AgentEvent.message(Message.fromJSON(reply)));
  },
  async cancelTask() {},
};

test('the guard rejects a misspelt field that the agent would ignore', async () => {
  const executor = guardExecutor(billing, { server: 'billing', contracts: [quote] });
  const card = AgentCard.fromJSON({ name: 'billing' });
  const server = new DefaultRequestHandler(card, new InMemoryTaskStore(), executor);

  const parts = [{ data: { sku: 'a', dry_run: true } }];
  const message = { messageId: 'm1', role: 'ROLE_USER', parts };
  const request = SendMessageRequest.fromJSON({ message });
  const task = await server.sendMessage(request, new ServerCallContext());

  expect(JSON.stringify(task)).toContain('Rename it to dryRun.');
});
