import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/contracts/contract.ts';
import { prove, receiver, verifySender } from '../../../src/entries/testing.ts';
import { madeUpExample } from '../../../src/checks/expect/made-up.ts';
import { lint } from '../../../src/checks/lint/lint.ts';
import { unprovedPlacesOf } from '../../../src/schema/prove/unproved-places.ts';
import { createChecker } from '../../../src/schema/checker.ts';
import { vendorForm } from '../../../src/protocols/vendors/vendor-form.ts';
import { folderWith } from '../../support/folder.ts';

const text = z.string();
const accepted = (schema: z.ZodType) => contract('t', schema).message.accepted();
const proofOf = (sent: z.ZodType, taken: z.ZodType) =>
  prove(z.object({ field: sent }), z.object({ field: taken }));

async function pactFor(schema: z.ZodType, examples?: unknown[]) {
  const cwd = folderWith({ 'schemas/.keep': '' });
  const folders = { pacts: join(cwd, 'pacts'), schemas: join(cwd, 'schemas') };
  const ledger = receiver('ledger', { pacts: folders.pacts });
  await ledger.expects(contract('t', schema), { from: 'shop', examples }, () => {});
  const pact = JSON.parse(readFileSync(join(folders.pacts, 'ledger-shop.json'), 'utf8'));
  return { folders, comment: pact.interactions[0].comments.agentPact };
}

const Payment = z.object({
  amount: z.coerce.number(),
  at: z.coerce.date(),
  cur: text.regex(/^(eur|usd)$/i),
});

test('a sample that no coercion or flag lets through fails at each place', async () => {
  const { folders } = await pactFor(Payment);
  const sends = { t: () => ({ amount: { v: 1 }, at: 'tomorrow', cur: 'GBP' }) };
  const { outcome, interactions } = await verifySender('shop', { ...folders, sends });
  expect(outcome).toBe('broken');
  expect(interactions[0]?.findings.map(({ path, message }) => `${path} ${message}`)).toEqual([
    '/amount cannot be read as a number.',
    '/at cannot be read as a date.',
    '/cur does not match its pattern.',
  ]);
});

test('only an interaction that an older version would misjudge has format 2', async () => {
  expect((await pactFor(Payment)).comment.format).toBe(2);
  const plain = z.object({ a: text.regex(/a/i), b: z.stringbool(), c: z.number().catch(0) });
  expect((await pactFor(plain)).comment.format).toBe(1);
});

test.each<[z.ZodType, unknown, string, string]>([
  [z.coerce.number().min(1), '0', 'out-of-range', 'Send a number that is at least 1.'],
  [z.coerce.number().int(), '1.5', 'not-an-integer', 'Send a whole number.'],
  [text.trim().min(1), ' ', 'too-short', 'Send at least 1 character.'],
  [text.trim().email(), ' a ', 'wrong-format', 'Send a valid email.'],
  [z.url(), 'http://a b', 'wrong-format', 'Send a valid url.'],
  [z.number().multipleOf(0.01), 0.001, 'not-a-multiple', 'Round it to a multiple of 0.01.'],
  [text.toUpperCase().pipe(z.enum(['A', 'B'])), 'c', 'not-in-enum', 'Send "A" or "B".'],
  [z.coerce.date().min(new Date(1e12)), 0, 'out-of-range', 'from 2001-09-09T01:46:40.000Z.'],
  [z.date(), '2027-01-31T09:30:00Z', 'wrong-type', 'as z.coerce.date() does.'],
])('a refusal is explained under the usual code %#', (field, value, code, fix) => {
  const findings = createChecker(accepted(z.object({ field }))).check({ field: value });
  expect(findings).toMatchObject([{ code, path: '/field', fix: expect.stringContaining(fix) }]);
});

describe('a proof', () => {
  const same = (schema: z.ZodType): [z.ZodType, z.ZodType] => [schema, schema];

  test.each<[z.ZodType, z.ZodType]>([
    [z.number(), z.coerce.number()],
    [z.int().min(2), z.coerce.number().int().min(1)],
    [text.regex(/^\d{1,9}$/), z.coerce.number()],
    [z.int(), z.coerce.string()],
    [z.iso.datetime({ offset: true }), z.coerce.date()],
    [z.iso.date(), z.coerce.date()],
    [z.date(), z.coerce.date()],
    [z.enum(['EUR', 'usd']), text.regex(/^(eur|usd)$/i)],
    [z.enum(['yes', 'OFF']), z.stringbool()],
    [z.enum(['eur']), text.toUpperCase().pipe(z.enum(['EUR']))],
    [z.uuid(), text.trim().min(1)],
    [z.url().max(99), z.url()],
    [z.httpUrl(), z.url()],
    [z.unknown(), z.number().catch(0)],
    same(z.url()),
    same(z.httpUrl()),
    same(z.jwt()),
    same(text.trim().min(1).max(9)),
    same(text.trim().toLowerCase().email()),
    same(text.trim().pipe(z.email())),
    same(z.number().multipleOf(0.01)),
    same(z.coerce.date().min(new Date(1e12))),
  ])('holds in a plain case %#', (sent, taken) => {
    expect(proofOf(sent, taken)).toMatchObject({ verdict: 'compatible', findings: [] });
  });

  test.each<[z.ZodType, z.ZodType]>([
    [text, z.coerce.number()],
    [z.number(), z.coerce.number().positive()],
    [text, z.coerce.date()],
    [z.enum(['EUR', 'GBP']), text.regex(/^(eur|usd)$/i)],
    [text.min(1), text.trim().min(1)],
    [text, z.stringbool()],
    [z.url(), z.httpUrl()],
    [z.iso.datetime(), z.date()],
  ])('finds a message that Zod rejects %#', (sent, taken) => {
    const { verdict, witness } = proofOf(sent, taken);
    expect(verdict).toBe('breaking');
    expect([sent, taken].map((field) => z.object({ field }).safeParse(witness).success)).toEqual([
      true,
      false,
    ]);
  });

  test('does not hold for an intersection that throws', () => {
    const throwing = z.object({ id: text.trim() }).and(z.record(text, z.unknown()));
    expect(() => throwing.safeParse({ id: 'a ' })).toThrow('Unmergable');
    expect(prove(z.object({ id: text }), throwing).verdict).not.toBe('compatible');
    expect(createChecker(accepted(throwing)).check({ id: 'a ' })).toMatchObject([
      { message: expect.stringContaining('intersection') },
    ]);
    const apart = z.object({ id: text.trim() }).and(z.object({ n: z.number().default(1) }));
    expect(prove(z.object({ id: text }), apart).verdict).toBe('compatible');
  });
});

describe("a sender's side is what goes on the wire", () => {
  test.each<[z.ZodType, z.ZodType]>([
    [z.date(), z.iso.datetime()],
    [z.coerce.date(), z.iso.datetime({ precision: 3 })],
    [text.toLowerCase(), text.lowercase()],
    [text.toUpperCase().trim(), text.uppercase()],
    [text.toLowerCase(), text.regex(/^[^É]*$/)],
    [text.trim(), text.regex(/^(?!\s)/)],
    [text.slugify(), text.regex(/^[a-z\d-]*$/)],
    [z.email().toLowerCase(), z.email().lowercase()],
    [z.stringbool(), z.boolean()],
    [z.object({ n: z.int().default(1) }).partial(), z.object({ n: z.int() })],
    [z.int().prefault(1).nullish(), z.int().nullable()],
    [z.array(z.int().default(1).optional()), z.array(z.int())],
    [z.tuple([z.int().default(1).optional()]), z.tuple([z.int()])],
  ])('so that no witness is one that it cannot emit %#', (sent, taken) => {
    expect(proofOf(sent, taken)).toMatchObject({ verdict: 'compatible', findings: [] });
  });

  test.each<[string, z.ZodType, unknown]>([
    ['a date', z.date(), new Date()],
    ['a checked date', z.date().min(new Date(1e12)), new Date()],
    ['a refined date', z.date().refine((date) => date.getTime() > 0), new Date()],
    ['an instance', z.instanceof(URL), new URL('https://example.com/')],
    ['what a transform gives', text.transform((json) => JSON.parse(json)), 'text'],
  ])('so that a sample with %s passes', async (_, field, value) => {
    const { folders } = await pactFor(z.object({ field: text }));
    const t = { contract: contract('t', z.object({ field })), produce: () => ({ field: value }) };
    const { interactions } = await verifySender('shop', { ...folders, sends: { t } });
    expect(interactions).toMatchObject([{ samples: 1, failed: 0 }]);
  });
});

describe('what the author meant', () => {
  test.each<[z.ZodType, unknown]>([
    [z.coerce.number().int().min(5), 5],
    [z.coerce.boolean(), true],
    [z.coerce.date(), '2027-01-31T09:30:00Z'],
    [z.number().catch(1), 1],
    [z.stringbool(), 'true'],
    [z.url(), 'https://example.com/path'],
    [text.trim().min(1), 'text'],
    [text.trim().pipe(z.email()), 'name@example.com'],
    [text.pipe(z.coerce.number<string>().min(5)), '5'],
    [z.iban(), 'DE89370400440532013000'],
  ])('gives the example %#', (schema, example) => {
    expect(madeUpExample(accepted(schema))).toEqual(example);
  });

  test('is what a model is asked for', () => {
    const { schema } = vendorForm(accepted(Payment), 'openai', 'answer');
    expect(schema.properties).toEqual({
      amount: { type: 'number' },
      at: { type: 'string', format: 'date-time' },
      cur: { type: 'string', pattern: '^([eE][uU][rR]|[uU][sS][dD])$' },
    });
  });

  test('is linted, with a word for a place that no JSON can meet', () => {
    expect(lint(Payment).findings).toEqual([]);
    expect(lint(z.object({ at: z.date() })).findings).toMatchObject([{ code: 'beyond-json' }]);
  });
});

describe('beside code of the receiver', () => {
  test('what runs before a refinement is still carried', () => {
    const expected = accepted(z.object({ n: z.coerce.number().refine((n) => n !== 2) }));
    expect(unprovedPlacesOf(expected, 'ledger')).toMatchObject([{ path: '/n' }]);
    expect(createChecker(expected).check({ n: 'many' })).toMatchObject([{ code: 'wrong-type' }]);
  });

  test('a bound that is read from the clock stays out of the pact', () => {
    const expected = accepted(z.coerce.date().max(new Date()));
    expect(unprovedPlacesOf(expected, 'ledger')).toHaveLength(1);
    expect(JSON.stringify(expected)).not.toContain('less_than');
  });

  test('an old version is unproved only where the current one has a lost rule', () => {
    const [v1, v2] = ['v1', 'v2'].map((version) => z.object({ version: z.literal(version) }));
    const upgrade = { v1: () => ({ version: 'v2', id: 'a' }) };
    const upTo = (current) =>
      contract('t', { versions: { v1, v2: current }, current: 'v2', upgrade });
    expect(unprovedPlacesOf(upTo(v2).message.accepted(), 'ledger')).toEqual([]);
    expect(prove(v1, upTo(v2)).verdict).toBe('compatible');
    expect(prove(v1, upTo(v2.extend({ id: text.refine(Boolean) })))).toMatchObject({
      verdict: 'unknown',
      findings: [{ path: '', message: expect.stringContaining('(upgrade)') }],
    });
  });
});

describe("a rule in someone else's pact", () => {
  const checkerWith = (schema: unknown) =>
    createChecker({ schema: { 'x-agent-pact-zod': { schema } } });
  const matching = (source: string, flags = '') => ({
    type: 'string',
    checks: [{ check: 'string_format', format: 'regex', pattern: { source, flags } }],
  });

  test.each([
    { type: 'function' },
    { type: 'string', checks: [{ check: 'custom' }] },
    { type: 'string', checks: [{ check: 'overwrite', change: 'constructor' }] },
    matching('('),
  ])('is refused when it names what is not known %#', (schema) => {
    expect(() => checkerWith(schema)).toThrow(/x-agent-pact-zod is not a rule that this version/);
  });

  test('cannot hang on a pattern', () => {
    const hard = `${'a'.repeat(60)}!`;
    expect(checkerWith(matching('^(a+)+$', 'i')).check(hard)).toMatchObject([
      { code: 'pattern-mismatch' },
    ]);
    expect(checkerWith(matching('^(a+)+$', 'm')).check(hard)).toMatchObject([
      { code: 'pattern-timeout' },
    ]);
  });
});
