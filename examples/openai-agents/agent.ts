import { Agent, handoff, tool } from '@openai/agents';
import { assistantMessage, functionCall, ScriptedModel } from '@openai/agents/testing';
import { z } from 'zod';

// In place of a real model, so that the example runs offline.
const model = new ScriptedModel([
  [functionCall('get_order', { orderId: 'A-1001' }, { callId: '1' })],
  [functionCall('transfer_to_billing', { amount: 1250, dryRun: null }, { callId: '2' })],
  [assistantMessage('{"refunded":true}')],
]);

const getOrder = tool({
  name: 'get_order',
  description: 'Looks an order up.',
  parameters: z.object({ orderId: z.string() }),
  execute: () => Promise.reject(new Error('The shop cannot be reached from a test.')),
});

const billing = new Agent({
  name: 'billing',
  model,
  outputType: z.object({ refunded: z.boolean() }),
});
const inputType = z.object({ amount: z.int(), dryRun: z.boolean().optional() });

export const triage = Agent.create({
  name: 'triage',
  model,
  tools: [getOrder],
  handoffs: [handoff(billing, { inputType, onHandoff() {} })],
});
