import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  closeSync,
  constants,
  lstatSync,
  openSync,
  readFileSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readConfig } from '../../../src/config/read-config.ts';
import { fromFileName, toFileName } from '../../../src/support/files/file-name.ts';
import { readDocument } from '../../../src/support/files/read-document.ts';
import { writeAtomically } from '../../../src/support/files/write-file.ts';
import { folderWith } from '../../support/folder.ts';

const readConfigFile = async (file) => readConfig(file);

const fileWith = (name, content) => join(folderWith({ [name]: content }), name);

test.each([
  ['a.json', '\uFEFF{\r\n"año": 1\r\n}\r\n\r\n'],
  ['a.YML', '\uFEFFaño: 1\r\n'],
  ['a.yaml', '---\raño:\r  1\r---\r'],
  ['a.yaml', '<<: &base {año: 1}'],
  ['a.yaml', '<<: {\n  año: 1\n}'],
])('%s as an editor saves it: %j', async (name, content) => {
  expect(await readDocument(fileWith(name, content))).toEqual({ año: 1 });
});

test.each([
  ['a.json', '{\n  "a": 1,\n}', /a\.json: is not valid JSON: .* at line 3, column 1/],
  ['a.json', '{\n"a": [1,]}', /a comma follows the last item at line 2, column 9/],
  ['a.json', '{\n"a": True}', /in lower case at line 2, column 6/],
  ['a.json', "{\n'a': 1}", /double quotes enclose a string at line 2, column 1/],
  ['a.json', '{\n// why\n"a": 1}', /JSON has no comments at line 2, column 1/],
  ['a.json', '{\n"a": [1', /it breaks off at line 2, column 8/],
  ['a.json', '{"a\\\\": {"b": 1,\n"\\u0062": 2}}', /the key "b" twice .* at line 2, column 1/],
  ['a.yaml', 'a: 1\n---\nb: 2', /holds 2 YAML documents/],
  ['a.json', '', /a\.json: is empty/],
  ['a.json', Buffer.from('\uFEFF{}', 'utf16le'), /a\.json: .*utf-8/i],
  ['a.json', '['.repeat(5000) + ']'.repeat(5000), /a\.json: nests deeper than the limit of 256/],
  ['a.yaml', 'a: 1\na: 2', /a\.yaml: .* duplicated mapping key at line 2, column 1/],
  ['a.yaml', 'a:\n\tb: 2', /a\.yaml: is not valid YAML: tabs .* at line 2, column 1/],
])('a broken %s names the file and the cause', async (name, content, message) => {
  await expect(readDocument(fileWith(name, content))).rejects.toThrow(message);
});

test('a YAML key stays as it is written, also where it looks like a number', async () => {
  const text = '01: 01\n1.10 : [1.10, {0x10: 1e3,1e3: True}]\nTrue: ~\nlast:\n  - 007: 1';
  expect(await readDocument(fileWith('a.yaml', text))).toEqual({
    '01': 1,
    '1.10': [1.1, { '0x10': 1000, '1e3': true }],
    True: null,
    last: [{ '007': 1 }],
  });
});

test.each(['!Tr0ub4dor', '*Tr0ub4dor', '!Tr0ub4dor!x'])(
  'the password %s is not shown in an error',
  async (password) => {
    const { message } = await readDocument(fileWith('a.yaml', `password: ${password}\n`)).catch(
      (error) => error,
    );
    expect(message).toContain('in quotes');
    expect(message).not.toContain('Tr0ub4dor');
  },
);

test('a name stays one part of a path, and can be read back', () => {
  const parts = fc.constantFrom(
    '.',
    '/',
    '\\',
    '%',
    '2F',
    ' ',
    'é',
    '🚀',
    '\0',
    'a',
    ':',
    '\ud800',
    '.schema.json',
  );
  fc.assert(
    fc.property(fc.string({ unit: parts, minLength: 1 }), (name) => {
      expect(toFileName(name)).not.toMatch(/[/\\:]|^\.|\.schema\.json$/);
      expect(fromFileName(toFileName(name))).toBe(name);
    }),
    { seed: 1 },
  );
});

test('a misspelled configuration key is an error with a suggestion', async () => {
  await expect(readConfigFile(fileWith('c.yaml', 'waviers: []'))).rejects.toThrow(
    /waviers.*waivers/,
  );
  await expect(readConfigFile(fileWith('c.yaml', 'broker: {tokne: a}'))).rejects.toThrow(
    'means token',
  );
});

test.each([
  ['senders: {a: {timeout: soon}}', 'c.yaml: /senders/a: timeout is soon'],
  ['record: {redact: [a.b]}', 'c.yaml: /record/redact: "a.b" is not'],
  ['record: {keep: [a.b]}', 'c.yaml: /record/keep: "a.b" is not'],
  ['record: {routes: {x: y}}', 'c.yaml: /record/routes: The route "x" is not'],
])('the error for %s names the file and the place', async (text, message) => {
  await expect(readConfigFile(fileWith('c.yaml', text))).rejects.toThrow(message);
});

test('a section whose lines are commented out is absent', async () => {
  const file = fileWith('c.yaml', 'waivers:\n#  - from: a\nbroker:\nschemas: /s');
  expect(await readConfigFile(file)).toEqual({ schemas: '/s' });
});

test('configured folders are relative to the file, and dates stay text', async () => {
  const waiver = 'from: a, to: b, type: t, code: c, path: /x, reason: r, expires: 2027-03-01';
  const file = fileWith('c.yaml', `pacts: p\nwaivers: [{${waiver}}]`);
  expect(await readConfigFile(file)).toMatchObject({
    pacts: join(file, '../p'),
    waivers: [{ expires: '2027-03-01' }],
  });
});

test('strings that look like keys are no repeated keys', async () => {
  const value = { a: ': "a": 1', b: { a: '\\": ' } };
  expect(await readDocument(fileWith('a.json', value))).toEqual(value);
});

const expiring = (day) =>
  readConfigFile(
    fileWith(
      'c.yaml',
      `waivers:\n- {from: a, to: b, type: t, code: c, path: /x, reason: r, expires: ${day}}`,
    ),
  );

test.each([
  '2030/01/31',
  '31 Jan 2030',
  '"January 31, 2030"',
  '2030-01-31T12:00:00Z',
  '20300131',
  '31.01.2030',
  '1/31/2030',
])('a waiver may expire on %s', async (day) =>
  expect((await expiring(day)).waivers[0].expires).toBe('2030-01-31'),
);

test.each(['01/02/2030', '2030-02-30', 'never'])('a waiver may not expire on %s', async (day) => {
  await expect(expiring(day)).rejects.toThrow(`/waivers/0/expires: ${day} is no date`);
});

test('writing keeps a link, and who may read its file', () => {
  const file = fileWith('real', 'old');
  chmodSync(file, 0o600);
  symlinkSync(file, `${file}-link`);
  writeAtomically(`${file}-link`, 'new');
  expect(readFileSync(file, 'utf8')).toBe('new');
  expect(lstatSync(file).mode & 0o777).toBe(0o600);
});

test('a pipe is written to, and not replaced', () => {
  const pipe = join(folderWith(), 'pipe');
  execFileSync('mkfifo', [pipe]);
  const reader = openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK);
  writeAtomically(pipe, 'report');
  expect(readFileSync(reader, 'utf8')).toBe('report');
  closeSync(reader);
});
