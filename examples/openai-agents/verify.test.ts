import { verifyAgent } from 'agent-pact/openai-agents';
import { formatVerifyReport } from 'agent-pact/testing';
import { assert, test } from 'vitest';
import { triage } from './agent.ts';

test('all that triage sends meets its schemas', async () => {
  const report = await verifyAgent(triage, { prompts: ['Refund order A-1001.'] });
  assert(report.ok, formatVerifyReport(report));
});
