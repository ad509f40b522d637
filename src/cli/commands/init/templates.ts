export const CONFIGURATION = `# Every setting is optional. See docs/configuration.md in the agent-pact package.
pacts: pacts
schemas: schemas

# Accept a known finding for a while, in place of switching a check off:
# waivers:
#   - from: orchestrator
#     to: billing-agent
#     type: billing.request
#     code: lookalike-field
#     path: /due_date
#     reason: The orchestrator is being migrated.
#     expires: 2030-01-31
`;

export const CONTRACT = `import { contract } from 'agent-pact';
import { z } from 'zod';

export const billing = contract(
  'billing.request',
  z.object({
    customerId: z.string().min(1),
    amount: z.number().positive(),
    dueDate: z.string().regex(/^\\d{4}-\\d{2}-\\d{2}$/).optional(),
  }),
);
`;

export const TEST = `import { formatVerifyReport, verifySender } from 'agent-pact/testing';
import { receiver } from 'agent-pact/vitest';
import { expect, test } from 'vitest';
import { billing } from './billing.js';

const invoice = { customerId: 'acme', amount: 1250, dueDate: '2030-01-31' };

// The receiver's test. It runs the handler on the example and its variants, and writes the pact.
// A real receiver leaves out \`broker: false\`, and then also tries its senders' samples from the broker.
test('billing-agent handles what the orchestrator sends', () =>
  receiver('billing-agent', { broker: false }).expects(billing, { from: 'orchestrator', examples: [invoice] }, (request) => {
    // Call your real handler here.
    expect(request.amount).toBeGreaterThan(0);
  }));

// The sender's test. It belongs with the sender's code, which may be in another repository.
test('the orchestrator sends what its receivers expect', async () => {
  // Call your real code or model here. To see a failure, rename customerId to customer_id.
  const produce = () => ({ customerId: 'globex', amount: 80.5 });
  const report = await verifySender('orchestrator', {
    // These two lines keep the example to itself. A real sender leaves them out: it then gets its
    // receivers' pacts from the broker, if there is one, and writes its schemas for publishing.
    broker: false,
    schemas: 'node_modules/.cache/example-schemas',
    sends: { 'billing.request': { contract: billing, produce, samples: 10 } },
  });
  expect(report.ok, formatVerifyReport(report)).toBe(true);
});
`;

export const VITEST_CONFIGURATION = `import { agentPact } from 'agent-pact/vitest-plugin';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  // After a green, full run, it drops the expectations that no test states any more.
  plugins: [agentPact()],
});
`;
