import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/cli.ts';
import { describePage, expectShown, readersProject } from './page.ts';

const EXAMPLE = join(ROOT, 'examples/handoffs');

function copyOfExample() {
  const project = readersProject();
  for (const folder of ['schemas', 'pacts']) {
    cpSync(join(EXAMPLE, folder), join(project.folder, folder), { recursive: true });
  }
  return project;
}

describePage('examples/handoffs/README.md', (block) => {
  test('the commands make the views that are committed', async () => {
    const project = copyOfExample();
    await project.sh(block('agent-pact lint'));
    expect(await project.sh(`diff -r generated "${EXAMPLE}/generated"`)).toBe('');
  });

  test('a wrong work order is told its fixes', async () => {
    const output = await copyOfExample().sh(block('agent-pact check'), 1);
    expectShown(output, block('has 2 faults'));
  });
});
