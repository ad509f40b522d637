import { describe, expect, test } from 'vitest';
import { proveParties } from '../../../src/schema/prove/prove.ts';
import type { JsonSchema } from '../../../src/schema/types.ts';

const prove = (sender: JsonSchema, receiver: JsonSchema, options = {}) =>
  proveParties({ schema: sender }, { schema: receiver }, options);
const text = (keywords = {}) => ({ type: 'string', ...keywords });
const whole = (keywords = {}) => ({ type: 'integer', ...keywords });
const list = (items: JsonSchema, keywords = {}) => ({ type: 'array', items, ...keywords });
const closed = (properties: object) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});
const tree = (name: object) => closed({ name, children: list({ $ref: '#' }) });
const DRAFT_07 = 'http://json-schema.org/draft-07/schema#';
const DRAFT_2019 = 'https://json-schema.org/draft/2019-09/schema';
const constants = (length: number) =>
  Array.from({ length }, (_, index) => ({ const: index, title: `Code ${index}` }));

/** In each row, the first schema allows strictly less than the second. */
const NARROWER: [string, JsonSchema, JsonSchema][] = [
  ['decimal multiples', { type: 'number', multipleOf: 0.3 }, { type: 'number', multipleOf: 0.1 }],
  ['an open bound', whole({ exclusiveMinimum: 0 }), { type: 'number', minimum: 1 }],
  ['a range and an enum', whole({ minimum: 1, maximum: 3 }), { enum: [1, 2, 3, 4] }],
  ['very large numbers', { type: 'number', minimum: 1e300 }, whole({ exclusiveMinimum: 1e299 })],
  ['a tiny range', { const: 1e-9 }, { type: 'number', minimum: 1e-9, maximum: 2e-9 }],
  ['int32', whole({ format: 'int32' }), whole({ maximum: 2 ** 31 })],
  ['a pattern and a length', text({ pattern: '^[A-Z]{2}-\\d{3}$' }), text({ maxLength: 6 })],
  [
    'look-aheads',
    text({ pattern: '^(?=.*\\d)(?!.*_)\\w{8,}$' }),
    text({ pattern: '^[a-zA-Z0-9]+$' }),
  ],
  ['a look-behind', text({ pattern: '^[ab]+(?<!a)$' }), text({ pattern: 'b$' })],
  ['word boundaries', text({ pattern: '\\bid\\b' }), text({ pattern: 'id' })],
  ['Unicode properties', text({ pattern: '^\\p{Lu}$' }), text({ pattern: '^\\p{L}$' })],
  ['code points', text({ pattern: '^[😀-😏]$' }), text({ maxLength: 1 })],
  ['a back-reference that does not matter', text({ pattern: '^(a)\\1' }), text({ pattern: '^a' })],
  ['leap years', text({ pattern: '^20(00|24)-02-29$' }), text({ format: 'date' })],
  ['two formats', text({ format: 'uri' }), text({ format: 'uri-reference' })],
  ['host names', text({ format: 'hostname' }), text({ maxLength: 254, pattern: '^\\S+$' })],
  [
    'a tuple',
    { $schema: DRAFT_07, type: 'array', items: [whole()], additionalItems: false },
    list(whole()),
  ],
  ['few distinct items', list({ type: 'boolean' }, { uniqueItems: true }), { maxItems: 2 }],
  ['one item is unique', list(text(), { maxItems: 1 }), list(text(), { uniqueItems: true })],
  ['contains', list(whole(), { minItems: 2 }), { contains: whole(), minContains: 2 }],
  [
    'few possible keys',
    { type: 'object', propertyNames: { pattern: '^[ab]$' } },
    { maxProperties: 2 },
  ],
  [
    'patterned keys',
    { patternProperties: { '^x': whole() } },
    { patternProperties: { '^x-': { type: 'number' } } },
  ],
  ['dependencies', closed({ a: true, b: true }), { $schema: DRAFT_07, dependencies: { a: ['b'] } }],
  [
    'unevaluated fields',
    { type: 'object', allOf: [{ properties: { a: true } }], unevaluatedProperties: false },
    { maxProperties: 1 },
  ],
  [
    'unevaluated items',
    { type: 'array', allOf: [{ prefixItems: [true] }], unevaluatedItems: false },
    { maxItems: 1 },
  ],
  [
    'a union that covers a field',
    closed({ a: { type: ['string', 'null'] } }),
    { anyOf: [closed({ a: text() }), closed({ a: { type: ['null', 'boolean'] } })] },
  ],
  ['overlapping branches', { oneOf: [whole({ minimum: 0 }), whole({ maximum: 5 })] }, whole()],
  ['a condition', whole({ if: { minimum: 0 }, else: { multipleOf: 2 } }), { not: { const: -1 } }],
  ['recursion', tree(text({ maxLength: 3 })), tree(text())],
  ['a schema with no finite value', closed({ next: { $ref: '#' } }), text()],
  [
    'two spellings of one pattern for keys',
    { patternProperties: { 'a\\_': whole(), 'a\\u{5f}': true } },
    { patternProperties: { a_: { type: 'number' } } },
  ],
  [
    'both keywords for a dependency',
    { dependencies: { a: { required: ['b'] } }, dependentSchemas: { a: { required: ['c'] } } },
    { dependentRequired: { a: ['b'] } },
  ],
  [
    'contains, which evaluates no item in 2019-09',
    { $schema: DRAFT_2019, items: [text()], contains: text(), unevaluatedItems: false },
    { maxItems: 1 },
  ],
  ['thousands of constants with titles', { oneOf: constants(3000) }, { oneOf: constants(3001) }],
  ['keys that objects inherit', closed({ constructor: whole() }), { required: ['constructor'] }],
];

describe.each(NARROWER)('%s', (_, narrow, wide) => {
  test('is compatible with the wider schema', () => {
    expect(prove(narrow, wide)).toEqual({ ok: true, verdict: 'compatible', findings: [] });
  });

  test('breaks the other way round', () => {
    const { verdict, witness, findings } = prove(wide, narrow);
    expect(verdict).toBe('breaking');
    expect(findings[0]?.severity).toBe('error');
    expect(prove({ const: witness }, wide).verdict).toBe('compatible');
  });
});

describe('what cannot be decided', () => {
  const exploding = [
    text({ pattern: '^[ab]*a[ab]{30}$' }),
    text({ pattern: '^[ab]*a[ab]{29}[ab]$' }),
  ] as const;

  test('is unknown, with the place and the reason', () => {
    const { findings, ...proof } = prove(
      closed({ id: text({ pattern: '^aa$|^b+$' }) }),
      closed({ id: text({ pattern: '^(.)\\1*$' }) }),
    );
    expect(proof).toEqual({ ok: false, verdict: 'unknown' });
    expect(findings).toMatchObject([
      { code: 'proof-unknown', path: '/id', message: expect.stringContaining('back-reference') },
    ]);
  });

  test('a pattern that explodes is unknown, and hides no plain break', () => {
    const options = { maxSteps: 300_000 };
    expect(prove(...exploding, options).verdict).toBe('unknown');
    const proof = prove(
      closed({ a: exploding[0], b: text() }),
      closed({ a: exploding[1], b: whole() }),
      options,
    );
    expect(proof).toMatchObject({
      verdict: 'breaking',
      findings: expect.arrayContaining([expect.objectContaining({ path: '/b' })]),
    });
  });

  test('a pattern that backtracks without end is unknown', () => {
    expect(prove({ const: `${'a'.repeat(60)}!` }, text({ pattern: '^(a+)+\\1$' })).verdict).toBe(
      'unknown',
    );
  });

  test('running out of steps is unknown', () => {
    expect(prove(tree(text({ maxLength: 3 })), tree(text()), { maxSteps: 50 }).verdict).toBe(
      'unknown',
    );
  });
});

test('a chain of a thousand definitions is compatible with itself, and its breaks are found', () => {
  const chain = (id: object) => {
    const links = Array.from({ length: 1000 }, (_, index) => ({
      type: 'object',
      properties: { id, next: { $ref: `#/$defs/${(index + 1) % 1000}` } },
    }));
    return { $ref: '#/$defs/0', $defs: Object.fromEntries(links.entries()) };
  };
  expect(prove(chain(text()), chain(text())).ok).toBe(true);
  expect(prove(chain(text()), chain(whole()), { maxSteps: 300_000 }).witness).toEqual({
    id: 'text',
  });
});
