import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readYaml } from '../../../src/support/files/read-yaml.ts';
import { folderWith } from '../../support/folder.ts';

const read = (text: string) => readYaml(join(folderWith({ 'a.yaml': text }), 'a.yaml'));

test.each([
  [
    '[0b11, -.5, +.5, 0o17, 1_000, no, 2030-01-31]',
    ['0b11', -0.5, 0.5, 15, '1_000', 'no', '2030-01-31'],
  ],
  [
    '[&a {x: 1, y: 1}, {x: 2, <<: [*a, {y: 3, z: 3}]}]',
    [
      { x: 1, y: 1 },
      { x: 2, y: 1, z: 3 },
    ],
  ],
  ['[&a 1, &b [*a], &a 2, *b, *a]', [1, [1], 2, [1], 2]],
  ['{"<<": 1, __proto__: 2}', JSON.parse('{"<<": 1, "__proto__": 2}')],
])('%s is read as YAML 1.2', (text, value) => {
  expect(read(text)).toEqual(value);
});

test('a thousand aliases of one value are no attack', () => {
  expect(read(`[&a {x: 1}${', *a'.repeat(1000)}]`)).toHaveLength(1001);
});

const long = `a: &a ${'x'.repeat(100_000)}`;
test.each([
  ['aliases', `${long}\nb: [${'*a, '.repeat(200)}]`, 'aliases that add more than the limit'],
  ['merges', `m: &m {${long}}\nb: [${'{<<: *m}, '.repeat(200)}]`, 'add more than the limit'],
  ['a circle', '&a [*a]', 'nests deeper'],
  ['brackets', '['.repeat(5000) + ']'.repeat(5000), 'nests deeper'],
])('endless %s are refused', (_name, text, message) => {
  expect(() => read(text)).toThrow(message);
});

test.each(['|hunter2', '"\\Uhunter2x"', '!e!hunter2 x', '"a" hunter2', '*hunter2', '@hunter2'])(
  'the error for %s does not quote it',
  (value) => {
    expect(() => read(`password: ${value}`)).toThrow(/^(?!.*hunter).*not valid YAML.*line 1/);
  },
);
