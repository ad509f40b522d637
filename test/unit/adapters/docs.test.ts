import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../../support/cli.ts';

const read = (file: string) => readFileSync(join(ROOT, file), 'utf8');

test.for([
  ['mcp', 'notes'],
  ['a2a', 'quote'],
  ['openai-agents', 'triage'],
  ['ai-sdk', 'notes'],
  ['langgraph', 'billing'],
])('the page on %s shows the example that runs', ([page, example]) => {
  const code = read(`examples/${page}/${example}.test.ts`);
  expect(read(`docs/${page}.md`)).toContain(`\`\`\`ts\n${code}\`\`\``);
});
