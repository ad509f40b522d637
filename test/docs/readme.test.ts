import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, run } from '../support/cli.ts';
import { describePage, expectShown, readersProject } from './page.ts';

const commandsOf = (text) => text.split(/\n|&&/).flatMap((line) => line.split('#')[0].trim() || []);

describePage('README.md', (block) => {
  test('the first minute needs only a trace', async () => {
    const [command, ...shown] = block('replay traces.json').split('\n');
    const trace = readFileSync(join(ROOT, 'examples/traces/traces.json'), 'utf8');
    const output = await readersProject({ 'traces.json': trace }).sh(command!.slice(2), 1);
    expectShown(output, shown.join('\n'));
  });

  test('the failure is one that the demo shows', async () => {
    const { status, stdout } = await run('npm', ['run', 'demo'], { cwd: ROOT });
    expect(status).toBe(0);
    expectShown(stdout, block('20 of 50'));
  });

  // These need a clean clone and the registry, so CI's own scripts run them.
  test.each([
    ['npm run demo', '.ci/run'],
    ['agent-pact init', '.ci/check-install'],
  ])('the commands around %s are steps of %s', (words, script) => {
    const steps = commandsOf(readFileSync(join(ROOT, script), 'utf8'));
    const commands = commandsOf(block(words).replace(/git\+\S+/, () => '"$git_url"'));
    expect(commands.filter((command) => !steps.includes(command))).toEqual([]);
  });

  test("the receiver's test writes a pact", async () => {
    const project = readersProject();
    await project.vitest(
      'const handleBilling = (request: { amount: number }) => request.amount.toFixed(2);',
      block('.expects('),
    );
    expect(project.read('pacts/billing-agent-orchestrator.json')).toContain('"customerId"');
  });
});
