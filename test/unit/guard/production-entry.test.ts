import { readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../../support/cli.ts';

test('the production entry imports no code for tests, the broker or the command', () => {
  const files = new Set([join(ROOT, 'src/entries/index.ts')]);
  for (const file of files) {
    const imports = readFileSync(file, 'utf8').matchAll(/^\w+ (?!type )[^;']* from '(\.[^']+)'/gm);
    for (const [, path] of imports) files.add(join(dirname(file), path));
  }
  const folders = [...files].map((file) =>
    relative(join(ROOT, 'src'), dirname(file)).replaceAll(sep, '/'),
  );
  expect(folders).toContain('schema');
  const unwanted = /(^|\/)(adapters|broker|cli|config|expect|pact|prove|replay|verify)(\/|$)/;
  expect(folders.filter((folder) => unwanted.test(folder))).toEqual([]);
});
