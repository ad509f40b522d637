import { verifyAgent } from 'agent-pact/ai-sdk';
import { formatVerifyReport } from 'agent-pact/testing';
import { assert, test } from 'vitest';
import { notes } from './agent.ts';

test('all that notes sends meets its schemas', async () => {
  const report = await verifyAgent(notes, { prompts: ['Delete note n1.'] });
  assert(report.ok, formatVerifyReport(report));
});
