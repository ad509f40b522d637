import assert from 'node:assert/strict';
import { inspect, isDeepStrictEqual } from 'node:util';
import Ajv from 'ajv';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { createReceiver } from '../../../src/checks/expect/receiver.ts';
import { contract } from '../../../src/contracts/contract.ts';

const Bill = z.object({
  amount: z.number(),
  note: z.string().optional(),
  lines: z.array(z.object({ sku: z.string() })),
  labels: z.record(z.string(), z.string()),
});
const BILL = { amount: 5, lines: [{ sku: 'a' }], labels: {} };

const billing = createReceiver('billing', { broker: false }, (kept) => kept.then(() => {}));

/** The findings of an expectation, as code and path. */
const findingsOf = (expectation) =>
  expectation.then(
    () => [],
    (error) => error.findings.map(({ code, path }) => `${code} ${path}`),
  );

const reading = (handler, schema: any = Bill, options = {}) =>
  findingsOf(
    billing.expects(
      contract('bill', schema),
      { from: 'shop', examples: [BILL], ...options },
      handler,
    ),
  );

test.each([
  ['/currency', (bill) => `${bill.amount} ${bill.currency}`],
  ['/currency', ({ currency = 'EUR' }) => currency],
  ['/currency', async (bill) => (await Promise.resolve(bill)).currency],
  ['/currency', (bill) => structuredClone(bill).amount + bill.currency],
  ['/currency', (bill) => bill.note !== undefined && bill.currency],
  ['/lines/*/price', (bill) => bill.lines.map((line) => line.price)],
])('a read of %s is reported', async (path, handler) => {
  expect(await reading(handler)).toEqual([`undeclared-read ${path}`]);
  expect(await reading(handler, z.toJSONSchema(Bill, { io: 'input' }))).toEqual([
    `undeclared-read ${path}`,
  ]);
  expect(await reading(handler, Bill, { checkReads: false })).toEqual([]);
});

const probing = new Ajv().compile({ type: 'object', properties: { currency: { type: 'string' } } });

test.each<[string, (bill: any) => unknown]>([
  ['an optional field and a key of a record', (bill) => [bill.note, bill.labels.any]],
  ['JSON.stringify', (bill) => [JSON.stringify(bill), JSON.stringify(bill, ['currency'])]],
  ['copies', (bill) => [{ ...bill }, structuredClone(bill), inspect(bill), String(bill)]],
  ['await', async (bill) => await bill],
  ['matchers', (bill) => expect(bill).toStrictEqual(structuredClone(bill))],
  ['a matcher that probes', (bill) => expect(bill).not.toHaveProperty('currency')],
  ["Node's assertions", (bill) => assert.deepEqual(bill, structuredClone(bill))],
  ['Zod', (bill) => z.object({ currency: z.string().optional() }).parse(bill)],
  ['Ajv', (bill) => probing(bill)],
  ['a test of presence', (bill) => 'currency' in bill],
  ['a field that the handler adds', (bill) => (bill.seen ??= true)],
])('%s: no alarm', async (_, handler) => {
  expect(await reading(handler)).toEqual([]);
});

test('the fields of other branches and of a transform may be read', async () => {
  const union = z.union([Bill, z.object({ refund: z.number() })]);
  expect(await reading((bill) => bill.refund, union)).toEqual([]);
  const made = Bill.transform((bill) => (bill.amount > 9 ? { ...bill, tax: 1 } : bill));
  expect(await reading((bill) => bill.tax, made)).toEqual([]);
});

test('watching leaves no trace, causes no failure and hides none', async () => {
  const seen: unknown[] = [];
  await reading((bill) => seen.push(bill), Bill, { variants: false });
  assert.deepEqual(seen, [BILL]);
  const onOutcome = ({ result }) => assert.ok(result);
  const isBill = (bill) => isDeepStrictEqual(bill, BILL);
  expect(await reading(isBill, Bill, { variants: false, onOutcome })).toEqual([]);
  let calls = 0;
  expect(await reading(() => assert.ok(calls++ > 0))).toEqual(['handler-failed ']);
});

test("a caller's read of a reply is reported", async () => {
  const quote = contract('quote', { request: z.object({}), response: Bill });
  const calling = billing.calls(
    quote,
    { to: 'shop' },
    async (call) => ((await call({})) as any).ammount,
  );
  await expect(calling).rejects.toThrow(/\/ammount .* Did you mean amount\?/);
});
