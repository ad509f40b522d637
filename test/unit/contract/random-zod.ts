import fc from 'fast-check';
import { z } from 'zod';

/** A schema with its source text, for a readable counterexample, and values in and near it. */
export interface Sample {
  schema: z.ZodType;
  text: string;
  values: fc.Arbitrary<unknown>;
}

const TEXTS =
  `, ,a,A,ab,AB, ab ,abc,abcd,a\nb,a\n,😀,😀😀,é,1,12,-1.5,true,x_y,a@b.co,a@b-.co,A@B.CO,\
http://a,http://,http://a/é |, https://a.b ,ftp://a,mailto:a,::1,::ffff:1.2.3.4,::1/64,1.2.3.4,\
2027-01-31,2027-02-30,2027-01-31T09:30:00Z,2027-01-31T09:30Z,2027-01-31T09:30:00,\
2027-01-31T09:30:00+01:00,PT1.5S,P1D,09:30,YQ==,YQ,a.b.c,\
3f2b8c1e-7a4d-4e9b-8c55-0d1e2f3a4b5c,3f2b8c1e-7a4d-0e9b-0c55-0d1e2f3a4b5c`.split(',');
const NUMBERS = [0, 1, -1, 2, 3, 4, 0.5, 0.1 + 0.2, 19.99, 19.995, 2 ** 31, 2 ** 53];
const scalars = fc.constantFrom<unknown>(...TEXTS, ...NUMBERS, true, false, null);
const texts = fc.constantFrom<unknown>(...TEXTS);
const numbers = fc.constantFrom<unknown>(...NUMBERS);

const STRINGS = [
  () => z.string(),
  () => z.string().min(2).max(3),
  () => z.string().length(1),
  () => z.string().trim().min(1).max(2),
  () => z.string().min(1).trim(),
  () =>
    z
      .string()
      .toLowerCase()
      .regex(/^[a-z]+$/),
  () =>
    z
      .string()
      .regex(/^[a-z]+$/)
      .toUpperCase(),
  () => z.string().regex(/^.$/),
  () => z.string().regex(/^..$/),
  () => z.string().regex(/^.$/u),
  () => z.string().regex(/^\S+\S+$/),
  () => z.string().regex(/^[^@]+@[^@]+$/),
  () => z.string().regex(/^ab$/i),
  () => z.string().regex(/^a$/m),
  () => z.string().regex(/a.b/s),
  () => z.string().regex(new RegExp('^[\\w-.]\\_y')),
  () => z.string().startsWith('a').endsWith('b'),
  () => z.string().includes('b', { position: 2 }),
  () => z.string().lowercase(),
  () => z.email(),
  () => z.email().toLowerCase(),
  () => z.url(),
  () => z.httpUrl(),
  () => z.url().max(11),
  () => z.ipv4(),
  () => z.ipv6(),
  () => z.cidrv6(),
  () => z.uuid(),
  () => z.guid(),
  () => z.hostname(),
  () => z.emoji(),
  () => z.base64(),
  () => z.base64url(),
  () => z.jwt(),
  () => z.iso.date(),
  () => z.iso.time(),
  () => z.iso.duration(),
  () => z.iso.datetime(),
  () => z.iso.datetime({ offset: true }),
  () => z.iso.datetime({ local: true }),
  () => z.iso.datetime({ precision: -1 }),
  () => z.stringbool(),
  () => z.string().meta({ minLength: 3 }),
  () => z.templateLiteral(['a', z.string()]),
  () => z.enum(['a', 'ab']),
  () => z.string().transform((text) => text.length || undefined),
  () => z.string().pipe(z.string().min(2)),
  () => z.string().min(2).default(''),
  () => z.string().min(2).prefault(''),
  () => z.string().min(2).catch(''),
  () => z.string().regex(/^[^a-c]b?$/i),
  () => z.string().regex(/^É$/i),
  () => z.string().regex(/^\w+$/iu),
  () => z.string().regex(/a$|^b/m),
  () => z.string().regex(/b/y),
  () => z.string().regex(/b/g),
  () => z.string().toUpperCase().trim().length(2),
  () => z.string().normalize('NFD').max(1),
  () => z.string().slugify().min(2),
  () => z.string().trim().pipe(z.email()),
  () => z.string().pipe(z.coerce.number<string>().min(2)),
  () => z.url({ normalize: true }).max(9),
  () => z.stringbool({ truthy: ['A'], falsy: ['É'] }),
  () => z.string().trim(),
];
const NUMERIC = [
  () => z.number(),
  () => z.int(),
  () => z.int32().positive(),
  () => z.number().gt(0).gte(0).lt(3).lte(2),
  () => z.number().multipleOf(0.1),
  () => z.number().multipleOf(0.01),
  () => z.int().multipleOf(2).multipleOf(4),
  () =>
    z
      .number()
      .max(1)
      .overwrite((n) => n + 5),
];
const OTHERS = [
  () => z.boolean(),
  () => z.null(),
  () => z.unknown(),
  () => z.never(),
  () => z.literal(['a', 1, null]),
  () => z.coerce.number().min(1),
  () => z.coerce.string(),
  () => z.coerce.boolean(),
  () => z.coerce.date().max(new Date(2e12)),
  () => z.coerce.number().int(),
  () => z.coerce.string().min(2),
  () => z.coerce.date(),
  () => z.success(z.string()),
  () => z.date(),
  () => z.custom((value) => value === 1),
  () => z.json(),
];

const leaves = (makers: (() => z.ZodType)[], values: fc.Arbitrary<unknown>) =>
  makers.map((make): Sample => ({ schema: make(), text: String(make).slice(6), values }));

export const LEAVES = [
  ...leaves(STRINGS, texts),
  ...leaves(NUMERIC, numbers),
  ...leaves(OTHERS, scalars),
];
export const SCALARS = [...TEXTS, ...NUMBERS, true, false, null];

type Values = fc.Arbitrary<unknown>;
const same = (a: Values, b: Values) => fc.oneof(a, b, scalars);
const fields = (a: Values, b: Values) =>
  fc.record({ a, b, 1: a }, { requiredKeys: [], noNullPrototype: true });
const list = (a: Values, b: Values) => fc.oneof(fc.array(a, { maxLength: 3 }), fc.tuple(a, b));

const COMBINERS: [(a: z.ZodType, b: z.ZodType) => z.ZodType, (a: Values, b: Values) => Values][] = [
  [(a) => a.optional(), same],
  [(a) => a.nullable(), same],
  [(a) => a.optional().nonoptional(), same],
  [(a) => a.refine((value) => value !== 'a' && value !== undefined), same],
  [(a) => a.catch(7), same],
  [(a) => a.default(7), same],
  [(a) => a.default(7).optional(), same],
  [(a) => z.lazy(() => a).readonly(), same],
  [(a) => z.preprocess((value) => (value === null ? 'ab' : value), a), same],
  [(a, b) => a.pipe(b), same],
  [(a, b) => z.union([a, b]), same],
  [(a, b) => z.xor([a, b]), same],
  [(a, b) => z.intersection(a, b), same],
  [(a, b) => z.object({ a, b }), fields],
  [(a, b) => z.strictObject({ a, b: b.optional() }), fields],
  [(a) => z.looseObject({ a }), fields],
  [(a, b) => z.object({ a }).catchall(b), fields],
  [(a, b) => z.strictObject({ a }).and(z.strictObject({ b })), fields],
  [(a, b) => z.strictObject({ a }).and(z.object({ b })), fields],
  [(a, b) => z.object({ a }).and(z.union([z.object({ b }), z.looseObject({})])), fields],
  [(a, b) => z.object({ a }).and(z.object({ a: b, b })), fields],
  [(a, b) => z.object({ a }).and(z.record(z.string(), b)), fields],
  [(a, b) => z.object({ a }).pipe(z.strictObject({ a: b })), fields],
  [(a) => z.record(z.string().toUpperCase().max(1), a), fields],
  [(a) => z.record(z.string(), a), fields],
  [(a) => z.record(z.string().regex(/[ab]/), a), fields],
  [(a) => z.record(z.number(), a), fields],
  [(a) => z.record(z.enum(['a', 'b']), a), fields],
  [(a) => z.partialRecord(z.enum(['a', 'b']), a), fields],
  [(a) => z.looseRecord(z.string().regex(/a/), a), fields],
  [(a) => z.array(a).min(1).max(2), list],
  [(a, b) => z.tuple([a, b]), list],
  [(a, b) => z.tuple([a], b), list],
];

export const { sample: randomZod } = fc.letrec<{ sample: Sample }>((tie) => ({
  sample: fc.oneof({ maxDepth: 3 }, fc.constantFrom(...LEAVES), {
    weight: 2,
    arbitrary: fc
      .tuple(fc.constantFrom(...COMBINERS), tie('sample'), tie('sample'))
      .map(([[combine, mix], a, b]) => ({
        schema: combine(a.schema, b.schema),
        text: `(${String(combine)})(${a.text}, ${b.text})`,
        values: mix(a.values, b.values),
      })),
  }),
}));
