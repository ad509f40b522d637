import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/contracts/contract.ts';
import { prove } from '../../../src/checks/prove/prove.ts';
import type { Proof } from '../../../src/schema/prove/types.ts';

const sent = (schema: z.ZodType) => z.toJSONSchema(schema);
const open = (schema: z.ZodType) => z.toJSONSchema(schema, { io: 'input' });
const listed = ({ findings }: Proof) => findings.map(({ code, path }) => `${code} ${path}`).sort();
const refined = (path: string) => ({
  'x-agent-pact': { losses: [{ path, kind: 'refinement', direction: 'accepts-less' }] },
});

test('every independent break is listed, also in branches, items and optional fields', () => {
  const part = (size: z.ZodType, url: z.ZodType) =>
    z.discriminatedUnion('kind', [
      z.object({ kind: z.literal('text'), size }),
      z.object({ kind: z.literal('file'), url }),
    ]);
  const sender = z.object({
    amount: z.number(),
    note: z.string().optional(),
    parts: z.array(part(z.string(), z.string().optional())),
  });
  const receiver = z.object({
    amount: z.number().min(0),
    note: z.string().max(9).optional(),
    parts: z.array(part(z.number(), z.string())),
  });
  expect(listed(prove(sender, receiver))).toEqual([
    'missing-field /parts/0/url',
    'out-of-range /amount',
    'too-long /note',
    'wrong-type /parts/0/size',
  ]);
});

const fieldsOf = (amount: number, prefix: string, field: z.ZodType) =>
  Object.fromEntries(Array.from({ length: amount }, (_, index) => [prefix + index, field]));

test('each optional field that a closed receiver refuses is listed', () => {
  const sender = z.object(fieldsOf(3, 'f', z.string().optional()));
  expect(listed(prove(sender, z.strictObject({ f0: z.string().optional() })))).toEqual([
    'extra-field /f1',
    'extra-field /f2',
  ]);
});

test('hundreds of breaks are all listed, and the witness shows just one', () => {
  const [sender, receiver] = [z.string(), z.string().max(3)].map((field) =>
    z.object(fieldsOf(600, 'f', field.optional())),
  );
  const { witness, findings } = prove(sender!, receiver!);
  expect(witness).toEqual({ f0: 'text' });
  expect(findings.map(({ code }) => code)).toEqual(Array(600).fill('too-long'));
});

test('hundreds of look-alike fields are all listed', () => {
  const [sender, receiver] = ['f_', 'f'].map((prefix) =>
    z.object(fieldsOf(600, prefix, z.string().optional())),
  );
  const { verdict, findings } = prove(sender!, receiver!);
  expect([verdict, findings.length]).toEqual(['compatible', 600]);
});

test('the breaks in a union of hundreds of branches are found, in whatever order they stand', () => {
  const branches = (sizeOf: (kind: number) => z.ZodType) =>
    Array.from({ length: 300 }, (_, kind) =>
      z.object({ kind: z.literal(kind), size: sizeOf(kind) }),
    );
  const sender = z.union([...branches(() => z.int()), z.object({ kind: z.literal('new') })]);
  const accepted = branches((kind) => (kind === 170 ? z.int().min(1) : z.number())).reverse();
  expect(listed(prove(sender, z.union(accepted)))).toEqual([
    'not-in-enum /kind',
    'out-of-range /size',
  ]);
  expect(prove(z.union(branches(() => z.int().min(1))), z.union(accepted)).ok).toBe(true);
});

test('a witness is small and readable', () => {
  const sender = z.object({ to: z.email(), tries: z.int().min(0), note: z.string().optional() });
  const { witness } = prove(sender, sender.extend({ tries: z.int().min(0).max(10) }));
  expect(witness).toEqual({ to: 'name@example.com', tries: 11 });
});

test('a witness may be null', () => {
  expect(prove({ type: ['string', 'null'] }, { type: 'string' })).toMatchObject({
    verdict: 'breaking',
    witness: null,
  });
});

describe('a look-alike field', () => {
  const receiver = z.object({ steps: z.array(z.object({ dryRun: z.boolean().optional() })) });
  const sender = (fields: z.ZodRawShape) => z.object({ steps: z.array(z.object(fields)) });

  test('is compatible, but not ok', () => {
    const proof = prove(sender({ dry_run: z.boolean().optional() }), receiver);
    expect(proof).toMatchObject({ ok: false, verdict: 'compatible' });
    expect(listed(proof)).toEqual(['lookalike-field /steps/0/dry_run']);
  });

  test('is none when the sender has the real field too, or the contract allows it', () => {
    expect(
      prove(sender({ dry_run: z.boolean(), dryRun: z.boolean().optional() }), receiver).ok,
    ).toBe(true);
    expect(
      prove(sender({ dry_run: z.boolean() }), contract('plan', receiver, { allow: ['dry_run'] }))
        .ok,
    ).toBe(true);
  });
});

describe('an open sender', () => {
  const sender = open(z.object({ id: z.string() }));
  const receiver = open(z.object({ id: z.string(), note: z.string().optional() }));

  test('breaks through an undeclared field, and the fix is named', () => {
    const { verdict, findings } = prove(sender, receiver);
    expect(verdict).toBe('breaking');
    expect(findings).toMatchObject([
      { code: 'undeclared-field', path: '/note', fix: expect.stringContaining('--declared-only') },
    ]);
    expect(prove(sender, receiver, { declaredOnly: true }).ok).toBe(true);
  });

  test('still sends what any member of an allOf declares', () => {
    const nested = (key: string) => ({
      properties: { inner: { properties: { [key]: { type: 'string' } } } },
    });
    const proof = prove(
      { allOf: [nested('a'), nested('b')] },
      { properties: { inner: { maxProperties: 1 } } },
      { declaredOnly: true },
    );
    expect(proof.witness).toEqual({ inner: { a: 'text', b: 'text' } });
  });

  test('keeps its records and free-form objects', () => {
    for (const free of [
      { type: 'object' },
      { type: 'object', additionalProperties: { type: 'number' } },
    ]) {
      expect(
        prove(free, { properties: { a: { type: 'string' } } }, { declaredOnly: true }).verdict,
      ).toBe('breaking');
    }
  });
});

describe('what an export lost', () => {
  const receiver = z.object({
    id: z.string(),
    code: z
      .string()
      .refine((code) => code.length === 3)
      .optional(),
  });

  test("leaves a receiver's place unproved, if the sender can reach it", () => {
    const proof = prove(z.object({ id: z.string(), code: z.string() }), receiver);
    expect(proof).toMatchObject({ ok: false, verdict: 'unknown' });
    expect(listed(proof)).toEqual(['unproved-place /code']);
    expect(prove(z.object({ id: z.string() }), receiver).ok).toBe(true);
  });

  test('hides no break elsewhere', () => {
    expect(listed(prove(z.object({ id: z.number(), code: z.string() }), receiver))).toEqual([
      'unproved-place /code',
      'wrong-type /id',
    ]);
  });

  test('counts for a function, not for a regex flag, and in a published schema', () => {
    expect(prove(z.literal('a'), z.string().regex(/^a$/i)).verdict).toBe('compatible');
    expect(prove(z.literal('a'), z.preprocess(String, z.string())).verdict).toBe('unknown');
    expect(prove({ type: 'string' }, { type: 'string', ...refined('') }).verdict).toBe('unknown');
  });

  test("makes no witness of a message that the sender's own schema refuses", () => {
    const positive = z.number().refine((amount) => amount > 0);
    expect(listed(prove(positive, z.number().min(0)))).toEqual(['unconfirmed-break ']);
    expect(prove(positive, z.number().max(5))).toMatchObject({ verdict: 'breaking', witness: 6 });
  });

  test("lets a witness borrow from an example to pass the sender's refinements", () => {
    const sender = z.object({
      id: z.string().refine((id) => id.startsWith('inv_')),
      lines: z.array(z.object({ amount: z.int() })),
    });
    const strict = z.object({ lines: z.array(z.object({ amount: z.int().min(0) })) });
    expect(prove(sender, strict).verdict).toBe('unknown');
    const examples = [{ id: 'inv_1', lines: [{ amount: 5 }] }];
    expect(prove(sender, strict, { examples }).witness).toEqual({
      id: 'inv_1',
      lines: [{ amount: -1 }],
    });
  });

  test.each([
    ['changes a value', z.number().transform((euros) => euros * 100), 1250],
    ['changes a type', z.string().transform((tags) => tags.split(',')), ['a']],
    [
      'is checked after',
      z
        .number()
        .transform((euros) => euros * 100)
        .pipe(z.number()),
      1250,
    ],
    ['throws', z.string().transform((text) => JSON.parse(text)), {}],
  ])("in a sender's transform that %s hides no break beside it", (_, value, made) => {
    const id = z.string().refine((text) => text.startsWith('inv_'));
    const sender = z.object({ id, value, note: z.string().optional() });
    const needsNote = z.object({ note: z.string() });
    const examples = [{ id: 'inv_1', value: made, note: 'n' }];
    expect(listed(prove(sender, needsNote, { examples }))).toEqual(['missing-field /note']);
    const { schema, losses } = contract('t', sender).message.sent();
    const published = { ...schema, 'x-agent-pact': { losses } };
    expect(listed(prove(published, needsNote))).toEqual(['missing-field /note']);
  });

  test("in a sender's transform makes no break of its own place", () => {
    const sender = z.object({ cents: z.number().transform((euros) => euros * 100) });
    expect(prove(sender, z.object({ cents: z.number() })).verdict).toBe('unknown');
    const noted = sender.extend({ note: z.string().optional() }).refine(({ note }) => !!note);
    expect(prove(noted, z.object({ note: z.string() })).verdict).toBe('unknown');
  });

  test('in a published sender schema casts doubt only on its own place', () => {
    const sender = {
      ...sent(z.object({ a: z.number(), b: z.number() })),
      ...refined('/properties/a'),
    };
    expect(prove(sender, z.object({ a: z.number().min(0) })).verdict).toBe('unknown');
    expect(prove(sender, z.object({ b: z.number().min(0) })).verdict).toBe('breaking');
    expect(prove(sender, z.object({ a: z.string() })).verdict).toBe('breaking');
  });
});

test('a malformed schema is refused, with its side', () => {
  expect(() => prove({}, { type: 'strnig' })).toThrow(/the receiver.*\/type/);
});

test('a break through an undeclared field stays an error beside another break', () => {
  const proof = prove(
    open(z.object({ id: z.string() })),
    z.object({ id: z.number(), note: z.string().optional() }),
  );
  expect(proof.findings).toMatchObject([
    { code: 'wrong-type', path: '/id', severity: 'error' },
    { code: 'undeclared-field', path: '/note', severity: 'error' },
  ]);
});

test.each([
  [{ id: z.number() }, 'Wrap the fields in z.object()'],
  [Promise.resolve({ type: 'number' }), 'Await it first'],
  [new Map(), 'needs a Zod schema'],
  [{ versions: { v1: z.number() }, current: 'v1' }, 'Give it to contract()'],
  [{ name: 'search', inputSchema: { type: 'object' } }, 'Give the schema itself'],
  [{ name: 'answer', schema: { type: 'object' } }, 'Give the schema itself'],
])('refuses a receiver that would pass for a schema that takes anything %#', (receiver, fix) => {
  expect(() => prove({ type: 'string' }, receiver)).toThrow(fix);
});

test('refuses a misspelt option', () => {
  expect(() => prove(true, true, { declaredonly: true })).toThrow('Did you mean declaredOnly?');
});
