import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { writeViews } from '../../../src/authoring/generate/write-views.ts';
import { generateZod } from '../../../src/authoring/generate/zod/generate-zod.ts';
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

test.for([
  [[{ type: 'a', schema: {} }], 'must be { pacts, published, schemas }'],
  [{ schema: [] }, 'Did you mean schemas?'],
  [{ pacts: 'pacts' }, 'readPacts()'],
  [{ published: Promise.resolve([]) }, 'await readPublished()'],
  [{ schemas: [{ type: 'a', schema: z.string() }] }, 'of a must be a JSON Schema'],
])('misread sources make no views, which would remove the real ones (%#)', ([sources, words]) => {
  expect(() => generateZod(sources)).toThrow(words);
});
