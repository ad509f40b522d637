import type { ExpectedRoute } from '../../../authoring/infer/write-contracts.ts';
import type { Project } from './project.ts';

export const CONFIGURATION = `# Every setting is optional. See docs/configuration.md in the agent-pact package.
pacts: pacts
schemas: schemas

# How \`agent-pact verify\` gets a real message from a sender that is a command:
# senders:
#   orchestrator:
#     command: python3 make_invoice.py

# What must hold across the messages of a conversation. \`agent-pact infer --rules\` proposes some:
# conversations:
#   - { each: billing.request, grounded: [/customerId] }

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

/** Plain JavaScript for all runners but vitest, since they may not be set up for TypeScript. */
export function testFileOf(name: string, { runner }: Project): string {
  return `contracts/${name}.test.${runner === 'vitest' ? 'ts' : runner === 'jest' ? 'js' : 'mjs'}`;
}

/** The lines that import these names from each module, and `test`, which is a global in Jest. */
export function importsOf({ runner, isModule }: Project, names: Record<string, string>): string {
  const all = runner === 'jest' ? names : { [runner]: 'test', ...names };
  return Object.entries(all)
    .map(([from, list]) =>
      runner === 'jest' && !isModule
        ? `const { ${list} } = require('${from}');\n`
        : `import { ${list} } from '${from}';\n`,
    )
    .join('');
}

/** The first contract of a project that has no Node tests. */
export const EXAMPLE_ROUTE: ExpectedRoute = {
  route: {
    from: 'orchestrator',
    to: 'billing-agent',
    type: 'billing.request',
    messages: 0,
    schema: {
      type: 'object',
      properties: {
        customerId: { type: 'string', minLength: 1 },
        amount: { type: 'number', exclusiveMinimum: 0 },
        dueDate: { type: 'string', format: 'date' },
      },
      required: ['customerId', 'amount'],
    },
  },
};

export const EXAMPLE_MODEL = `from datetime import date

from pydantic import BaseModel, Field


class Invoice(BaseModel):
    customerId: str = Field(min_length=1)
    amount: float = Field(gt=0)
    dueDate: date | None = None


def bill(invoice: Invoice):
    # Call your real handler here. To see a failure, return invoice.dueDate.year.
    return invoice.amount
`;

const CONTRACT = `const billing = contract(
  'billing.request',
  z.object({
    customerId: z.string().min(1),
    amount: z.number().positive(),
    dueDate: z.string().regex(/^\\d{4}-\\d{2}-\\d{2}$/).optional(),
  }),
);
`;

const testsOf = (
  isVitest: boolean,
): string => `const invoice = { customerId: 'acme', amount: 1250, dueDate: '2030-01-31' };

// The receiver's test. It runs the handler on the example and its variants, and writes the pact.
// A real receiver leaves out \`broker: false\`, and then also tries its senders' samples from the broker.
test('billing-agent handles what the orchestrator sends', async () => {
  await receiver('billing-agent', { broker: false }).expects(billing, { from: 'orchestrator', examples: [invoice] }, (request) => {
    // Call your real handler here.
    ${isVitest ? 'expect(request.amount).toBeGreaterThan(0)' : 'ok(request.amount > 0)'};
  });
});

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
  ${isVitest ? 'expect(report.ok, formatVerifyReport(report)).toBe(true)' : 'ok(report.ok, formatVerifyReport(report))'};
});
`;

/** The first contract, and a test of each side. */
export function exampleTests(project: Project): Record<string, string> {
  const file = testFileOf('billing', project);
  if (project.runner !== 'vitest') {
    const imports = importsOf(project, {
      'node:assert': 'ok',
      'agent-pact': 'contract',
      'agent-pact/testing': 'formatVerifyReport, receiver, verifySender',
      zod: 'z',
    });
    return { [file]: [imports, CONTRACT, testsOf(false)].join('\n') };
  }
  const imports = importsOf(project, {
    vitest: 'expect, test',
    'agent-pact/testing': 'formatVerifyReport, verifySender',
    'agent-pact/vitest': 'receiver',
    './billing.js': 'billing',
  });
  return {
    'contracts/billing.ts': `import { contract } from 'agent-pact';\nimport { z } from 'zod';\n\nexport ${CONTRACT}`,
    [file]: `${imports}\n${testsOf(true)}`,
  };
}

export const VITEST_CONFIGURATION = `import { agentPact } from 'agent-pact/vitest-plugin';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  // After a green, full run, it drops the expectations that no test states any more.
  plugins: [agentPact()],
});
`;
