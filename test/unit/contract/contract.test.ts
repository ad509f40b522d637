import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { contract, isContract, loadSchema } from '../../../src/entries/index.ts';
import { createChecker } from '../../../src/schema/checker.ts';
import { folderWith } from '../../support/folder.ts';

const faults = (parsed) => parsed.findings?.map(({ code, path }) => `${code} ${path}`);

const V1 = z.object({ version: z.literal('v1'), customer_id: z.string() });
const V2 = z.object({
  version: z.literal('v2'),
  customerId: z.string().min(1),
  dryRun: z.boolean().default(false),
});
const upgrade = { v1: (old) => ({ version: 'v2' as const, customerId: old.customer_id }) };
const billing = (more = {}) =>
  contract('billing', { versions: { v1: V1, v2: V2 }, current: 'v2', upgrade, ...more }).message;
const upgraded = { ok: true, value: { version: 'v2', customerId: 'c', dryRun: false } };

describe('versions', () => {
  test('a receiver gets every version as the current one, and a sender is never upgraded', () => {
    const old = { version: 'v1', customer_id: 'c' };
    expect(billing().receive(old)).toEqual(upgraded);
    expect(billing().receive({ version: 'v2', customerId: 'c' })).toEqual(upgraded);
    expect(billing().send(old, { version: 'v1' })).toEqual({ ok: true, value: old });
    expect(faults(billing().send(old, { version: 'v2' }))).toEqual(['wrong-version /version']);
    expect(() => billing().sent('v3')).toThrow(
      'contract billing has no version v3. It has v1, v2.',
    );
  });

  const bodies = [
    { version: 'v1', customer_id: 'c' },
    { version: 'v2', customer_id: 'c' },
    { version: 'v3', customerId: 'c' },
    { version: null, customer_id: 'c' },
    { customer_id: 'c' },
    { customerId: 'c' },
    '{"version":"v2"}',
  ];
  test.each([
    ['none', {}],
    ['one that requires the field', { unversioned: 'v1' }],
    [
      'one without the field',
      { unversioned: 'v1', versions: { v1: V1.omit({ version: true }), v2: V2 } },
    ],
    [
      'a closed one',
      { unversioned: 'v1', versions: { v1: z.strictObject({ customer_id: z.string() }), v2: V2 } },
    ],
    [
      'none, and a defaulted field',
      { versions: { v1: V1, v2: V2.extend({ version: z.literal('v2').default('v2') }) } },
    ],
  ])('the accepted schema agrees with the contract where the unversioned one is %s', (_, more) => {
    const message = billing(more);
    const checker = createChecker(message.accepted());
    for (const body of bodies)
      expect(checker.check(body).length === 0, JSON.stringify(body)).toBe(message.receive(body).ok);
    expect(message.receive({ customer_id: 'c' }).ok).toBe('unversioned' in more);
    expect(faults({ findings: checker.check(bodies[2]) })).toEqual(['unknown-version /version']);
  });

  test('a fault is explained in the version that was meant', () => {
    expect(bodies.slice(1).map((body) => faults(billing().receive(body)))).toEqual([
      ['lookalike-field /customer_id'],
      ['unknown-version /version'],
      ['unknown-version /version'],
      ['missing-field /version'],
      ['missing-field /version'],
      ['json-as-string '],
    ]);
  });

  test('the field may have another name and hold numbers', () => {
    const { message } = contract('t', {
      versions: { old: z.object({ rev: z.literal(1) }), new: z.object({ rev: z.literal(2) }) },
      current: 'new',
      discriminator: 'rev',
      upgrade: { old: () => ({ rev: 2 as const }) },
    });
    expect(message.receive({ rev: 1 })).toEqual({ ok: true, value: { rev: 2 } });
    expect(faults(message.receive({ rev: 3 }))).toEqual(['unknown-version /rev']);
  });

  test('each version keeps its own references, draft and losses', () => {
    const old = (name, type) => ({
      $schema: 'http://json-schema.org/draft-07/schema#',
      $id: 'https://example.com/same',
      $ref: '#/definitions/top',
      definitions: {
        top: {
          type: 'object',
          properties: { version: { const: name }, x: { $ref: '#/definitions/x' } },
          required: ['version'],
        },
        x: { type },
      },
    });
    const v3 = z.object({ version: z.literal('v3'), x: z.null().refine(() => true) });
    const up = () => ({ version: 'v3' as const, x: null });
    const { message } = contract('t', {
      versions: { v1: old('v1', 'string'), v2: old('v2', 'number'), v3 },
      current: 'v3',
      upgrade: { v1: up, v2: up },
    });
    const checker = createChecker(message.accepted());
    const isValid = (version, x) => checker.check({ version, x }).length === 0;
    expect([isValid('v1', 'a'), isValid('v1', 1), isValid('v2', 1), isValid('v2', 'a')]).toEqual([
      true,
      false,
      true,
      false,
    ]);
    expect(message.accepted().losses).toMatchObject([
      { path: '/anyOf/0', kind: 'upgrade' },
      { path: '/anyOf/1', kind: 'upgrade' },
      { path: '/anyOf/2/properties/x' },
    ]);
  });

  test('an upgrade that throws or gives a faulty message is named', () => {
    const cause = new Error('secret');
    const throwing = billing({
      upgrade: {
        v1: () => {
          throw cause;
        },
      },
    });
    expect(throwing.receive(bodies[0])).toMatchObject({
      findings: [{ code: 'upgrade-failed' }],
      cause,
    });
    expect(billing().receive({ version: 'v1', customer_id: '' }).findings[0].message).toContain(
      '/customerId is empty',
    );
  });
});

test.each([
  [{ versions: { v1: V1, v2: V2 }, current: 'v2' }, 'needs upgrade.v1'],
  [{ versions: { v1: V1 }, current: 'v2' }, 'has no version v2'],
  [{ versions: { v1: V1 }, current: 'v1', upgrades: {} }, 'Did you mean upgrade?'],
  [{ versions: { v1: z.object({}) }, current: 'v1' }, 'has no field version'],
  [{ versions: { v1: V1, v2: V1 }, current: 'v2', upgrade }, 'cannot tell v1 from v2'],
  [{ request: V1 }, 'response: needs a Zod schema'],
  [{ amount: z.number() }, 'Wrap the fields in z.object()'],
  [{ type: 'object', properties: { amount: z.number() } }, '/properties/amount'],
  [{ type: 'strnig' }, 'Did you mean string?'],
  ['order.schema.json', 'loadSchema'],
])('a faulty definition is refused at once (%#)', (definition, reason) => {
  expect(() => contract('t', definition)).toThrow(reason);
});

describe('refinements', () => {
  const Booking = z
    .object({
      card: z.string(),
      seats: z.number(),
      currency: z.enum(['EUR', 'USD']),
      at: z.date().optional(),
    })
    .superRefine(({ card }, context) => {
      if (!card.startsWith('4')) return;
      context.addIssue({
        code: 'custom',
        path: ['card'],
        message: `${card} (ending ${card.slice(-4)}) takes no EUR`,
      });
    });
  const { message } = contract('t', Booking);
  const body = { card: '4111 2222 3333 9876', seats: 1, currency: 'EUR', at: new Date() };

  test('keep their words and lose the values of the message', () => {
    expect(message.receive(body).findings).toMatchObject([
      {
        code: 'refinement',
        path: '/card',
        message: 'breaks a rule of the contract: … (ending …) takes no EUR.',
      },
    ]);
    expect(message.receive(body, { values: true }).findings[0].message).toContain('9876');
  });

  test('add nothing to what the diagnosis explains', () => {
    expect(
      faults(message.receive({ Card: 'x', seats: '1', currency: 'eur', at: new Date() })),
    ).toEqual(['lookalike-field /Card', 'number-as-string /seats', 'enum-near-miss /currency']);
  });

  test.each([async (text) => text === 'ok', (text) => Promise.resolve(text === 'ok')])(
    'may be asynchronous',
    async (check) => {
      const later = contract('t', z.string().refine(check)).message;
      expect(await later.receive('ok')).toEqual({ ok: true, value: 'ok' });
      expect(faults(await later.receive('no'))).toEqual(['refinement ']);
    },
  );

  test('that throw become a finding with a cause', () => {
    const parsed = contract(
      't',
      z.string().transform((text) => JSON.parse(text)),
    ).message.receive('{secret');
    expect(parsed).toMatchObject({
      findings: [{ code: 'validator-threw' }],
      cause: expect.any(SyntaxError),
    });
  });
});

test('what z.toJSONSchema() gives is a plain JSON Schema', () => {
  const schema = z.toJSONSchema(z.object({ a: z.string() }));
  expect(contract('t', schema).message.accepted()).toEqual({ schema });
});

test('a schema gives the same answers once it is compiled', () => {
  const message = billing();
  for (let i = 0; i < 100; i++) {
    expect(message.receive({ version: 'v2', customerId: 'c', other: i })).toEqual(upgraded);
    expect(faults(message.receive({ version: 'v2', customerId: i }))).toEqual([
      'wrong-type /customerId',
    ]);
  }
});

test('a contract can allow a look-alike', () => {
  const schema = z.object({ dryRun: z.boolean().optional() });
  expect(contract('t', schema).message.receive({ dry_run: 1 }).ok).toBe(false);
  expect(contract('t', schema, { allow: ['dry_run'] }).message.receive({ dry_run: 1 }).ok).toBe(
    true,
  );
});

test('the hash follows the meaning, not the order of keys', () => {
  const hash = (type, shape) => contract(type, z.object(shape)).hash;
  const [a, b] = [z.string(), z.number()];
  expect(hash('t', { a, b })).toMatch(/^[\da-f]{64}$/);
  expect(hash('t', { a, b })).toBe(hash('t', { b, a }));
  expect(
    new Set([
      hash('t', { a, b }),
      hash('u', { a, b }),
      hash('t', { a, b: b.optional() }),
      hash('t', { a, b: b.refine(Boolean) }),
    ]).size,
  ).toBe(4);
});

test('a call takes a versioned contract as its request', () => {
  const request = contract('billing', { versions: { v1: V1, v2: V2 }, current: 'v2', upgrade });
  const call = contract('quote', { request, response: z.number() });
  expect(isContract({ ...call })).toBe(true);
  expect([call.message.type, call.response.type]).toEqual(['quote', 'quote.result']);
  expect(call.message.receive({ version: 'v1', customer_id: 'c' })).toEqual(upgraded);
});

test('a schema file may be YAML, and brings its losses and allowed keys', async () => {
  const notes =
    'x-agent-pact:\r\n  allow: [dry_run]\r\n  losses: [{ path: "", kind: refinement, direction: accepts-less }]';
  const folder = folderWith({
    'a.yaml': `\ufefftype: object\r\nproperties: { dryRun: { type: boolean } }\r\n${notes}`,
    'b.json': { required: 'x' },
  });
  const { message } = contract('t', await loadSchema(join(folder, 'a.yaml')));
  expect(faults(message.receive({ dryRun: 'true' }))).toEqual(['boolean-as-string /dryRun']);
  expect(message.receive({ dry_run: true }).ok).toBe(true);
  expect(message.accepted().losses).toHaveLength(1);
  await expect(loadSchema(join(folder, 'b.json'))).rejects.toThrow(/b\.json: .*\/required/);
});

test('a Standard Schema that hides its key is still used as one', () => {
  const { '~standard': standard } = z.number();
  const hidden = Object.defineProperty({}, '~standard', { value: { ...standard, vendor: 'own' } });
  expect(contract('count', hidden).message.receive('one').ok).toBe(false);
});

test('a call cannot be one half of another, and allow is a list', () => {
  const call = contract('inner', { request: V1, response: V2 });
  expect(() => contract('outer', { request: call, response: V2 })).toThrow('is the call inner');
  expect(() => contract('order', V2, { allow: 'dry_run' })).toThrow('must be a list');
});

test('a contract keeps the JSON Schema as it was given', () => {
  const schema = { type: 'object', required: ['id'] };
  const made = contract('order', schema);
  schema.required.push('note');
  expect(made.message.accepted().schema).toEqual({ type: 'object', required: ['id'] });
});

const Tagged = z.object({ version: z.literal('v1') });

test.each([
  [z.union([Tagged, z.string()]), undefined, 'a'],
  [z.union([Tagged, z.record(z.string(), z.number())]), undefined, {}],
  [{ properties: { version: { const: 'v1' } }, required: ['version'] }, undefined, 'a'],
  [true, 'v1', { version: 'v2' }],
])(
  'the schema of a version allows no message that is not read as it (%#)',
  (v1, unversioned, body) => {
    const { message } = contract('t', {
      versions: { v1, v2: z.object({ version: z.literal('v2'), id: z.string() }) },
      current: 'v2',
      unversioned,
      upgrade: { v1: () => ({ version: 'v2', id: 'a' }) },
    });
    const exported = contract('t', message.accepted().schema).message;
    expect([message.receive(body).ok, exported.receive(body).ok]).toEqual([false, false]);
    expect(exported.receive({ version: 'v1' }).ok).toBe(true);
  },
);
