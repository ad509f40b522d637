import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadConfig } from '../../../src/config/load-config.ts';
import { fromFileName, toFileName } from '../../../src/files/file-name.ts';
import { readDocument } from '../../../src/files/read-document.ts';
import { folderWith } from '../../support/folder.ts';

const fileWith = (name, content) => join(folderWith({ [name]: content }), name);

test.each([
  ['a.json', '\uFEFF{\r\n"año": 1\r\n}\r\n\r\n'],
  ['a.YML', '\uFEFFaño: 1\r\n'],
  ['a.yaml', '<<: &base {año: 1}'],
])('%s as an editor saves it: %j', async (name, content) => {
  expect(await readDocument(fileWith(name, content))).toEqual({ año: 1 });
});

test.each([
  ['a.json', '{\n  "a": 1,\n}', /a\.json: is not valid JSON: .* at line 3, column 1/],
  ['a.json', '', /a\.json: is empty/],
  ['a.json', Buffer.from('\uFEFF{}', 'utf16le'), /a\.json: .*utf-8/i],
  ['a.json', '['.repeat(5000) + ']'.repeat(5000), /a\.json: nests deeper than the limit of 256/],
  ['a.yaml', 'a: 1\na: 2', /a\.yaml: is not valid YAML: .* at line 2, column 1/],
])('a broken %s names the file and the cause', async (name, content, message) => {
  await expect(readDocument(fileWith(name, content))).rejects.toThrow(message);
});

test('a name stays one part of a path, and can be read back', () => {
  const parts = fc.constantFrom('.', '/', '\\', '%', '2F', ' ', 'é', '🚀', '\0', 'a', ':');
  fc.assert(
    fc.property(fc.string({ unit: parts, minLength: 1 }), (name) => {
      expect(toFileName(name)).not.toMatch(/[/\\:]|^\./);
      expect(fromFileName(toFileName(name))).toBe(name);
    }),
    { seed: 1 },
  );
});

test('a misspelled configuration key is an error with a suggestion', async () => {
  await expect(loadConfig(fileWith('c.yaml', 'waviers: []'))).rejects.toThrow(/waviers.*waivers/);
});

test('configured folders are relative to the file, and dates stay text', async () => {
  const waiver = 'from: a, to: b, type: t, code: c, path: /x, reason: r, expires: 2027-03-01';
  const file = fileWith('c.yaml', `pacts: p\nwaivers: [{${waiver}}]`);
  expect(await loadConfig(file)).toMatchObject({
    pacts: join(file, '../p'),
    waivers: [{ expires: '2027-03-01' }],
  });
});
