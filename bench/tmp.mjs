import { z } from '../node_modules/zod/index.js';
import { contract, forVendor, createAgent } from '../dist/index.js';
import { prove } from '../dist/testing.js';
import { lint } from '../dist/tools.js';
const doc = (m) => ({ ...m.schema, ...(m.losses && { 'x-agent-pact': { losses: m.losses } }) });
const show = (n, c, v) => {
  const p = prove(doc(c.message.sent(v)), doc(c.message.accepted()));
  console.log(n, p.verdict, p.findings.map((f) => f.code + ' ' + f.path).join(';'));
};
const O = (s) => contract('t', z.object({ a: s, o: z.string().optional() }));
for (const [n, s] of Object.entries({
  email: z.email(),
  url: z.url(),
  dt: z.iso.datetime(),
  dur: z.iso.duration(),
  trim: z.string().trim().min(1),
  ref: z.string().refine(Boolean),
  date: z.coerce.date(),
  mo: z.number().multipleOf(0.01),
  unk: z.unknown(),
  json: z.json(),
  rec: z.record(z.string(), z.number()),
  tr: z.string().transform(Number),
}))
  show(n, O(s));
const V2 = z.object({ version: z.string(), c: z.string() });
for (const v1 of [
  z.object({ x: z.string() }),
  z.strictObject({ x: z.string() }),
  z.object({ version: z.literal('v1'), x: z.string() }),
]) {
  const c = contract('t', {
    versions: { v1, v2: V2 },
    current: 'v2',
    unversioned: 'v1',
    upgrade: { v1: (o) => ({ version: 'v2', c: o.x }) },
  });
  show('v1', c, 'v1');
  show('v2', c, 'v2');
}
for (const [s, v] of [
  [z.email(), 'x'],
  [z.url(), 'x'],
  [z.coerce.number().min(1), '0'],
  [z.number().multipleOf(0.01), 1.005],
  [z.string().trim().min(1), ' '],
  [z.string().regex(/^a$/i), 'b'],
  [z.date(), '2027-01-01T00:00:00Z'],
  [z.int(), 2 ** 60],
  [
    z.object({ n: z.number().catch(0), dryRun: z.boolean().optional() }).catch({ n: 1 }),
    { n: 1, dry_run: 1 },
  ],
  [
    z
      .string()
      .nullable()
      .refine((x) => x === 'ok', 'must be ok'),
    'zz',
  ],
  [z.never().optional(), 1],
  [z.string().min(3, 'my own words'), 'a'],
])
  console.log(
    O(s)
      .message.receive({ a: v })
      .findings?.map((f) => `${f.code} ${f.path} ${f.message} ${f.fix}`),
  );
const time = (n, f) => {
  const t = process.cpuUsage();
  f();
  const u = process.cpuUsage(t);
  console.log(n, ((u.user + u.system) / 1000).toFixed(0), 'ms');
};
for (const n of [100, 10000]) {
  const shape = Object.fromEntries(
    Array.from({ length: n }, (_, i) => [
      'f' + i,
      i % 2 ? z.string().max(9).optional() : z.object({ n: z.int().min(1).max(5) }),
    ]),
  );
  const c = contract('t', z.object(shape));
  time('export ' + n, () => c.hash);
  time('lint ' + n, () => lint(c, { profile: ['openai', 'anthropic', 'gemini', 'flat'] }));
  time('derive ' + n, () => forVendor(c, 'openai'));
  const r = contract('t', z.array(z.string().refine(() => false, 'never fine')));
  time('refuse ' + n * 10, () =>
    r.message.receive(Array.from({ length: n * 10 }, (_, i) => 'value' + i)),
  );
  const $defs = Object.fromEntries(
    Array.from({ length: n }, (_, i) => [
      'd' + i,
      {
        type: 'object',
        additionalProperties: false,
        required: ['a', 'b'],
        properties:
          i + 1 < n
            ? { a: { $ref: '#/$defs/d' + (i + 1) }, b: { $ref: '#/$defs/d' + (i + 1) } }
            : { a: { type: 'null' }, b: { type: 'null' } },
      },
    ]),
  );
  time('lint chain ' + n, () =>
    lint({ $ref: '#/$defs/d0', $defs }, { profile: ['openai', 'anthropic', 'gemini'] }),
  );
  time('derive chain ' + n, () => forVendor({ $ref: '#/$defs/d0', $defs }, 'openai'));
}
const T = z.object({
  name: z.string(),
  note: z.string().optional(),
  get kids() {
    return z.array(T);
  },
});
const b = { name: 'a', kids: Array.from({ length: 20 }, () => ({ name: 'b', kids: [] })) };
const { timeCalls } = await import('./measure.js');
const h = createAgent('a').receives(contract('t', T), { from: 'b' }, (x) => x);
console.log(timeCalls({ zod: () => T.safeParse(b), guard: () => h(b) }, { calls: 5000 }));
