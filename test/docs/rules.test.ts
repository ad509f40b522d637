import { test } from 'vitest';
import { describePage, expectShown, readersProject } from './page.ts';

describePage('docs/contracts/rules.md', (block) => {
  test('a guard catches a reply for another order', async () => {
    const output = await readersProject().program(block('createAgent'));
    expectShown(output, block('breaks the rule'));
  });
});
