import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import * as v from 'valibot';
import { expect, test } from 'vitest';
import { z as z3 } from 'zod/v3';
import { contract } from '../../../src/contracts/contract.ts';
import { createChecker } from '../../../src/schema/checker.ts';

const valibot = (field: v.GenericSchema) => toStandardJsonSchema(v.object({ a: field }));

test.each([
  [
    'valibot',
    toStandardJsonSchema(v.object({ amount: v.number(), dryRun: v.optional(v.boolean()) })),
  ],
  ['arktype', type({ amount: 'number', 'dryRun?': 'boolean' })],
])('%s gets the shared diagnosis, and a plain schema has no loss', (_, schema) => {
  const { message } = contract('t', schema);
  expect(message.accepted().losses).toBeUndefined();
  expect(message.receive({ amount: 1 })).toEqual({ ok: true, value: { amount: 1 } });
  expect(message.receive({ amount: '1' })).toMatchObject({
    findings: [{ code: 'number-as-string' }],
  });
  expect(message.receive({ amount: 1, dry_run: true })).toMatchObject({
    findings: [{ code: 'lookalike-field' }],
  });
});

test.each([
  [
    'a check',
    valibot(
      v.pipe(
        v.string(),
        v.check((text) => text === 'ok'),
      ),
    ),
  ],
  [
    'a later stage',
    valibot(
      v.pipe(
        v.string(),
        v.transform((text) => text.length),
        v.number(),
        v.maxValue(2),
      ),
    ),
  ],
  ['a narrow', type({ a: type('string').narrow((text) => text === 'ok') })],
  ['a pattern with a flag', type({ a: /^OK$/i })],
])('%s is enforced without quoting the value, and is a loss', (_, schema) => {
  const { message } = contract('t', schema);
  expect(message.accepted().losses).toContainEqual(
    expect.objectContaining({ direction: 'accepts-less' }),
  );
  expect(message.receive({ a: 'ok' })).toMatchObject({ ok: true });
  const refused = message.receive({ a: 'hunter2' });
  expect(refused).toMatchObject({ findings: [{ code: 'refinement', path: '/a' }] });
  expect(JSON.stringify(refused)).not.toMatch(/hunter2|7/);
});

test.each([
  [valibot(v.pipe(v.string(), v.regex(/^ok$/i))), { a: 'OK' }],
  [valibot(v.pipe(v.string(), v.trim(), v.maxLength(2))), { a: ' ok ' }],
  [valibot(v.pipe(v.string(), v.minLength(2))), { a: '😀' }],
  [valibot(v.pipe(v.string(), v.url())), { a: 'http://a/é' }],
  [valibot(v.pipe(v.string(), v.transform(Number))), { a: '1' }],
  [valibot(v.fallback(v.pipe(v.number(), v.minValue(1)), 1)), {}],
  [type({ a: 'string.url' }), { a: 'http://a/é' }],
  [type({ a: 'string >= 2' }), { a: '😀' }],
])('what the library takes and gives raises no false alarm (%#)', (schema, body) => {
  const { message } = contract('t', schema);
  const parsed = message.send(body);
  expect(parsed).toMatchObject({ ok: true });
  expect(createChecker(message.accepted()).check(body)).toEqual([]);
  expect(createChecker(message.sent()).check(parsed.value)).toEqual([]);
});

test.each([
  [v.pipe(v.string(), v.base64()), { a: 'no base64' }],
  [v.pipe(v.number(), v.multipleOf(0.1)), { a: 1 }],
  [v.optional(v.pipe(v.string(), v.nonEmpty()), ''), {}],
])('what Valibot refuses and its own export allows is a loss (%#)', (field, body) => {
  const { message } = contract('t', valibot(field));
  expect(message.receive(body)).toMatchObject({ ok: false });
  expect(createChecker(message.accepted()).check(body)).toEqual([]);
  expect(message.accepted().losses).toMatchObject([{ direction: 'accepts-less' }]);
});

test('a schema with no export is refused with the way out', () => {
  expect(() => contract('t', v.string())).toThrow(/contract t: .*toStandardJsonSchema/);
});

test('a schema of zod/v3 is exported', () => {
  expect(contract('t', z3.string()).message.accepted().schema).toMatchObject({ type: 'string' });
});

test.each([
  ['valibot', valibot(v.pipe(v.string(), v.minLength(2), v.maxLength(3)))],
  ['arktype', type({ a: '2 <= string <= 3' })],
])('a length that %s counts in UTF-16 units is carried exactly', (_, schema) => {
  const expected = contract('t', schema).message.accepted();
  expect(expected.losses).toBeUndefined();
  for (const a of ['a', 'ab', 'abcd', '😀', 'a😀', '😀😀']) {
    const isTaken = !schema['~standard'].validate({ a }).issues;
    expect(createChecker(expected).check({ a }).length === 0, a).toBe(isTaken);
  }
});
