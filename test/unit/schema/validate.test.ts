import { describe, expect, test } from 'vitest';
import { canonicalHash, canonicalJson } from '../../../src/support/canonical.ts';
import { createChecker } from '../../../src/schema/checker.ts';
import { hasFormat } from '../../../src/schema/formats.ts';
import { resolveSchema } from '../../../src/schema/resolve.ts';
import { accepts } from '../../../src/schema/validate.ts';

const DRAFT_07 = 'http://json-schema.org/draft-07/schema#';

test.each([
  [{ multipleOf: 0.01 }, 19.99, true],
  [{ multipleOf: 0.4 }, 2, true],
  [{ multipleOf: 0.3 }, 3, true],
  [{ multipleOf: 0.3 }, 1, false],
  [{ required: ['toString'] }, {}, false],
  [{ properties: { valueOf: { type: 'string' } }, additionalProperties: false }, {}, true],
  [{ properties: { valueOf: { type: 'string' } } }, { valueOf: 1 }, false],
  [
    JSON.parse('{"properties":{"__proto__":{"type":"string"}}}'),
    JSON.parse('{"__proto__":1}'),
    false,
  ],
  [{ dependentRequired: { toString: ['a'] } }, {}, true],
  [{ properties: { a: {} }, additionalProperties: false }, { a: 1, b: undefined }, true],
  [{ patternProperties: { a: { type: 'string' } }, required: ['a'] }, { a: undefined }, false],
  [{ const: {} }, [], false],
  [{ unevaluatedProperties: false }, ['a'], true],
  [{ unevaluatedItems: false, not: { contains: true, maxItems: 0 } }, [1], false],
  [
    { uniqueItems: true },
    [
      { a: 1, b: 2 },
      { b: 2, a: 1 },
    ],
    false,
  ],
  [{ format: 'date' }, '2026-02-30', false],
  [{ format: 'made-up' }, 'anything', true],
  [{ pattern: '^[\\w-.]+\\_\\d{2}$' }, 'a-b.c_12', true],
  [{ pattern: '^(?P<year>\\d+)\\Z' }, '2027x', false],
  [{ type: 'string', nullable: true }, null, true],
  [{ items: [{ type: 'string' }] }, [1], false],
  [{ $defs: { a: {} }, $ref: '#/$defs/a', type: 'string' }, 1, false],
  [
    { $schema: DRAFT_07, definitions: { a: {} }, $ref: '#/definitions/a', type: 'string' },
    1,
    false,
  ],
])('%j given %j: %s, interpreted and compiled', (schema, value, expected) => {
  const root = resolveSchema(schema);
  expect(new Set(Array.from({ length: 12 }, () => accepts(root, value)))).toEqual(
    new Set([expected]),
  );
});

describe('a long list in a schema changes no verdict, interpreted or compiled', () => {
  const numbers = Array.from({ length: 6000 }, (_, index) => index);
  const keyed = (make: (index: number) => unknown) =>
    Object.fromEntries(numbers.map((index) => [`f${index}`, make(index)]));
  const constants = numbers.map((index) => ({ const: index }));
  const fields = keyed((index) => index);
  const tagged = numbers.map((index) => ({ properties: { kind: { const: index } } }));

  test.each([
    ['properties', { properties: keyed((index) => ({ const: index })) }, fields, { f5999: 0 }],
    ['required', { required: Object.keys(fields) }, fields, { f0: 0 }],
    ['prefixItems', { prefixItems: constants, items: false }, numbers, [...numbers, 0]],
    ['allOf', { allOf: numbers.map((minimum) => ({ minimum })) }, 5999, 5998],
    ['anyOf', { anyOf: constants }, 5999, 6000],
    ['oneOf', { oneOf: [...constants, { const: 0 }] }, 5999, 0],
    ['tagged oneOf', { oneOf: tagged }, { kind: 5999 }, {}],
  ])('%s', (_, schema, valid, invalid) => {
    const root = resolveSchema(schema);
    for (let round = 0; round < 5; round++) {
      expect([accepts(root, valid), accepts(root, invalid)]).toEqual([true, false]);
    }
  });
});

describe('a recursive schema does not check a member again at each level', () => {
  const branch = (op: object) => ({
    type: 'object',
    properties: { left: { $ref: '#' }, op, note: {} },
  });
  const nested = (depth: number, leaf: unknown): unknown =>
    depth === 0 ? leaf : { left: nested(depth - 1, leaf), op: 'sub' };

  test.each([
    ['with its tag last', [branch({ const: 'add' }), branch({ const: 'sub' })]],
    ['with no tag', [branch({ type: 'number' }), branch({ type: 'string' })]],
    ['with two parts', [{ allOf: [branch({}), branch({ type: 'string' })] }]],
  ])('%s', (_, branches) => {
    const checker = createChecker({ schema: { anyOf: [{ type: 'number' }, ...branches] } });
    expect(checker.check(nested(100, 1))).toEqual([]);
    expect(checker.check(nested(100, '1'))).toMatchObject([{ path: '/left'.repeat(100) }]);
  });

  test.each([
    ['alone', branch({})],
    ['in a tagged union', { anyOf: [branch({ const: 'add' }), branch({ const: 'sub' })] }],
    ['in two parts', { allOf: [branch({}), branch({ type: 'string' })] }],
  ])('and still finds a look-alike far down, in any order of keys: %s', (_, schema) => {
    const checker = createChecker({ schema });
    expect(checker.check(nested(50, { note: 1, op: 'sub' }))).toEqual([]);
    for (const leaf of [
      { Note: 1, op: 'sub' },
      { op: 'sub', Note: 1 },
    ]) {
      expect(checker.check(nested(50, leaf))).toMatchObject([
        { code: 'lookalike-field', path: `${'/left'.repeat(50)}/Note` },
      ]);
    }
  });

  test('and remembers nothing from one check to the next', () => {
    const root = resolveSchema(branch({ type: 'string' }));
    const leaf: { op: unknown } = { op: 'sub' };
    const message = nested(20, leaf);
    expect(accepts(root, message)).toBe(true);
    leaf.op = 1;
    expect(accepts(root, message)).toBe(false);
  });
});

describe('a malformed schema is refused with its place', () => {
  test.each([
    [
      { properties: { a: { type: 'strnig' } } },
      '/properties/a/type is "strnig", which is no type. Did you mean string?',
    ],
    [{ properties: { a: 'string' } }, '/properties must be an object whose values are schemas'],
    [{ required: true }, '/required must be a list of field names'],
    [{ minimum: '1' }, '/minimum must be a number'],
    [{ enum: [[Infinity]] }, '/enum must be a list of JSON values'],
    [{ pattern: '(' }, '/pattern is not a regular expression'],
    [{ $ref: '#/$defs/gone' }, '/$ref points to #/$defs/gone, which is not in the schema'],
    [{ $ref: 'other.json' }, 'another document'],
    [{ allOf: [{ $ref: '#' }] }, 'loop of references'],
    [{ $schema: 'http://json-schema.org/draft-03/schema#' }, 'Use one of draft-04, draft-06'],
    [[], 'its root must be an object'],
  ])('%j', (schema, message) => {
    expect(() => resolveSchema(schema)).toThrow(message);
  });
});

test('hasFormat refuses a misspelt name, which would let every string through', () => {
  expect(['a@example.com', 'a'].map(hasFormat('email'))).toEqual([true, false]);
  expect(() => hasFormat('emial')).toThrow('hasFormat knows no format emial.');
});

test('the canonical form orders keys by UTF-16 code unit, and the hash ignores key order', () => {
  expect(canonicalJson({ b: 1e21, 10: -0, 9: 'é', a: [0.1] })).toBe(
    '{"10":0,"9":"é","a":[0.1],"b":1e+21}',
  );
  expect(canonicalHash({ a: 1, b: 2 })).toBe(canonicalHash({ b: 2, a: 1 }));
  expect(canonicalHash({ a: 1 })).not.toBe(canonicalHash({ a: 2 }));
});
