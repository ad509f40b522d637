import { expect, test } from 'vitest';
import { z } from 'zod';
import { exampleOf } from '../../../src/schema/prove/example.ts';
import { resolveSchema } from '../../../src/schema/resolve.ts';

const example = (schema: unknown, options?: Parameters<typeof exampleOf>[1]) =>
  exampleOf([resolveSchema(schema)], options);

const Order = z.object({
  id: z.uuid(),
  currency: z.string().meta({ examples: ['EUR'] }),
  note: z.string().nullish(),
  tries: z.int().default(3),
  lines: z.array(z.object({ sku: z.string().regex(/^SKU-\d{2}$/) })),
});
const order = z.toJSONSchema(Order, { io: 'input' });
const required = { id: '3f2b8c1e-7a4d-4e9b-8c55-0d1e2f3a4b5c', currency: 'EUR' };

test('an example has only what is required', () => {
  expect(example(order)).toEqual({ ...required, lines: [] });
});

test('a full example has optional fields, defaults and items', () => {
  expect(example(order, { full: true })).toEqual({
    ...required,
    note: 'text',
    tries: 3,
    lines: [{ sku: 'SKU-11' }],
  });
});

test('a suggestion that the schema rejects is passed over', () => {
  expect(example({ type: 'integer', minimum: 5, examples: [1, 7], default: 9 })).toBe(7);
});

test('further bounds are met, or there is no example', () => {
  const schema = { type: 'string', pattern: '^[A-Z]+$', maxLength: 5 };
  expect(example(schema, { bounds: { minLength: 5 } })).toBe('AAAAA');
  expect(example(schema, { bounds: { minLength: 6 } })).toBeUndefined();
});

test('a full example of a recursive schema ends', () => {
  const node = { type: 'object', properties: { name: { type: 'string' }, next: { $ref: '#' } } };
  expect(example(node, { full: true })).toMatchObject({ name: 'text' });
});

test('unions that share their branches are searched once for suggestions', () => {
  const levels = Array.from({ length: 50 }, (_, level) => {
    const $ref = `#/$defs/${level + 1}`;
    return { anyOf: [{ $ref }, { $ref, minLength: 1 }] };
  });
  const $defs = Object.fromEntries([...levels, { type: 'string', examples: ['A-1'] }].entries());
  expect(exampleOf([resolveSchema({ $ref: '#/$defs/0', $defs })], { full: true })).toBe('A-1');
});

test('a full example of definitions that refer to each other stays readable', () => {
  const link = (index) => ({ $ref: `#/$defs/${index % 100}` });
  const $defs = Array.from({ length: 100 }, (_, n) => ({
    type: 'object',
    properties: Object.fromEntries([1, 2, 3, 4, 5].map((k) => [`link${k}`, link(n * 7 + k)])),
  }));
  const full = exampleOf(
    [resolveSchema({ ...link(0), $defs: Object.fromEntries($defs.entries()) })],
    { full: true },
  );
  expect(full.link5.link5).toBeDefined();
  expect(JSON.stringify(full).length).toBeLessThan(50_000);
});
