import { test } from 'vitest';
import { describePage, expectShown, readersProject } from './page.ts';

describePage('docs/contracts/harness.md', (block) => {
  test('refuses a look-alike and a path outside, runs the rest, and passes a chain on', async () => {
    const output = await readersProject().program(
      `const files = { edit: ({ path }) => 'edited ' + path };
      const toolCall = { name: 'files.edit', arguments: '{"path":"/project/a","dry_run":true}' };
      const reply = console.log;`,
      block('editFile'),
      `for (const path of ['/project/../etc', '/project/b/../a']) {
        const next = await harness.call('files.edit', { path });
        reply(next.ok ? next.value : next.stage);
      }
      const quote = contract('billing.quote', z.object({}));
      const billing = createHarness('billing-agent', {
        tools: [{ tool: quote, run: (_, { chain }) => reply('asked by', chain) }],
      });
      const post = (body, headers) => serve(body, headers);`,
      block('agent-pact-chain'),
      "await planner.call('billing.quote', {});",
    );
    expectShown(output, `${block('was not run')}authorise\nedited /project/a\nasked by planner`);
  });
});
