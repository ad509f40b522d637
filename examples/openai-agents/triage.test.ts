import { Agent, handoff, Runner } from '@openai/agents';
import { assistantMessage, functionCall, ScriptedModel } from '@openai/agents/testing';
import { guardAgent } from 'agent-pact/openai-agents';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';

test('a model corrects a handoff whose misspelt field the SDK would drop', async () => {
  const model = new ScriptedModel([
    [functionCall('transfer_to_billing', { amount: 5, dry_run: true }, { callId: '1' })],
    [functionCall('transfer_to_billing', { amount: 5, dryRun: true }, { callId: '2' })],
    [assistantMessage('Nothing was charged.')],
  ]);
  const onHandoff = vi.fn();
  const inputType = z.object({ amount: z.number(), dryRun: z.boolean().optional() });
  const toBilling = handoff(new Agent({ name: 'billing', model }), { inputType, onHandoff });
  const triage = guardAgent(new Agent({ name: 'triage', model, handoffs: [toBilling] }));

  await new Runner({ tracingDisabled: true }).run(triage, 'What would 5 euros cost me?');

  expect(model.calls[1]?.request.systemInstructions).toContain('Rename it to dryRun.');
  expect(onHandoff).toHaveBeenCalledExactlyOnceWith(expect.anything(), { amount: 5, dryRun: true });
});
