import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/contracts/contract.ts';
import { formatVerifyReport, verifySender, withMetadata } from '../../../src/entries/testing.ts';
import { callOf, messageOf, objectWith, pactOf, shopProject } from '../../support/pacts.ts';

const Invoice = z.strictObject({
  customerId: z.string().min(1).max(8),
  amount: z.number().positive(),
  note: z.string().optional(),
  due: z.iso.datetime().nullable(),
  pay: z.discriminatedUnion('by', [
    z.object({ by: z.literal('card'), last4: z.string() }),
    z.object({ by: z.literal('bank'), iban: z.string() }),
  ]),
});
const valid = {
  customerId: 'c1',
  amount: 5,
  note: 'n',
  due: '2027-01-01T00:00:00Z',
  pay: { by: 'card', last4: '1' },
};
const accepted = (schema) => z.toJSONSchema(schema, { io: 'input' });
const invoice = messageOf('invoice', accepted(Invoice));

async function verify(send, { interactions = [invoice], files = {}, ...options } = {}) {
  const { folders } = shopProject(interactions, files);
  const report = await verifySender('shop', { ...folders, sends: { invoice: send }, ...options });
  const [first] = report.interactions;
  return {
    report,
    first,
    folders,
    found: first?.findings.map(({ code, path }) => `${code} ${path}`.trim()),
  };
}

describe('a sample', () => {
  test.each([
    [{ amount: -5 }, 'out-of-range /amount'],
    [{ extra: 1 }, 'extra-field /extra'],
    [{ customerId: '' }, 'too-short /customerId'],
    [{ customerId: 'far too long' }, 'too-long /customerId'],
    [{ note: 7 }, 'wrong-type /note'],
    [{ amount: '1250.00' }, 'number-as-string /amount'],
    [{ customerId: undefined, customer_id: 'c1' }, 'lookalike-field /customer_id'],
    [{ amount: Number.NaN }, 'wrong-type /amount'],
    [{ amount: 5n }, 'not-json'],
  ])('with %o fails as %s', async (change, finding) => {
    const { report, found } = await verify(() => ({ ...valid, ...change }));
    expect([report.outcome, found]).toEqual(['broken', [finding]]);
  });

  test.each([
    { pay: { by: 'bank', iban: 'x' } },
    { note: undefined },
    { due: null },
    { due: new Date(0) },
    { extra: undefined },
  ])('with %o passes, as it is on the wire', async (change) => {
    expect((await verify(() => ({ ...valid, ...change }))).report.ok).toBe(true);
  });

  test('that was never returned is named as such', async () => {
    expect((await verify(() => {})).found).toEqual(['no-message']);
  });

  test('must carry the metadata that the pact expects', async () => {
    const interactions = [{ ...invoice, metadata: { topic: 'bills' } }];
    expect((await verify(() => valid, { interactions })).found).toEqual(['wrong-metadata /topic']);
    const sent = await verify(() => withMetadata(valid, { topic: 'bills' }), { interactions });
    expect(sent.report.ok).toBe(true);
  });
});

test("a sender's exception is shown as itself", async () => {
  const { report, first } = await verify(({ sample }) => {
    if (sample === 0) throw new TypeError('model quota exceeded');
    return valid;
  });
  expect(first).toMatchObject({ failed: 1, findings: [{ code: 'sender-error' }] });
  expect(formatVerifyReport(report)).toMatch(
    /TypeError: model quota exceeded[^]*verdicts\.test\.ts/,
  );
});

describe('checking nothing is no pass', () => {
  test('a pact with no interactions, even beside one that holds', async () => {
    const { report } = await verify(() => valid, {
      files: { 'pacts/a.json': pactOf('a', 'shop', []) },
    });
    expect(report).toMatchObject({ outcome: 'undecided', findings: [{ code: 'no-interactions' }] });
  });

  test('no pact for the sender', async () => {
    const report = await verifySender('Shop', shopProject([invoice]).folders);
    expect(report).toMatchObject({ ok: false, findings: [{ code: 'no-pacts' }] });
    expect(report.findings[0].fix).toContain('Did you mean shop?');
  });

  test('no producer, even with a proof', async () => {
    const { first, found } = await verify({ contract: contract('invoice', Invoice) });
    expect(first).toMatchObject({ outcome: 'undecided', proof: { verdict: 'compatible' } });
    expect(found).toEqual(['no-producer']);
  });

  test('a type that only the prototype of sends has', async () => {
    const { found } = await verify(() => valid, { interactions: [messageOf('constructor', true)] });
    expect(found).toEqual(['no-producer']);
  });
});

describe('with a contract', () => {
  const Loose = Invoice.extend({ amount: z.number() });
  const loose = { contract: contract('invoice', Loose), produce: () => valid, samples: 50 };

  test('a breaking proof fails fifty passing samples, and the schema is published', async () => {
    const { report, first, folders } = await verify(loose);
    expect(first).toMatchObject({
      ok: false,
      samples: 50,
      failed: 0,
      proof: { verdict: 'breaking' },
    });
    expect(first.findings).toMatchObject([{ path: '/amount', evidence: 'proved' }]);
    expect(Loose.safeParse(first.proof.witness).success).toBe(true);
    expect(Invoice.safeParse(first.proof.witness).success).toBe(false);
    expect(formatVerifyReport(report)).toContain(
      `shop may send ${JSON.stringify(first.proof.witness)}`,
    );
    const file = readFileSync(join(folders.schemas, 'shop/sends/invoice.schema.json'), 'utf8');
    expect(JSON.parse(file).properties.amount).toEqual({ type: 'number' });
  });

  test('a refinement on another field does not hide a break', async () => {
    const customerId = Loose.shape.customerId.refine((id) => id === 'c1');
    const { first } = await verify({
      ...loose,
      contract: contract('invoice', Loose.extend({ customerId })),
    });
    expect(first.proof).toMatchObject({ verdict: 'breaking', witness: { customerId: 'c1' } });
  });

  test('a witness that its own refinement rules out leaves the verdict to the samples', async () => {
    const refined = Invoice.extend({ amount: z.number().refine((amount) => amount > 0) });
    const { first } = await verify({ ...loose, contract: contract('invoice', refined) });
    expect(first).toMatchObject({ ok: true, proof: { verdict: 'unknown' } });
  });

  test("a sample that the receiver takes must still meet the sender's own schema", async () => {
    const own = (amount) => ({
      contract: contract('invoice', Invoice.extend({ amount })),
      produce: () => valid,
    });
    expect((await verify(own(z.number().min(10)))).found).toEqual(['out-of-range /amount']);
    const refined = await verify(
      own(
        z
          .number()
          .positive()
          .refine((amount) => amount !== 5),
      ),
    );
    expect(refined.first).toMatchObject({ failed: 1, findings: [{ path: '/amount' }] });
  });

  test('what comes out of a transform is not held against what goes in', async () => {
    const amount = z.string().transform(Number).pipe(z.number().positive());
    const send = {
      contract: contract('invoice', Invoice.extend({ amount })),
      produce: () => valid,
    };
    expect((await verify(send)).first).toMatchObject({ ok: true, failed: 0 });
  });

  test('each receiver can be sent a version of its own', async () => {
    const [v1, v2] = ['v1', 'v2'].map((name) => z.object({ version: z.literal(name) }));
    const both = contract('invoice', {
      versions: { v1, v2 },
      current: 'v2',
      upgrade: { v1: () => ({ version: 'v2' as const }) },
    });
    const { report } = await verify(
      [
        { contract: both, produce: () => ({ version: 'v2' }) },
        { contract: both, version: 'v1', to: 'old', produce: () => ({ version: 'v1' }) },
      ],
      {
        interactions: [messageOf('invoice', accepted(v2))],
        files: { 'pacts/old.json': pactOf('old', 'shop', [messageOf('invoice', accepted(v1))]) },
      },
    );
    expect(report.interactions.map(({ ok, proof }) => ok && proof.verdict)).toEqual([
      'compatible',
      'compatible',
    ]);
  });

  test('a waiver of the configuration accepts a finding until it expires', async () => {
    const waiver = {
      from: 'shop',
      to: 'billing',
      type: 'invoice',
      code: 'out-of-range',
      path: '/amount',
      reason: 'refunds',
    };
    const until = (expires: string) => {
      const { cwd } = shopProject([], { 'c.yaml': { waivers: [{ ...waiver, expires }] } });
      return verify(
        { ...loose, produce: () => ({ ...valid, amount: -1 }) },
        { config: join(cwd, 'c.yaml') },
      );
    };
    const { first } = await until('2999-01-01');
    expect(first).toMatchObject({ ok: true, failed: 0, waived: 50 });
    expect(first.findings).toMatchObject([{ severity: 'warning', waived: { reason: 'refunds' } }]);
    expect((await until('2020-01-01')).first).toMatchObject({ ok: false, failed: 50 });
  });
});

describe('a call', () => {
  const example = { items: 2 };
  const interactions = [
    callOf('invoice', {
      request: objectWith({ items: { type: 'integer', minimum: 0, maximum: 9 } }),
      response: objectWith({ total: { type: 'number' } }),
      example,
    }),
  ];
  const callee = (items, total = z.number()) => ({
    contract: contract('invoice', { request: z.object({ items }), response: z.object({ total }) }),
    produce: ({ request }) => ({ total: request.items * 10 }),
  });

  test('is proved and tested in both directions', async () => {
    const { first } = await verify(callee(z.int()), { interactions });
    expect(first).toMatchObject({ ok: true, samples: 1 });
    expect(first.proof.directions.map(({ route }) => route.type)).toEqual([
      'invoice',
      'invoice.result',
    ]);
  });

  test('breaks when the callee accepts less than the caller may send', async () => {
    const { first } = await verify(callee(z.int().min(1)), { interactions });
    expect(first).toMatchObject({ ok: false, failed: 0, proof: { witness: { items: 0 } } });
    expect(first.findings).toMatchObject([
      { path: '/items', route: { from: 'billing', to: 'shop' } },
    ]);
  });

  test('breaks when the reply may be what the caller cannot read', async () => {
    const { first } = await verify(callee(z.int(), z.number().nullable()), { interactions });
    expect(first.findings).toMatchObject([{ path: '/total', route: { type: 'invoice.result' } }]);
  });

  test("breaks when the callee's refinement refuses the caller's example", async () => {
    const { first } = await verify(callee(z.int().refine((items) => items !== 2)), {
      interactions,
    });
    expect(first.findings).toContainEqual(
      expect.objectContaining({ path: '/items', evidence: 'tested', severity: 'error' }),
    );
  });
});

test('an open sender schema breaks a strict receiver, unless only declared fields are assumed', async () => {
  const Id = objectWith({ id: { type: 'string' } });
  const setting = {
    interactions: [messageOf('invoice', { ...Id, additionalProperties: false })],
    files: { 'schemas/shop/sends/invoice.schema.json': Id },
  };
  const produce = () => ({ id: 'a' });
  const { cwd } = shopProject([], { 'c.yaml': 'senders:\n  shop:\n    declaredOnly: true\n' });
  expect((await verify(produce, setting)).report.outcome).toBe('broken');
  expect((await verify(produce, { ...setting, declaredOnly: true })).report.ok).toBe(true);
  expect((await verify(produce, { ...setting, config: join(cwd, 'c.yaml') })).report.ok).toBe(true);
});

test("a receiver's refinement, which a pact cannot carry, is reported as unchecked", async () => {
  const { schema, losses } = contract(
    'invoice',
    z.object({ id: z.string().refine(Boolean) }),
  ).message.accepted();
  const comments = { agentPact: { format: 1, type: 'invoice', schema, losses } };
  const { first } = await verify(() => ({ id: '' }), { interactions: [{ ...invoice, comments }] });
  expect(first).toMatchObject({
    outcome: 'undecided',
    findings: [{ path: '/id', code: 'unproved-place' }],
  });
});

test('a pending interaction is reported and does not count', async () => {
  const { report } = await verify(() => ({}), { interactions: [{ ...invoice, pending: true }] });
  expect(report).toMatchObject({ ok: true, interactions: [{ ok: false, pending: true }] });
});

test('a run in which nothing was checked is no pass, even if all of it is pending', async () => {
  const interactions = [{ ...invoice, pending: true }];
  expect((await verify(undefined, { interactions, sends: {} })).report.outcome).toBe('undecided');
});

test('a producer that changes and returns one object has each of its samples judged', async () => {
  const body = { ...valid };
  const produce = async ({ sample }) => Object.assign(body, { amount: sample === 1 ? -1 : 1 });
  expect((await verify({ produce, samples: 4 })).first).toMatchObject({ samples: 4, failed: 1 });
});

describe('an entry that would leave the sender unproved', () => {
  const produce = () => valid;

  test('is refused when its contract is of a call, or it has only a version', async () => {
    const call = contract('invoice', { request: Invoice, response: Invoice });
    await expect(verify({ contract: call, produce })).rejects.toThrow(
      /a one-way message.*for its callee/,
    );
    await expect(verify({ version: 'v1', produce })).rejects.toThrow('needs the contract');
  });

  test('is told of a file that narrows its contract', async () => {
    const files = { 'schemas/shop/sends/billing/invoice.schema.json': accepted(Invoice) };
    const { report } = await verify({ contract: contract('invoice', Invoice), produce }, { files });
    expect(report.notices).toEqual([expect.stringContaining('for billing alone')]);
  });

  test('is not covered by the file of an entry that once had `to`', async () => {
    const { folders } = await verify({
      contract: contract('invoice', Invoice),
      produce,
      to: 'billing',
    });
    const widened = contract('invoice', Invoice.partial());
    const { first } = await verify({ contract: widened, produce }, folders);
    expect(first.proof.verdict).toBe('breaking');
  });
});

test('a sample of an older version is told to name that version', async () => {
  const [v1, v2] = ['v1', 'v2'].map((name) => z.object({ version: z.literal(name) }));
  const upgrade = { v1: () => ({ version: 'v2' }) };
  const versioned = contract('invoice', { versions: { v1, v2 }, current: 'v2', upgrade });
  const send = { contract: versioned, produce: () => ({ version: 'v1' }) };
  const interactions = [messageOf('invoice', versioned.message.accepted().schema)];
  expect((await verify(send, { interactions })).first.findings).toMatchObject([
    { code: 'wrong-version', fix: expect.stringContaining("version: 'v1'") },
  ]);
  expect((await verify({ ...send, version: 'v1' }, { interactions })).report.ok).toBe(true);
});

test('a waiver without a real date is refused, and does not hold for ever', async () => {
  const route = { from: 'shop', to: 'billing', type: 'invoice' };
  const waiver = { ...route, code: 'wrong-type', path: '/note', reason: 'Soon.', expires: 'never' };
  const run = verify(() => ({ ...valid, note: 7 }), { waivers: [waiver] });
  await expect(run).rejects.toThrow('expires');
});

test.for([
  ['pacts', ['pacts'], 'a string'],
  ['call', 'search', 'a list'],
  ['broker', 'https://broker.example.com', 'a plain object'],
  ['headers', ['Authorization: Bearer a'], 'a plain object'],
  ['stateHandlers', new Map([['paid', () => {}]]), 'a plain object'],
] as const)('the option %s is refused when it is of another kind', async ([name, value, kind]) => {
  await expect(verify(() => valid, { [name]: value })).rejects.toThrow(`${name} must be ${kind}`);
});

test('options in place of the sender are refused', async () => {
  await expect(verifySender({ sends: {} })).rejects.toThrow('Name the sender');
});

test('an entry for another receiver is named as the cause of no samples', async () => {
  const { first } = await verify({ to: 'nobody', produce: () => valid });
  expect(first.findings[0].fix).toBe(
    `sends has it only for nobody. Add an entry with to: "${first.receiver}".`,
  );
});
