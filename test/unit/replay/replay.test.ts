import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/contracts/contract.ts';
import { callOf, messageOf, objectWith, pactOf } from '../../support/pacts.ts';
import { BAD, GOOD, line, ORDER, pactWith, replayOf, summary } from './support.ts';

test('groups findings by path, counts messages, and holds no value', async () => {
  const report = await replayOf(
    GOOD +
      line({ amount: 1, lines: [1, 'secret', 'secret'], byEmail: { 'ana@example.com': true } }) +
      line({ amount: 1, lines: ['secret'], dry_run: true }) +
      '{"secret": \n',
  );
  expect(report).toMatchObject({
    ok: false,
    messages: 3,
    violations: 2,
    unmatched: 0,
    unreadable: 1,
  });
  expect(summary(report).toSorted()).toEqual([
    '/byEmail/* wrong-type 1@2',
    '/dry_run lookalike-field 1@3',
    '/lines/* wrong-type 2@2',
  ]);
  expect(JSON.stringify(report)).not.toMatch(/secret|ana@/);
  expect((await replayOf(line({ amount: 'secret' }), { values: true })).groups[0].actual).toBe(
    '"secret"',
  );
});

describe('what a message is held against', () => {
  test("the receiver's and the sender's schema, with a shared finding counted once", async () => {
    const sends = { ...ORDER, additionalProperties: false };
    const report = await replayOf(
      BAD + line({ amount: 1, note: '' }),
      {},
      { 'schemas/shop/sends/order.schema.json': sends },
    );
    expect(summary(report)).toEqual(['/amount number-as-string 1@1', '/note extra-field 1@2']);
    expect(report.groups.map(({ against }) => against)).toEqual(['receiver', 'sender']);
  });

  test('both directions of a call', async () => {
    const [request, response] = [
      objectWith({ sku: { type: 'string' } }),
      objectWith({ price: { type: 'number' } }),
    ];
    const pact = pactOf('shop', 'billing', [
      callOf('quote', { request, response, example: { sku: 'a' } }),
    ]);
    const traffic =
      line({}, { type: 'quote' }) + line({}, { from: 'billing', to: 'shop', type: 'quote.result' });
    const report = await replayOf(traffic, {}, { 'pacts/shop-billing.json': pact });
    expect(summary(report)).toEqual(['/sku missing-field 1@1', '/price missing-field 1@2']);
  });

  test('the schema of any provider state', async () => {
    const inState = (name, schema) => messageOf('order', schema, { providerStates: [{ name }] });
    const pact = pactOf('billing', 'shop', [
      inState('paid', ORDER),
      inState('void', { type: 'null' }),
    ]);
    const report = await replayOf(
      GOOD + line(null) + line(7),
      {},
      { 'pacts/billing-shop.json': pact },
    );
    expect(report).toMatchObject({ messages: 3, violations: 1, groups: [{ first: { line: 3 } }] });
  });

  test("a contract's own validator, also an asynchronous one", async () => {
    const amount = z.number().refine(async (value) => value % 2 === 0);
    const contracts = [contract('order', z.object({ amount }))];
    const traffic =
      line({ amount: 2 }) + GOOD + line({ amount: '[REDACTED]' }, { redacted: ['/amount'] });
    expect((await replayOf(traffic)).ok).toBe(true);
    expect(await replayOf(traffic, { contracts })).toMatchObject({
      violations: 1,
      groups: [{ path: '/amount', first: { line: 2 } }],
    });
  });
});

test('a redacted place is unchecked, and the rest of its message is not', async () => {
  const redacted = { redacted: ['/amount'] };
  const report = await replayOf(
    line({ amount: '[REDACTED]' }, redacted) + line({ amount: '[REDACTED]', dryRun: 1 }, redacted),
  );
  expect(summary(report)).toEqual(['/dryRun wrong-type 1@2']);
  expect(report.routes).toMatchObject([{ redacted: 2 }]);
});

test('bodies that are all redacted as a whole are no pass', async () => {
  const hidden =
    line('[REDACTED]', { redacted: [''] }).repeat(2) +
    line('[REDACTED]', { redacted: ['/amount', ''] }).repeat(3);
  expect(await replayOf(hidden)).toMatchObject({ outcome: 'undecided', violations: 0 });
  expect(await replayOf(hidden + GOOD)).toMatchObject({ outcome: 'holds', messages: 6 });
});

test('a route recorded at both ends counts once, and what one end saw still shows', async () => {
  const both = (body) => line(body, { side: 'sender' }) + line(body, { side: 'receiver' });
  const report = await replayOf(
    both({ amount: 1 }) + both({ amount: '1' }) + line({}, { side: 'sender' }),
  );
  expect(report).toMatchObject({ messages: 3, violations: 2 });
  expect(summary(report)).toEqual(['/amount number-as-string 1@3', '/amount missing-field 1@5']);
});

test('a waiver leaves a finding visible until it expires', async () => {
  const waiver = {
    from: 'shop',
    to: 'billing',
    type: 'order',
    code: 'number-as-string',
    path: '/amount',
    reason: 'known',
  };
  const until = (expires) => replayOf(BAD, { waivers: [{ ...waiver, expires }] });
  expect(await until('2999-01-01')).toMatchObject({
    ok: true,
    violations: 0,
    groups: [{ severity: 'warning', waived: { reason: 'known' } }],
  });
  expect(await until('2001-01-01')).toMatchObject({ ok: false, violations: 1 });
});

test.each([
  ['sound traffic', GOOD, 'holds'],
  ['an unknown type beside the known one', GOOD + line({}, { type: 'ping' }), 'holds'],
  ['no line', '', 'undecided'],
  ['only routes with no contract', line({}, { to: 'mailer' }), 'undecided'],
  ['an unreadable line', `${GOOD}nonsense\n`, 'undecided'],
  ['an unreadable line and a violation', `nonsense\n${BAD}`, 'broken'],
])('%s: %#', async (_, traffic, outcome) => {
  expect(await replayOf(traffic)).toMatchObject({ outcome, ok: outcome === 'holds' });
});

test('a type that vanished while an unknown one appeared is no pass', async () => {
  const files = {
    'pacts/billing-shop.json': pactOf('billing', 'shop', [
      messageOf('order', ORDER),
      messageOf('refund', true),
    ]),
  };
  expect((await replayOf(GOOD, {}, files)).ok).toBe(true);
  expect((await replayOf(GOOD + line({}, { type: 'payback', to: 'mailer' }), {}, files)).ok).toBe(
    true,
  );
  expect(await replayOf(GOOD + line({}, { type: 'payback' }), {}, files)).toMatchObject({
    outcome: 'undecided',
    unmatched: 1,
    vanished: [{ type: 'refund', unknownTypes: ['payback'] }],
  });
});

test('filters by route and by time', async () => {
  const at = (time) => line({}, { time });
  const traffic =
    at('2027-01-30T23:59:59.999Z') +
    at('2027-01-31 01:00:00+01:00') +
    at(1_801_440_000) +
    line({}, { type: 'ping' });
  expect(
    await replayOf(traffic, { since: '2027-01-31', until: '2027-02-01', type: 'ord*' }),
  ).toMatchObject({ messages: 1, filtered: 3, groups: [{ first: { line: 2 } }] });
  expect(await replayOf(GOOD + at('01/02/2027'), { since: '2027-01-01' })).toMatchObject({
    outcome: 'undecided',
    unreadableLines: [{ line: 2 }],
  });
  await expect(replayOf(GOOD, { since: '01/02/2027' })).rejects.toThrow('without doubt');
});

test("replays another program's log through a mapping", async () => {
  const entry = (payload, msg = 'sent') =>
    `${JSON.stringify({ ts: 1.8e12, msg, peer: { name: 'billing' }, payload })}\n`;
  const mapping = {
    time: '/ts',
    from: 'shop',
    to: '/peer/name',
    type: { const: 'order' },
    body: '/payload',
    bodyIsJsonText: true,
    where: { '/msg': 'sent' },
  };
  const report = await replayOf(
    entry('{"amount":1}') + entry(undefined, 'started') + entry('{}') + entry('{'),
    { mapping, since: '2027-01-01' },
  );
  expect(summary(report)).toEqual(['/amount missing-field 1@3', ' invalid-json 1@4']);
  expect(report).toMatchObject({
    messages: 3,
    unreadableLines: [],
    groups: [{}, { message: 'is cut off before the end of its JSON.' }],
  });
});

test('a mapped log is judged by the last of two equal keys, as a parser does', async () => {
  const mapping = {
    from: 'shop',
    to: '/peer/name',
    type: 'order',
    body: '/data',
    where: { '/level': 30 },
  };
  const traffic = [
    '{"level":30,"peer":{"name":"billing"},"data":{}}',
    '{"level":3e1,"peer":{"name":"billing"},"data":{}}',
    '{"level":30,"peer":{"name":"billing"},"data":{},"level":300}',
    '{"level":30,"peer":{"name":"billing"},"data":{},"peer":{"pid":1}}',
  ];
  expect(await replayOf(traffic.join('\n'), { mapping })).toMatchObject({
    messages: 2,
    violations: 2,
    unreadableLines: [{ line: 4, reason: 'has no "to"' }],
  });
});

test('drift counts optional fields, versions and undeclared fields', async () => {
  const version = (name, fields) => ({
    properties: { version: { const: name }, ...fields },
    required: ['version'],
  });
  const note = { type: ['string', 'null'] };
  const schema = { oneOf: [version('v1', {}), version('v2', { note, meta: { type: 'object' } })] };
  const bodies = [
    { note: 'a', meta: { 'ana@example.com': 1 } },
    { note: null },
    { trace: 1 },
    { version: 'secret' },
  ];
  const traffic = bodies.map((body) => line({ version: 'v2', ...body })).join('');
  const { drift } = await replayOf(
    traffic,
    { drift: true },
    { 'pacts/billing-shop.json': pactWith(schema) },
  );
  expect(drift).toEqual([
    {
      from: 'shop',
      to: 'billing',
      type: 'order',
      optional: [
        { path: '/meta', present: 1, null: 0, of: 3 },
        { path: '/note', present: 1, null: 1, of: 3 },
      ],
      values: [
        {
          path: '/version',
          counts: [
            { value: 'v2', count: 3 },
            { value: 'v1', count: 0 },
          ],
          other: 1,
        },
      ],
      undeclared: [{ path: '/trace', count: 1 }],
    },
  ]);
});

test('counts exactly on more routes than it keeps open', async () => {
  const traffic = Array.from({ length: 12_000 }, (_, index) =>
    line({ amount: index % 3 ? 1 : '1' }, { from: `shop-${index % 6000}` }),
  );
  const files = { 'schemas/billing/accepts/order.schema.json': ORDER };
  const report = await replayOf(traffic.join(''), {}, files);
  expect(report).toMatchObject({ messages: 12_000, violations: 4000, unmatched: 0 });
  expect(report.routes[0]).toMatchObject({ from: 'shop-0', messages: 2, violations: 2 });
});

test('one fault is a violation only in the lines that do not redact its place', async () => {
  const hidden = line({ amount: '[REDACTED]' }, { redacted: ['/amount'] });
  const elsewhere = line({ amount: '[REDACTED]' }, { redacted: ['/note'] });
  const report = await replayOf(hidden.repeat(4) + elsewhere + line({ amount: '[REDACTED]' }));
  expect(summary(report)).toEqual(['/amount wrong-type 2@5']);
});

test('a pattern that backtracks ends in a finding', async () => {
  const files = { 'pacts/billing-shop.json': pactWith({ type: 'string', pattern: '^(a+)+$' }) };
  expect(summary(await replayOf(line(`${'a'.repeat(5000)}!`).repeat(50), {}, files))).toEqual([
    ' pattern-mismatch 50@1',
  ]);
});

test('a malformed schema is named by the file of its pact', async () => {
  const pact = pactOf('billing', 'shop', [messageOf('order', { maximum: 'x' })]);
  await expect(replayOf(GOOD, {}, { 'pacts/broken.json': pact })).rejects.toThrow(
    /broken\.json: order: is not a valid JSON Schema/,
  );
});

test('two schemas for one type are refused, since neither names its route', async () => {
  const contracts = [contract('order', ORDER), contract('order', { type: 'string' })];
  await expect(replayOf(GOOD, { contracts })).rejects.toThrow(
    'Several contracts of the type order',
  );
});

test('a misspelled option is refused', async () => {
  await expect(replayOf(GOOD, { pact: 'x' })).rejects.toThrow('Did you mean pacts?');
  await expect(replayOf(GOOD, { mapping: { bodyy: '/x' } })).rejects.toThrow('Did you mean body?');
  await expect(replayOf(GOOD, { contracts: [ORDER] })).rejects.toThrow('contract() returns');
});

test('an undeclared key that is an address is in no group and no drift', async () => {
  const sends = { ...ORDER, additionalProperties: false };
  const report = await replayOf(
    ['ana', 'bo']
      .map((name) => line({ amount: 1, [`${name}@example.com`]: 1 }, { side: 'sender' }))
      .join(''),
    { drift: true },
    { 'schemas/shop/sends/order.schema.json': sends },
  );
  expect(summary(report)).toEqual(['/* extra-field 2@1']);
  expect(JSON.stringify(report.drift)).toContain('"/*"');
  expect(JSON.stringify(report)).not.toContain('example.com');
});

test('tells apart faults that differ only in a value which the scanner accepts', async () => {
  const pact = pactWith({ properties: { amount: { type: 'number' } }, required: ['amount'] });
  const [renamed, unrelated] = [line({ amountDue: 1 }), line({ amountDue: 'soon' })];
  const traffic = (renamed + unrelated).repeat(3) + line({}).repeat(4);
  const report = await replayOf(traffic, {}, { 'pacts/billing-shop.json': pact });
  expect(summary(report)).toEqual(['/amountDue renamed-field 3@1', '/amount missing-field 7@2']);
});
