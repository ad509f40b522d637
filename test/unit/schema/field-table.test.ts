import { expect, test } from 'vitest';
import { fieldTable } from '../../../src/schema/field-table.ts';
import { resolveSchema } from '../../../src/schema/resolve.ts';

const rows = (schema) =>
  fieldTable(resolveSchema(schema)).map(({ path, when, rules }) =>
    [path, when, ...rules].join(' ').trim(),
  );

test('recursion refers back, and a shared base does not', () => {
  const named = { $ref: '#/$defs/named' };
  const pet = {
    allOf: [named],
    properties: { vet: named, parent: { $ref: '#' } },
    $defs: { named: { properties: { name: { type: 'string' } } } },
  };
  expect(rows(pet)).toEqual(['', '/vet', '/vet/name', '/parent  as the whole message', '/name']);
});

test('the fields of a tagged union say in which branch they exist', () => {
  const branch = (version, key) => ({ properties: { version: { const: version }, [key]: {} } });
  expect(rows({ anyOf: [branch(1, 'a'), branch(2, 'b')] })).toEqual(
    expect.arrayContaining(['/a version = 1', '/b version = 2']),
  );
});

test('unions that share their branches are gone through once', () => {
  const levels = Array.from({ length: 50 }, (_, level) => {
    const $ref = `#/$defs/${level + 1}`;
    return { anyOf: [{ $ref }, { $ref, minLength: 1 }] };
  });
  const $defs = Object.fromEntries([...levels, { type: 'string' }].entries());
  expect(rows({ properties: { id: { $ref: '#/$defs/0' } }, $defs })).toEqual(['', '/id']);
});

test('a table that is cut short says so', () => {
  const withFields = (length) =>
    rows({ properties: Object.fromEntries(Array.from({ length }, (_, index) => [index, {}])) });
  expect(withFields(1999)[0]).toBe('');
  expect(withFields(2000)[0]).toBe('only 2,000 places are listed, the outermost');
  expect(withFields(3000)).toHaveLength(2000);
});

test('a table that is cut short keeps the outer fields', () => {
  const pair = { properties: { a: {}, b: {} } };
  const root = resolveSchema({ properties: { left: pair, right: pair, id: {} } });
  expect(fieldTable(root, 5).map(({ path }) => path)).toEqual([
    '',
    '/left',
    '/left/a',
    '/right',
    '/id',
  ]);
});
