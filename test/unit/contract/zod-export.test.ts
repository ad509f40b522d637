import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import * as mini from 'zod/mini';
import { contract } from '../../../src/contracts/contract.ts';
import { reachableNodes } from '../../../src/schema/nodes.ts';
import { resolveSchema } from '../../../src/schema/resolve.ts';
import { accepts } from '../../../src/schema/validate.ts';
import { LEAVES, randomZod, type Sample, SCALARS } from './random-zod.ts';

const RUNS = Number(process.env.PROPERTY_RUNS ?? 150);

/** Also a schema that contains itself, which has no definition where it needs one. */
const USER_CODE = /refine|transform|preprocess|overwrite|custom|z\.json|^(root|inner)$/;

function safeParse(schema: z.ZodType, value: unknown) {
  try {
    return schema.safeParse(value);
  } catch {
    // An intersection whose sides give different outputs throws, which is a rejection too.
    return undefined;
  }
}

function assertFaithful({ schema, text }: Pick<Sample, 'schema' | 'text'>, values: unknown[]) {
  const { message } = contract('t', schema);
  const [accepted, sent] = [message.accepted(), message.sent()];
  const [input, output] = [resolveSchema(accepted.schema), resolveSchema(sent.schema)];
  const pointers = [...reachableNodes(input)].map(({ pointer }) => pointer);
  for (const { path } of accepted.losses ?? []) expect(pointers, text).toContain(path);
  if (!USER_CODE.test(text)) expect(accepted.losses, `undecided: ${text}`).toBeUndefined();
  for (const value of values) {
    const parsed = safeParse(schema, value);
    const about = `${text} given ${JSON.stringify(value)}`;
    if (!parsed?.success && !accepted.losses) {
      expect(accepts(input, value), `false proof: ${about}`).toBe(false);
    }
    if (parsed?.success) {
      expect(accepts(input, value), `false alarm: ${about}`).toBe(true);
      const wire = JSON.stringify(parsed.data);
      if (wire) expect(accepts(output, JSON.parse(wire)), `sends ${wire}: ${about}`).toBe(true);
    } else if (parsed) {
      expect(message.receive(value), about).toMatchObject({
        findings: expect.arrayContaining([expect.anything()]),
      });
    }
  }
}

describe("the export allows all that Zod does, and nothing more unless its user's code decides", () => {
  test('for each kind of scalar', () => {
    for (const leaf of LEAVES) assertFaithful(leaf, SCALARS);
  });

  test('for random schemas', () => {
    const property = fc.property(randomZod, (sample) =>
      assertFaithful(sample, fc.sample(sample.values, { numRuns: 30, seed: 1 })),
    );
    fc.assert(property, { numRuns: RUNS, seed: 7, endOnFailure: true });
  });

  test('where Zod fills in or forgives what is missing', () => {
    const cases: [z.ZodType, unknown][] = [
      [z.tuple([z.coerce.boolean()], z.string()), []],
      [z.record(z.enum(['a', 'b']), z.unknown()), { a: 1 }],
      [z.tuple([z.string().pipe(z.string().optional())], z.string()), []],
      [z.object({ a: z.number().default(7) }).and(z.record(z.string(), z.string())), {}],
      [z.object({ a: z.lazy(() => z.string().transform((text) => text || undefined)) }), { a: '' }],
      [z.object({ b: z.number() }).and(z.record(z.number(), z.string())), { b: 1 }],
    ];
    for (const [schema, value] of cases) {
      expect(schema.safeParse(value).success).toBe(true);
      assertFaithful({ schema, text: `${JSON.stringify(value)}, or a transform` }, [value]);
    }
  });

  test('where a tag is left out or claimed twice, or a name is not what it seems', () => {
    const kinds = (...tags: z.ZodType[]) =>
      z.discriminatedUnion('kind', tags.map((kind) => z.object({ kind })) as never);
    const [a, b] = [z.literal('a'), z.literal('b')];
    const values = [{}, { kind: 'a' }, { kind: 'b' }, 'a', 'b'];
    for (const [index, schema] of [
      kinds(a.default('a'), b.default('b')),
      kinds(a.default('a'), b),
      kinds(a, z.enum(['a', 'b'])),
      z.object({ constructor: z.string().optional() }),
      z.stringFormat('uuid', /a/),
    ].entries()) {
      assertFaithful({ schema, text: `case ${index}` }, values);
    }
    const defaulted = contract('t', kinds(a.default('a'), b.default('b')));
    expect(defaulted.message.accepted().losses).toBeUndefined();
  });

  test('for recursive schemas', () => {
    const Node = z.object({
      name: z.string().refine((name) => name !== 'x'),
      get children() {
        return z.array(Node).optional();
      },
    });
    const tree = (name: unknown) => ({
      name: 'a',
      children: [{ name: 'b', children: [{ name }] }],
    });
    assertFaithful({ schema: Node, text: 'root' }, [tree('c'), tree(1)]);
    assertFaithful({ schema: z.object({ top: Node }), text: 'inner' }, [
      { top: tree('c') },
      { top: tree(1) },
    ]);
    expect(contract('t', z.object({ top: Node })).message.accepted().losses).toEqual([
      { path: '/$defs/schema/properties/name', kind: 'refinement', direction: 'accepts-less' },
    ]);
  });
});

test("an ordinary schema is exported as Zod's own export has it, with no loss", () => {
  const Order = z.object({
    id: z.uuid().describe('The order.'),
    count: z.int().min(1).default(1),
    note: z.string().max(80).nullable().optional(),
    state: z.enum(['new', 'paid']),
    lines: z.array(z.strictObject({ at: z.iso.datetime(), tag: z.string().nullable() })).min(1),
  });
  const { message } = contract('order', Order);
  expect(message.accepted()).toEqual({ schema: z.toJSONSchema(Order, { io: 'input' }) });
  expect(message.sent().schema).toMatchObject({
    required: ['id', 'count', 'state', 'lines'],
    additionalProperties: false,
  });
});

test.each([
  ['refinement', 'accepts-less', z.string().refine(() => true)],
  ['transform', 'accepts-less', z.string().transform(Number)],
  ['pipe', 'accepts-less', z.codec(z.string(), z.number(), { decode: Number, encode: String })],
  ['catch', 'accepts-more', z.number().catch(() => 0)],
  ['refinement', 'accepts-less', z.string().overwrite(decodeURI)],
  ['preprocess', 'accepts-more', z.preprocess((value) => value, z.string())],
])('the loss %s is kept at its place', (kind, direction, field) => {
  const { losses } = contract('t', z.object({ 'a/b': field })).message.accepted();
  expect(losses).toEqual([{ path: '/properties/a~1b', kind, direction }]);
});

test('a default that changes from run to run stays out of the schema and the hash', () => {
  const make = () =>
    contract(
      't',
      z.object({
        id: z.string().default(() => crypto.randomUUID()),
        at: z.number().default(Date.now),
      }),
    );
  expect(JSON.stringify(make().message.accepted())).not.toContain('default');
  expect(make().hash).toBe(make().hash);
});

test('zod/mini gives the same contract', () => {
  const small = contract(
    't',
    mini.object({ a: mini.optional(mini.string().check(mini.minLength(1))) }),
  );
  expect(small.hash).toBe(contract('t', z.object({ a: z.string().min(1).optional() })).hash);
  expect(small.message.receive({ a: '' })).toMatchObject({
    findings: [{ code: 'too-short', path: '/a' }],
  });
});

test('a sender may not leave a required field of any type undefined, since JSON would drop it', () => {
  const { message } = contract('t', z.object({ result: z.unknown(), at: z.date().optional() }));
  expect(message.send({ result: { unset: undefined }, at: new Date() })).toMatchObject({
    ok: true,
  });
  expect(message.send({ result: undefined })).toMatchObject({
    findings: [{ code: 'missing-field', path: '/result' }],
  });
});

test('parts that are shared level after level are neither exported nor compiled at each use', () => {
  let Part = z.object({ name: z.string() });
  for (let level = 0; level < 30; level++)
    Part = z.object({ a: Part.optional(), b: Part.optional() });
  const { message } = contract('t', Part);
  const deep = (name) => Array.from({ length: 30 }).reduce((b) => ({ b }), { name });
  expect(accepts(resolveSchema(message.accepted().schema), deep(1))).toBe(false);
  for (let parses = 0; parses < 100; parses++) {
    expect(message.receive(deep('a'))).toEqual({ ok: true, value: deep('a') });
  }
});
