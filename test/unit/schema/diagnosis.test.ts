import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { createChecker } from '../../../src/schema/checker.ts';

const jsonSchema = (schema) =>
  schema instanceof z.ZodType ? z.toJSONSchema(schema, { io: 'input' }) : schema;
const check = (schema, message, options = {}, allow = []) =>
  createChecker({ schema: jsonSchema(schema), allow }).check(message, options);
const summary = (...args) => check(...args).map(({ code, path }) => `${code} ${path}`);

const Invoice = z.object({
  customerId: z.string(),
  amount: z.number().positive().max(10_000),
  currency: z.enum(['EUR', 'USD']),
  seats: z.int().optional(),
  dryRun: z.boolean().optional(),
  note: z.string().min(1).max(5).optional(),
  tags: z.array(z.string()).min(1).optional(),
  address: z.strictObject({ city: z.string() }).optional(),
  due: z.iso.datetime().optional(),
  parent: z.number().nullable().optional(),
});
const invoice = { customerId: 'c1', amount: 5, currency: 'EUR' };

describe('each mistake gets its place and its fix', () => {
  test.each([
    [{ customerId: undefined, customer_id: 'c1' }, 'lookalike-field /customer_id', 'to customerId'],
    [{ dry_run: true }, 'lookalike-field /dry_run', 'Rename it to dryRun.'],
    [{ customerId: undefined, custmerId: 'c1' }, 'renamed-field /custmerId', 'to customerId'],
    [{ customerId: undefined, customer: 'c1' }, 'renamed-field /customer', 'to customerId'],
    [{ amount: undefined }, 'missing-field /amount', 'Add amount: a number.'],
    [{ amount: '1250.00' }, 'number-as-string /amount', 'without quotes'],
    [{ parent: '7' }, 'number-as-string /parent', 'without quotes'],
    [{ dryRun: 'True' }, 'boolean-as-string /dryRun', 'without quotes'],
    [{ address: '{"city":"Oslo"}' }, 'json-as-string /address', 'as an object'],
    [{ address: 'Here:\n```json\n{"city":"Oslo"}\n```' }, 'fenced-json /address', 'code fence'],
    [{ note: null }, 'null-for-optional /note', 'Leave it out'],
    [{ amount: null }, 'wrong-type /amount', 'Send a number.'],
    [{ currency: 'eur' }, 'enum-near-miss /currency', '"EUR"'],
    [{ currency: 'JPY' }, 'not-in-enum /currency', '"EUR" or "USD"'],
    [{ tags: 'late' }, 'value-for-list /tags', 'Wrap it in a list'],
    [{ tags: 5 }, 'wrong-type /tags', 'Send a list.'],
    [{ tags: [] }, 'too-few-items /tags', 'at least 1 item'],
    [{ customerId: 2 ** 60 }, 'unsafe-integer /customerId', 'as a string'],
    [{ seats: 2 ** 60 }, 'unsafe-integer /seats', 'as a string'],
    [{ seats: 1.5 }, 'not-an-integer /seats', 'whole number'],
    [{ amount: -1 }, 'out-of-range /amount', 'above 0 and at most 10000'],
    [{ amount: NaN }, 'wrong-type /amount', 'Send a number.'],
    [{ note: '' }, 'too-short /note', 'at least 1 character'],
    [{ note: 'sixsix' }, 'too-long /note', 'at most 5 characters'],
    [{ due: 'tomorrow' }, 'wrong-format /due', 'date-time'],
    [{ address: { city: 'Oslo', zip: '1' } }, 'extra-field /address/zip', 'Remove it'],
  ])('%j', (change, expected, fix) => {
    const message = { ...invoice, ...change };
    expect(summary(Invoice, message)).toEqual([expected]);
    expect(check(Invoice, message)[0].fix).toContain(fix);
  });

  test("a sender's own schema declares fields, and reads none", () => {
    const options = { reader: "support's own schema", isOwnSchema: true };
    expect(check(z.strictObject({}), { mood: 1 }, options)[0].message).toBe(
      "is not a field that support's own schema declares.",
    );
  });

  test('all faults of a message are listed, and the reader is named', () => {
    const message = { customer_id: 'c1', amount: '5', currency: 'EUR' };
    expect(check(Invoice, message, { reader: 'billing-agent' })).toEqual([
      {
        code: 'lookalike-field',
        severity: 'error',
        path: '/customer_id',
        message: 'is not a field that billing-agent reads.',
        fix: 'Rename it to customerId.',
      },
      {
        code: 'number-as-string',
        severity: 'error',
        path: '/amount',
        message: 'is a string that holds a number.',
        fix: 'Send it without quotes.',
      },
    ]);
  });

  test('a value appears only when asked for', () => {
    const message = { ...invoice, currency: 'secret' };
    expect(JSON.stringify(check(Invoice, message))).not.toContain('secret');
    expect(check(Invoice, message, { values: true })[0].actual).toBe('"secret"');
  });
});

describe('look-alike fields', () => {
  const Edit = z.object({ dryRun: z.boolean().optional() });

  test.each([
    ['the declared key is there too', Edit, { dryRun: true, dry_run: true }],
    ['the resemblance is loose', Edit, { dryRuns: true }],
    ['such keys have a schema', Edit.catchall(z.boolean()), { dry_run: true }],
  ])('are no error when %s', (_, schema, message) => {
    expect(check(schema, message)).toEqual([]);
  });

  test('can be allowed by name or by place', () => {
    const schema = z.object({ a: z.array(Edit), b: Edit });
    const message = { a: [{ dry_run: true }], b: { dry_run: true } };
    expect(summary(schema, message, {}, ['dry_run'])).toEqual([]);
    expect(summary(schema, message, {}, ['/a/*/dry_run'])).toEqual(['lookalike-field /b/dry_run']);
  });

  test('are found through records, recursion and nullable, under a grouped path', () => {
    const Tree = z.object({
      edits: z.record(z.string(), Edit.nullable()),
      get children() {
        return z.array(Tree).optional();
      },
    });
    const message = { edits: {}, children: [{ edits: { 'ann@example.com': { DryRun: true } } }] };
    expect(check(Tree, message)).toMatchObject([
      { path: '/children/0/edits/ann@example.com/DryRun', group: '/children/*/edits/*/DryRun' },
    ]);
  });

  test('are judged in the branch that the message meets', () => {
    const versions = z.discriminatedUnion('version', [
      z.object({ version: z.literal('v1'), due_date: z.string().optional() }),
      z.object({ version: z.literal('v2'), dueDate: z.string().optional() }),
    ]);
    expect(summary(versions, { version: 'v1', due_date: 'x' })).toEqual([]);
    expect(summary(versions, { version: 'v2', due_date: 'x' })).toEqual([
      'lookalike-field /due_date',
    ]);
  });
});

describe('unions', () => {
  const Card = z.object({ via: z.literal('card'), number: z.string(), cvc: z.string() });
  const Cash = z.object({ via: z.literal('cash'), till: z.int() });
  const Payment = z.discriminatedUnion('via', [Card, Cash]);

  test('the tag picks the branch', () => {
    expect(summary(Payment, { via: 'cash', till: '3' })).toEqual(['number-as-string /till']);
  });

  test('an unknown tag is the only finding', () => {
    expect(summary(Payment, { via: 'Cash' })).toEqual(['enum-near-miss /via']);
    const versions = z.union([
      z.object({ version: z.literal(1) }),
      z.object({ version: z.literal(2) }),
    ]);
    expect(summary(versions, { version: 3 })).toEqual(['unknown-version /version']);
  });

  test('without a tag, the fields pick the branch', () => {
    expect(summary(Payment, { till: 3 })).toEqual(['missing-field /via']);
    const untagged = z.union([Card.omit({ via: true }), Cash.omit({ via: true })]);
    expect(summary(untagged, { number: '4', cvc: 123 })).toEqual(['wrong-type /cvc']);
  });

  test('a value that meets two branches of a oneOf is ambiguous', () => {
    expect(summary({ oneOf: [{ minimum: 1 }, { maximum: 5 }] }, 3)).toEqual(['ambiguous-branch ']);
  });
});

describe('redacted places', () => {
  test('cause no finding, and hide none elsewhere', () => {
    const message = { ...invoice, amount: '[redacted]', currency: 'JPY' };
    expect(summary(Invoice, message, { unchecked: ['/amount'] })).toEqual([
      'not-in-enum /currency',
    ]);
  });

  test('do not decide a union', () => {
    const schema = z.union([
      z.object({ token: z.int(), a: z.string() }),
      z.object({ token: z.uuid(), a: z.number() }),
    ]);
    expect(summary(schema, { token: '[redacted]', a: 1 }, { unchecked: ['/token'] })).toEqual([]);
    expect(check(schema, { token: '[redacted]', a: null }, { unchecked: ['/token'] })).toHaveLength(
      1,
    );
  });
});

test('a long list of like faults is cut short, and a cyclic value is refused', () => {
  expect(check(z.array(z.number()), Array(100_000).fill('x'))).toHaveLength(25);
  const cyclic = { next: {} };
  cyclic.next = cyclic;
  expect(summary({ properties: { next: { $ref: '#' } } }, cyclic)).toEqual(['too-deep ']);
});

test('a field that redaction removed is not missing', () => {
  const checker = createChecker({ schema: { required: ['id', 'note'] } });
  expect(checker.check({}, { unchecked: ['/note'] })).toMatchObject([{ path: '/id' }]);
  expect(checker.check({ id: 1 }, { unchecked: ['/note'] })).toEqual([]);
});
