import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../../support/cli.ts';

test('the page shows the example that runs', () => {
  const read = (file: string) => readFileSync(join(ROOT, file), 'utf8');
  expect(read('docs/mcp.md')).toContain(`\`\`\`ts\n${read('examples/mcp/notes.test.ts')}\`\`\``);
});
