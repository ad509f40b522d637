import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/contracts/contract.ts';
import { createChecker } from '../../../src/schema/checker.ts';
import { Dice, seeds } from '../../support/random-schema.ts';
import { allVariants } from '../../support/variants.ts';

const variants = (schema, ...examples) => allVariants(contract('t', schema).message, examples);
const bodies = async (...given) => (await variants(...given)).map(({ body }) => body);
const valuesOf = async (field, example) =>
  (await bodies(z.object({ v: field }), { v: example })).map(({ v }) => v);

test.each([
  ['an optional field', z.literal('a').optional(), 'a', [undefined]],
  ['a nullable field', z.literal('a').nullable(), 'a', [null]],
  ['an enum', z.enum(['a', 'b', 'c']), 'b', ['a', 'c']],
  ['a boolean', z.boolean(), true, [false]],
  ['inclusive limits', z.number().min(-1).max(9.5), 3, [-1, 9.5]],
  ['exclusive limits', z.number().gt(0).lt(1), 0.5, [0.01, 0.99]],
  ['exclusive limits of an integer', z.int().gt(0).lt(10), 5, [1, 9]],
  ['limits with a step', z.number().min(1).max(22).multipleOf(5), 10, [5, 20]],
  ['an integer without limits', z.int(), 5, []],
  ['the length of a string', z.string().min(1).max(5), 'añ😀', ['a', 'añ😀añ']],
  ['the length of a list', z.array(z.number()).max(3), [1, 2], [[], [1, 2, 1]]],
  ['a record', z.record(z.string(), z.boolean()), { a: true }, [{}, { a: false }]],
  [
    'a tuple',
    z.tuple([z.boolean(), z.boolean()]),
    [true, true],
    [
      [false, true],
      [true, false],
    ],
  ],
  ['a coercion', z.coerce.number(), 5, []],
])('varies %s', async (_, field, example, expected) => {
  expect(await valuesOf(field, example)).toEqual(expected);
});

test('adds an optional field that the example lacks, and varies it', async () => {
  const schema = z.object({ v: z.enum(['a', 'b']).nullish() });
  expect((await bodies(schema, {})).map(({ v }) => v)).toEqual(
    expect.arrayContaining(['a', 'b', null]),
  );
});

test('takes each branch of a union, keeps the fields that fit, and varies inside it', async () => {
  const schema = z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('card'), amount: z.number() }),
    z.object({ kind: z.literal('bank'), amount: z.number(), fast: z.literal(true).optional() }),
  ]);
  expect(await bodies(schema, { kind: 'card', amount: 12.5 })).toEqual([
    { kind: 'bank', amount: 12.5 },
    { kind: 'bank', amount: 12.5, fast: true },
  ]);
});

test("a variant of an untagged union's branch is no message of an earlier branch", async () => {
  const schema = z.union([z.object({ text: z.string() }), z.object({ file: z.number() })]);
  const keys = (await bodies(schema, { text: 'a' })).map((body) => Object.keys(body).join());
  expect(new Set(keys)).toEqual(new Set(['file', 'text']));
});

test('a variant of a oneOf meets no second branch', async () => {
  const oneOf = [{ type: 'integer', maximum: 5 }, { type: 'integer' }];
  const found = await bodies({ oneOf: [{ type: 'string' }, ...oneOf] }, 'a');
  expect(found.filter((body) => body > 5)).toHaveLength(1);
});

test('varies each use of a shared schema, and one item of a long list', async () => {
  const Place = z.object({ zip: z.number().optional() }).meta({ id: 'VariedPlace' });
  const example = { home: { zip: 1 }, stops: Array.from({ length: 500 }, () => ({ zip: 2 })) };
  const found = await variants(z.object({ home: Place, stops: z.array(Place) }), example);
  expect(found.map(({ name }) => name.replace('example 1 with ', ''))).toEqual([
    '/home/zip absent',
    '/stops empty',
    '/stops/0/zip absent',
  ]);
});

test('ends on a recursive schema', async () => {
  const tree = { type: 'object', properties: { left: { $ref: '#' }, right: { $ref: '#' } } };
  const paths = (await variants(tree, {})).map(({ path }) => path);
  expect(paths).toEqual(expect.arrayContaining(['/left', '/right']));
  expect(paths.length).toBeLessThan(20);
});

test('varies a field named __proto__ as a field', async () => {
  const schema = JSON.parse('{"type":"object","properties":{"__proto__":{"enum":[1,2]}}}');
  const found = await bodies(schema, JSON.parse('{"__proto__":1}'));
  expect(found.map((body) => JSON.stringify(body))).toEqual(['{}', '{"__proto__":2}']);
});

test('variants are valid, distinct, the same every time, and leave the example alone', async () => {
  let made = 0;
  await fc.assert(
    fc.asyncProperty(seeds, async (seed) => {
      const dice = new Dice(seed);
      const schema = dice.schema();
      const checker = createChecker({ schema });
      const example = Array.from({ length: 20 }, () => dice.value()).find(
        (v) => checker.check(v).length === 0,
      );
      if (example === undefined) return;
      const before = JSON.stringify(example);
      const found = await variants(schema, example);
      const texts = found.map(({ body }) => JSON.stringify(body));
      made += found.length;
      expect(
        found
          .flatMap(({ body }) => checker.check(body))
          .filter(({ code }) => code !== 'lookalike-field'),
      ).toEqual([]);
      expect(new Set([before, ...texts]).size).toBe(texts.length + 1);
      expect(await variants(schema, example)).toEqual(found);
      expect(JSON.stringify(example)).toBe(before);
    }),
    { seed: 1, numRuns: 300 },
  );
  expect(made).toBeGreaterThan(100);
});
