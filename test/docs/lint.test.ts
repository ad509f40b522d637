import { expect, test } from 'vitest';
import { describePage, expectShown, readersProject } from './page.ts';

const BILLING = `import { contract } from 'agent-pact';
import { z } from 'zod';
const billing = contract('billing.request', z.object({ amount: z.number(), note: z.string().optional() }));`;

describePage('docs/contracts/lint.md', (block) => {
  test('the command names the place and the fix', async () => {
    const project = readersProject({
      'verdict.schema.json': {
        type: 'object',
        properties: { passed: { type: 'boolean' }, reason: { type: 'string' } },
        required: ['passed'],
        additionalProperties: false,
      },
    });
    expectShown(await project.sh(block('agent-pact lint'), 1), block('schema linted'));
  });

  test('a contract is linted, and an answer is decoded', async () => {
    const output = await readersProject().program(
      BILLING,
      `const askModel = async (_: object) => '{"amount":3,"note":null}';`,
      block('import { lint }'),
      block('forVendor'),
      'console.log(JSON.stringify([ok, findings.map(({ code }) => code), parsed]));',
    );
    expect(JSON.parse(output)).toEqual([
      false,
      ['flat-open-object'],
      { ok: true, value: { amount: 3 } },
    ]);
  });
});
