import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/cli.ts';
import { describePage } from './page.ts';

describePage('docs/testing/msw.md', (block) => {
  test('shows the example that `npm test` runs', () => {
    const example = readFileSync(join(ROOT, 'examples/msw/quote.test.ts'), 'utf8');
    expect(example).toContain(block('mockCalls'));
  });
});
