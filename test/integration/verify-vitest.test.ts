import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, run } from '../support/cli.ts';
import { messageOf, objectWith, pactOf } from '../support/pacts.ts';
import { projectWith } from '../support/project.ts';

const Id = objectWith({ id: { type: 'string' } });

const SUITE = `
import { describeSender } from 'agent-pact/vitest';
let orders = 0;
describeSender('shop', {
  samples: 3,
  sends: {
    // A second set of samples for the second receiver would fail.
    order: () => new Promise((done) => setTimeout(done, 50, ++orders <= 3 ? { id: 'a' } : {})),
    refund: () => ({ ID: 'a' }),
    wish: () => ({}),
  },
});
describeSender('nobody');
`;

test('describeSender makes one test for each interaction, which outlasts the test timeout', async () => {
  const cwd = projectWith({
    'shop.test.js': SUITE,
    'pacts/a.json': pactOf('audit', 'shop', [messageOf('order', Id)]),
    'pacts/b.json': pactOf('billing', 'shop', [
      messageOf('order', Id),
      messageOf('refund', Id),
      messageOf('wish', Id, { pending: true }),
      messageOf('return', Id),
    ]),
  });
  const vitest = join(ROOT, 'node_modules/vitest/vitest.mjs');
  const { status } = await run(
    process.execPath,
    [vitest, 'run', '--reporter=json', '--outputFile=results.json', '--testTimeout=20'],
    { cwd },
  );
  const tests = JSON.parse(readFileSync(join(cwd, 'results.json'), 'utf8')).testResults[0]
    .assertionResults;
  expect(status).toBe(1);
  expect(tests.map((each) => `${each.status}: ${each.title}`)).toEqual([
    'passed: shop → audit  order',
    'passed: shop → billing  order',
    'failed: shop → billing  refund',
    'skipped: shop → billing  wish',
    'failed: shop → billing  return',
    'failed: has something to verify (no-pacts)',
  ]);
  expect(tests[2].failureMessages[0]).toContain('Rename it to id.');
});
