import { type } from 'arktype';
import { z } from 'zod';
import { contract, loadSchema, type Received } from '../../../src/entries/index.ts';
import { createAgent, createHarness, forVendor } from '../../../src/entries/index.ts';

type Equal<A, B> = [A, B] extends [B, A] ? (0 extends 1 & A ? false : true) : false;
const is =
  <Wanted>() =>
  <Actual>(
    _actual: Actual,
    ..._proof: Equal<Actual, Wanted> extends true ? [] : [never]
  ): void => {};

const V1 = z.object({ version: z.literal('v1'), customer_id: z.string() });
const V2 = z.object({
  version: z.literal('v2'),
  customerId: z.string(),
  urgent: z.boolean().default(false),
});
const versions = { v1: V1, v2: V2 };
const billing = contract('billing', {
  versions: { v1: V1, v2: V2 },
  current: 'v2',
  unversioned: 'v1',
  upgrade: { v1: (old) => ({ version: 'v2', customerId: old.customer_id }) },
});
contract('annotated', {
  versions,
  current: 'v2',
  upgrade: { v1: (old: z.infer<typeof V1>) => ({ version: 'v2', customerId: old.customer_id }) },
});
contract('one', { versions: { v2: V2 }, current: 'v2' });

// @ts-expect-error no upgrade
contract('t', { versions, current: 'v2' });
// @ts-expect-error no upgrade from v1
contract('t', { versions, current: 'v2', upgrade: {} });
// @ts-expect-error no upgrade from v0
contract('t', {
  versions: { v0: V1, ...versions },
  current: 'v2',
  upgrade: { v1: () => ({ version: 'v2', customerId: '' }) },
});
// @ts-expect-error the upgrade does not give v2
contract('t', { versions, current: 'v2', upgrade: { v1: (old) => old } });
// @ts-expect-error no such version
contract('t', { versions: { v2: V2 }, current: 'v3' });
// @ts-expect-error no response
contract('t', { request: V1 });

const agent = createAgent('billing-agent');
const handle = agent.receives(billing, { from: 'a' }, (message, attempt: number) => {
  is<z.output<typeof V2>>()(message);
  return attempt;
});
is<number>()(handle('anything', 1));
is<number | undefined>()(agent.receives(billing, { from: 'a', mode: 'drop' }, () => Number())({}));

const send = agent.sends(billing, { to: 'b', version: 'v1' }, (message) =>
  is<z.output<typeof V1>>()(message),
);
send({ version: 'v1', customer_id: 'c' });
// @ts-expect-error another version than the one named
send({ version: 'v2', customerId: 'c' });
// @ts-expect-error no version named
agent.sends(billing, { to: 'b' }, () => {});

const plain = contract('plain', {
  type: 'object',
  properties: { id: { type: 'string' }, tags: { type: 'array', items: { enum: ['a', 'b'] } } },
  required: ['id'],
});
agent.sends(plain, { to: 'b' }, (message) => is<{ id: string; tags?: ('a' | 'b')[] }>()(message));
agent.receives(contract('ark', type({ n: 'number' })), { from: 'a' }, (message) =>
  is<{ n: number }>()(message),
);
agent.receives(contract('file', await loadSchema('a.yaml')), { from: 'a' }, (message) =>
  is<unknown>()(message),
);

const quote = contract('quote', {
  request: billing,
  response: z.object({ state: z.enum(['ok', 'no']), items: z.array(z.number()) }),
});
type Quote = { state: 'ok' | 'no'; items: number[] };
is<Promise<Quote>>()(
  agent.sends(quote, { to: 'b', version: 'v2' }, async () => JSON.parse(''))({
    version: 'v2',
    customerId: 'c',
  }),
);
is<Promise<Quote>>()(
  agent.receives(quote, { from: 'a' }, async ({ customerId }) => ({
    state: 'ok',
    items: [customerId.length],
  }))({}),
);
is<Quote>()(agent.receives(quote, { from: 'a' }, () => ({ state: 'ok', items: [] }))({}));
// @ts-expect-error not a quote
agent.receives(quote, { from: 'a' }, () => ({ state: 'maybe', items: [] }));

createHarness('a', {
  tools: [
    {
      tool: quote,
      authorise: ({ urgent }) => urgent,
      run: (request) => (is<Received<typeof billing>>()(request), { state: 'ok', items: [] }),
    },
    {
      tool: { name: 'echo', inputSchema: { type: 'object' } },
      run: (input) => is<Record<string, unknown>>()(input),
    },
  ],
});
// @ts-expect-error not a quote
createHarness('a', { tools: [{ tool: quote, run: () => ({ state: 'ok' }) }] });

const decoded = await forVendor(quote.response, 'openai').decode('');
if (decoded.ok) is<Quote>()(decoded.value);
