import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeViews } from '../../../src/generate/write-views.ts';
import { folderWith } from '../../support/folder.ts';

test('a view saved in another encoding is stale, and is then overwritten', () => {
  const folder = folderWith();
  const views = { generator: 'docs', files: new Map([['a.md', 'año \ud800\n']]), findings: [] };
  writeViews(folder, views);
  writeFileSync(join(folder, 'a.md'), 'año\n', 'latin1');
  expect(writeViews(folder, views, { check: true }).findings).toMatchObject([
    { code: 'stale-view' },
  ]);
  writeViews(folder, views);
  expect(writeViews(folder, views, { check: true }).ok).toBe(true);
});

test('a misspelt check overwrites nothing', () => {
  const views = { generator: 'docs', files: new Map([['a.md', '']]), findings: [] };
  expect(() => writeViews(folderWith(), views, { chek: true })).toThrow('Did you mean check?');
});
