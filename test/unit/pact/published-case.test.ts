import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { readPublished, writePublished } from '../../../src/contracts/pact/published-files.ts';
import { folderWith } from '../../support/folder.ts';

// As on macOS and Windows, a file is found under any case of its name.
vi.mock('node:fs', async (original) => {
  const fs = await original<typeof import('node:fs')>();
  function stored(file) {
    const names = fs.existsSync(dirname(file)) ? fs.readdirSync(dirname(file)) : [];
    const name = names.find((each) => each.toLowerCase() === basename(file).toLowerCase());
    return name ? join(dirname(file), name) : file;
  }
  const folding = ['existsSync', 'openSync', 'readFileSync'].map((name) => [
    name,
    (file, ...rest) => fs[name](typeof file === 'string' ? stored(file) : file, ...rest),
  ]);
  return { ...fs, ...Object.fromEntries(folding) };
});

const sending = (type, kind) => [
  { agent: 'shop', direction: 'sends', type, schema: { type: kind } },
];

test('a schema does not replace one whose type differs only in case', async () => {
  const folder = folderWith();
  writePublished(folder, sending('Order', 'object'));
  expect(() => writePublished(folder, sending('order', 'string'))).toThrow('differs only in case');
  writePublished(folder, sending('Order', 'array'));
  expect(readdirSync(join(folder, 'shop/sends'))).toEqual(['Order.schema.json']);
  expect(await readPublished(folder)).toMatchObject(sending('Order', 'array'));
});
