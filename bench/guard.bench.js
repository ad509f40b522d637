import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { contract, createAgent } from '../dist/index.js';
import { printTable, ROOT, timeCalls } from './measure.js';

// The same copy of Zod as the package's, as in a user's project.
const { z } = await import(
  new URL('index.js', pathToFileURL(createRequire(`${ROOT}/`).resolve('zod/package.json')))
);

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
  lines: Array.from({ length: amount }, (_, n) => ({
    sku: `s-${n}`,
    quantity: n + 1,
    unitPrice: 9.5,
    ...(n % 3 === 0 && { discount: 0.1 }),
    ...(n % 2 === 0 && { tags: ['a', 'b'] }),
  })),
});

const plain = (schema) => contract('order', schema);
const versioned = (v2) =>
  contract('order', {
    versions: { v1: z.object({ version: z.literal('v1') }), v2 },
    current: 'v2',
    upgrade: { v1: () => smallBody(1) },
  });

const WORKLOADS = [
  ['6 fields', small, smallBody, plain, 200_000],
  ['6 fields, versioned', small, smallBody, versioned, 200_000],
  ['50 lines', large, withLines(50), plain, 3000],
  ['5,000 lines', large, withLines(5000), plain, 100],
];

const rows = WORKLOADS.map(([message, makeSchema, makeBody, makeContract, calls]) => {
  const bodies = Array.from({ length: 8 }, (_, i) => JSON.parse(JSON.stringify(makeBody(i))));
  const schema = makeSchema();
  const guarded = makeContract(makeSchema());
  const agent = createAgent('billing');
  let kept;
  const keep = (value) => (kept = value.currency);
  const receive = agent.receives(guarded, { from: 'shop' }, keep);
  const send = agent.sends(guarded, { to: 'bank', version: guarded.message.current }, keep);
  const { safeParse, receives, sends } = timeCalls(
    {
      safeParse: (i) => keep(schema.safeParse(bodies[i & 7]).data),
      receives: (i) => receive(bodies[i & 7]),
      sends: (i) => send(bodies[i & 7]),
    },
    { calls },
  );
  if (kept !== 'EUR') throw new Error('The guard handed on no message.');
  return {
    message,
    'safeParse µs': safeParse,
    'receives µs': receives,
    'sends µs': sends,
    'slower guard / safeParse': Math.max(receives, sends) / safeParse,
  };
});

printTable('A guard beside a plain Zod safeParse, with optional fields', rows);
