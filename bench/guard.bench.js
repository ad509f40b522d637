import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import * as v from 'valibot';
import { z } from 'zod';
import { contract, createAgent } from '../dist/index.js';
import { times } from './inputs.js';
import { median, printTable } from './measure.js';

const small = () =>
  z.object({
    version: z.literal('v2'),
    customerId: z.string().min(1),
    amount: z.number().positive(),
    currency: z.enum(['EUR', 'USD']),
    dryRun: z.boolean().optional(),
    note: z.string().max(200).optional(),
  });
const smallBody = (i) => ({
  version: 'v2',
  customerId: `c-${i}`,
  amount: i + 0.5,
  currency: 'EUR',
  ...(i % 2 && { dryRun: true }),
  ...(i % 3 && { note: 'Thank you.' }),
});

const large = () =>
  small().extend({
    lines: z.array(
      z.object({
        sku: z.string(),
        quantity: z.int().min(1),
        unitPrice: z.number(),
        discount: z.number().optional(),
        tags: z.array(z.string()).optional(),
      }),
    ),
  });
const withLines = (amount) => (i) => ({
  ...smallBody(i),
  lines: times(amount, (n) => ({
    sku: `s-${n}`,
    quantity: n + 1,
    unitPrice: 9.5,
    ...(n % 3 === 0 && { discount: 0.1 }),
    ...(n % 2 === 0 && { tags: ['a', 'b'] }),
  })),
});

const inGroups = (make) => Object.fromEntries(times(60, (group) => [`group${group}`, make(group)]));
const wide = () => small().extend(inGroups(small));
const wideBody = (i) => ({ ...smallBody(i), ...inGroups((group) => smallBody(i + group)) });

function recursive() {
  const Task = z.object({
    title: z.string().min(1),
    hours: z.number().optional(),
    get steps() {
      return z.array(Task).optional();
    },
  });
  return small().extend({ plan: Task });
}
const task = (levels) => ({
  title: 'Write it up',
  ...(levels > 1 ? { steps: times(3, () => task(levels - 1)) } : { hours: 2 }),
});
const withPlan = (levels) => (i) => ({ ...smallBody(i), plan: task(levels) });

const inValibot = () =>
  toStandardJsonSchema(
    v.object({
      version: v.literal('v2'),
      customerId: v.pipe(v.string(), v.minLength(1)),
      amount: v.pipe(v.number(), v.gtValue(0)),
      currency: v.picklist(['EUR', 'USD']),
      dryRun: v.optional(v.boolean()),
      note: v.optional(v.pipe(v.string(), v.maxLength(200))),
    }),
  );
const inArkType = () =>
  type({
    version: "'v2'",
    customerId: 'string > 0',
    amount: 'number > 0',
    currency: "'EUR' | 'USD'",
    'dryRun?': 'boolean',
    'note?': 'string <= 200',
  });
const versioned = (v2) => ({
  versions: { v1: z.object({ version: z.literal('v1') }), v2 },
  current: 'v2',
  upgrade: { v1: () => smallBody(1) },
});
const asJsonSchema = (schema) => z.toJSONSchema(schema, { io: 'input' });
const ownValidator = (schema, body) => schema['~standard'].validate(body).value;

/** `alone` is what a program would run without a guard, and `define` makes the contract's definition. */
const WORKLOADS = [
  { name: '6 fields' },
  { name: '6 fields, versioned', define: versioned },
  { name: '50 lines', schema: large, body: withLines(50), calls: 2000 },
  { name: '5,000 lines', schema: large, body: withLines(5000), calls: 100 },
  { name: '366 fields in 61 objects', schema: wide, body: wideBody, calls: 5000 },
  { name: 'recursive, 4 tasks', schema: recursive, body: withPlan(2), calls: 20_000 },
  { name: 'recursive, 364 tasks', schema: recursive, body: withPlan(6), calls: 300 },
  {
    name: 'asynchronous refinement',
    schema: () => small().refine(async ({ amount }) => amount > 0),
    alone: async (schema, body) => (await schema.safeParseAsync(body)).data,
    calls: 20_000,
  },
  { name: 'JSON Schema, beside Zod', define: asJsonSchema },
  {
    name: 'JSON Schema, 50 lines, beside Zod',
    schema: large,
    body: withLines(50),
    define: asJsonSchema,
    calls: 2000,
  },
  { name: 'Valibot', schema: inValibot, alone: ownValidator },
  { name: 'ArkType', schema: inArkType, alone: ownValidator },
  {
    name: 'a violation, with its text',
    body: (i) => ({ ...smallBody(i), amount: '12.50' }),
    alone: (schema, body) => schema.safeParse(body).error.message && body,
    options: { mode: 'report', onViolation: ({ message }) => message },
    calls: 3000,
  },
];

/** Microseconds a call. */
async function timeRound(call, bodies, calls) {
  const started = performance.now();
  for (let i = 0; i < calls; i++) {
    let result = call(bodies[i & 7]);
    if (result instanceof Promise) result = await result;
    if (result.currency !== 'EUR') throw new Error('No message was handed on.');
  }
  return ((performance.now() - started) * 1000) / calls;
}

async function measure({
  name,
  schema: makeSchema = small,
  body: makeBody = smallBody,
  define = (schema) => schema,
  alone = (schema, body) => schema.safeParse(body).data,
  options,
  calls = 100_000,
}) {
  const bodies = times(8, (i) => JSON.parse(JSON.stringify(makeBody(i))));
  const [schema, order] = [makeSchema(), contract('order', define(makeSchema()))];
  const agent = createAgent('billing', options);
  const contenders = [
    (body) => alone(schema, body),
    agent.receives(order, { from: 'shop' }, (message) => message),
    agent.sends(order, { to: 'bank', version: order.message.current }, (message) => message),
  ];
  // They take turns, so that noise hits all alike.
  const rounds = contenders.map(() => []);
  for (let round = 0; round < 9; round++) {
    for (const [index, call] of contenders.entries()) {
      rounds[index].push(await timeRound(call, bodies, calls));
    }
  }
  const [library, receives, sends] = rounds.map(median);
  return {
    message: name,
    'library alone µs': library,
    'receives µs': receives,
    'sends µs': sends,
    'slower guard / library': Math.max(receives, sends) / library,
  };
}

const rows = [];
for (const workload of WORKLOADS) rows.push(await measure(workload));
printTable("A guard beside its library's own validator: for Zod, safeParse", rows);
