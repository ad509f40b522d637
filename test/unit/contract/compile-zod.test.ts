import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/contracts/contract.ts';

const Tree = z.object({
  name: z.string().trim().default('none'),
  get next() {
    return z.array(Tree).max(2).optional();
  },
});
const Leaf = z.strictObject({ kind: z.literal('leaf'), name: z.coerce.string().optional() });
const Pair = z.object({
  kind: z.literal('pair'),
  get next() {
    return z.union([Expression, z.tuple([Expression, Pair.nullable()])]);
  },
});
const Expression = z.discriminatedUnion('kind', [Leaf, Pair]);
const Chain = z.lazy(() => z.object({ next: Chain }).refine(({ next }) => !next?.next)).optional();
const Folder = z.lazy(() => z.record(z.string(), z.union([z.string(), Folder])).readonly());

const { value: values } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 5 },
    fc.constantFrom(null, 1, ' a ', {}, { kind: 'leaf' }, { kind: 'leaf', name: 2 }),
    fc.array(tie('value'), { maxLength: 2 }),
    fc.record({ kind: fc.constant('pair'), next: tie('value') }, { noNullPrototype: true }),
    fc.record(
      { name: fc.constant(' a '), next: tie('value') },
      { requiredKeys: ['next'], noNullPrototype: true },
    ),
  ),
}));

test.each(Object.entries({ Tree, Expression, Pair, Chain, Folder, json: z.json() }))(
  'the recursive schema %s parses as Zod does, however often it is asked',
  (_, schema) => {
    const { message } = contract('t', schema);
    const samples = fc.sample(values, { numRuns: 1000, seed: 1 });
    const verdicts = samples.map((value) => schema.safeParse(value));
    const parsed = samples.map((value) => message.receive(value));
    expect(parsed.map(({ value }) => value)).toEqual(verdicts.map(({ data }) => data));
    expect(parsed.map(({ ok }) => ok)).toEqual(verdicts.map(({ success }) => success));
    expect(verdicts.filter(({ data }) => data?.next).length).toBeGreaterThan(5);
  },
);

const User = z.strictObject({ email: z.string() });
const Rank = z.strictObject({ level: z.number() });
const hasAddresses = (users) => users.every(({ email }) => email.includes('@'));

test.each([
  ['a refinement under catch', z.array(User).refine(hasAddresses).catch([]), [{ email: 1 }]],
  ['an intersection under catch', User.and(Rank).catch(null), { email: 'a', level: 1 }],
  ['an intersection under xor', z.xor([User.and(Rank), z.object({})]), { email: 'a', level: 1 }],
  ['an absent intersection', User.optional().and(Rank.optional()), undefined],
])("a contract gives Zod's answer for %s, however often it is asked", (_, field, value) => {
  const schema = z.object({ owner: User, rank: Rank, field });
  const { message } = contract('t', schema);
  const body = JSON.parse(
    JSON.stringify({ owner: { email: 'a' }, rank: { level: 1 }, field: value }),
  );
  const { success, data } = schema.safeParse(body);
  for (let parses = 0; parses < 100; parses++) {
    const parsed = message.receive(body);
    expect([parsed.ok, parsed.value]).toEqual([success, data]);
  }
});

test('a recursive schema that tries a value again is judged alike before and after compiling', () => {
  const Sum = z.lazy(() =>
    z.union(['+', '-'].map((op) => z.object({ left: Sum, op: z.literal(op) }))),
  );
  const Thread = z.lazy(() => z.object({ replies: z.array(Thread).catch([]) }));
  const deep = (wrap) => Array.from({ length: 24 }).reduce(wrap, { replies: [] });
  const [sum, thread] = [Sum, Thread].map((schema) => contract('t', schema).message);
  for (let parses = 0; parses < 70; parses++) {
    expect(sum.receive(deep((left) => ({ left, op: '-' }))).ok).toBe(false);
    expect(thread.receive(deep((reply) => ({ replies: [reply] }))).ok).toBe(true);
  }
});

test('a schema of many objects parses as a whole once it is compiled, and says where it refuses', () => {
  const each = (make) =>
    Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`part${n}`, make()]));
  const schema = z.object(each(() => z.object({ count: z.number().default(1) })));
  const { receive } = contract('t', schema).message;
  for (let parses = 0; parses < 70; parses++)
    expect(receive(each(() => ({ other: 2 }))).value).toEqual(each(() => ({ count: 1 })));
  expect(receive({ ...each(() => ({})), part99: { count: 'a' } }).findings).toMatchObject([
    { path: '/part99/count' },
  ]);
});

test('an asynchronous refinement behind z.lazy is awaited', async () => {
  const name = z.lazy(() => z.string().refine(async (text) => text === 'a'));
  const { message } = contract('t', z.object({ name }));
  expect(await message.receive({ name: 'a' })).toEqual({ ok: true, value: { name: 'a' } });
  expect(await message.receive({ name: 'b' })).toMatchObject({
    findings: [{ code: 'refinement' }],
  });
});

test('a message that contains itself is refused once the schema is compiled too', () => {
  const { message } = contract('t', Tree);
  const body = { next: [] };
  for (let parses = 0; parses < 100; parses++) void message.receive(body);
  body.next.push(body);
  expect(message.receive(body)).toMatchObject({ findings: [{ code: 'too-deep' }] });
});
