import { verifyGraph } from 'agent-pact/langgraph';
import { formatVerifyReport } from 'agent-pact/testing';
import { assert, test } from 'vitest';
import { support } from './agent.ts';

test('all that support sends meets its schemas', async () => {
  const report = await verifyGraph(support, { prompts: ['Refund order A-1001.'] });
  assert(report.ok, formatVerifyReport(report));
});
