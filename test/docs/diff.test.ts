import { expect, test } from 'vitest';
import { describePage, readersProject } from './page.ts';

describePage('docs/testing/diff.md', (block) => {
  const project = () =>
    readersProject({ 'old.yaml': block('# old.yaml'), 'new.yaml': block('# new.yaml') });

  test('the command shows who breaks', async () => {
    expect(await project().sh(block('agent-pact diff'), 1)).toBe(block('The schema: changed.'));
  });

  test('the library prints what the comments say', async () => {
    const program = block('import { diff');
    const comments = [...program.matchAll(/^console\.log.* \/\/ (.*\n)/gm)].map(([, text]) => text);
    expect(await project().program(program)).toBe(comments.join(''));
  });
});
