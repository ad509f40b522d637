import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/cli.ts';
import { callOf, objectWith, pactOf } from '../support/pacts.ts';
import { serveHttp2 } from '../unit/mcp/connections.ts';
import { describePage, readersProject } from './page.ts';

const FILESYSTEM = join(
  ROOT,
  'test/peers/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js',
);

// Each page opens with a file of examples/, which `npm test` runs.
const example = (file: string) => readFileSync(join(ROOT, 'examples', file), 'utf8');

for (const [page, ...files] of [
  ['docs/testing/agents.md', 'openai-agents/verify.test.ts'],
  ['docs/frameworks/openai-agents.md', 'openai-agents/triage.test.ts'],
  ['docs/frameworks/ai-sdk.md', 'ai-sdk/notes.test.ts', 'ai-sdk/verify.test.ts'],
  ['docs/frameworks/langgraph.md', 'langgraph/billing.test.ts', 'langgraph/verify.test.ts'],
]) {
  describePage(page, (block) => {
    test.for(files)('shows %s', (file) => {
      expect(block(file.includes('verify') ? 'prompts:' : 'expect(')).toBe(example(file));
    });
  });
}

describePage('docs/frameworks/a2a.md', (block) => {
  test('shows the example', () => {
    expect(block("from 'vitest'")).toBe(example('a2a/quote.test.ts'));
  });

  test('passes a chain on', async () => {
    const output = await readersProject().program(
      `import { contract } from 'agent-pact';
      const quote = contract('billing.quote', { type: 'object' });
      const context = { userMessage: { metadata: { 'agent-pact-chain': 'intake' } } };
      const askBilling = ({ message }) => console.log(chainOf({ userMessage: message }));`,
      block('withChain('),
      'console.log(outcome.ok);',
    );
    expect(output).toMatch(/^intake.+planner\ntrue\n$/);
  });
});

describePage('docs/frameworks/mcp.md', (block) => {
  test('shows the example', () => {
    expect(block("from 'vitest'")).toBe(example('mcp/notes.test.ts'));
  });

  test('verifies a server that is a command, and one at a URL', async () => {
    const relying = (server: string, tool: string) => {
      const request = objectWith({ path: { type: 'string' } }, { additionalProperties: false });
      const call = callOf(tool, { request, response: true, example: { path: 'data' } });
      return pactOf('assistant', server, [call]);
    };
    const project = readersProject(
      {
        'data/note.txt': '',
        'pacts/a.json': relying('filesystem', 'list_directory'),
        'pacts/b.json': relying('search', 'edit'),
        'node_modules/.bin/mcp-server-filesystem': `#!/bin/sh\nexec node "${FILESYSTEM}" "$@"`,
      },
      { TOKEN: 'secret' },
    );
    const commands = block('--mcp').replace('http://127.0.0.1:3000', await serveHttp2([]));
    const output = await project.sh(commands);
    expect(output).toContain('1 sample passed; proof: compatible');
    expect(output).toContain('search meets its pacts');
  });
});
