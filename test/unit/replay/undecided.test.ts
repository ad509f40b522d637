import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/contracts/contract.ts';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { callOf, messageOf, pactOf } from '../../support/pacts.ts';
import { BAD, GOOD, line, ORDER, PACTS, pactFor, replayOf, summary } from './support.ts';

const waiverOf = (code, more = {}) => ({
  from: 'shop',
  to: 'billing',
  type: 'order',
  code,
  path: '',
  reason: 'known',
  expires: '2999-01-01',
  ...more,
});
const doubtsOf = ({ doubts }) =>
  doubts.map(({ from, to, type, code }) => `${from} ${to} ${type} ${code}`);

describe("a receiver's rule that its schema does not carry", () => {
  const even = z.object({
    amount: z.number().refine((amount) => amount % 2 === 0),
    dryRun: z.boolean().optional(),
  });
  const order = contract('order', even);
  const files = { 'pacts/billing-shop.json': pactFor(order) };

  test('leaves the route undecided, unless it is waived or has no traffic', async () => {
    const report = await replayOf(GOOD + GOOD, {}, files);
    expect(report).toMatchObject({ outcome: 'undecided', routes: [{ outcome: 'undecided' }] });
    expect(summary(report)).toEqual(['/amount unproved-place 2@1']);
    expect(report.groups[0].fix).toContain('--contracts, --pydantic or --command');
    const waivers = [waiverOf('unproved-place', { path: '/amount' })];
    expect(await replayOf(GOOD, { waivers }, files)).toMatchObject({
      outcome: 'holds',
      groups: [{ waived: { reason: 'known' } }],
    });
    const other = { ...files, 'schemas/billing/accepts/ping.schema.json': {} };
    expect((await replayOf(line({}, { type: 'ping' }), {}, other)).outcome).toBe('holds');
  });

  test.each([1, 2])('is judged by its own contract as Zod judges it: %d', async (amount) => {
    const report = await replayOf(line({ amount }), { contracts: [order] }, files);
    expect(report.outcome).toBe(even.safeParse({ amount }).success ? 'holds' : 'broken');
    expect(report.routes[0].unchecked).toEqual([]);
  });

  test('is applied to a message that has a waived finding', async () => {
    const waivers = [waiverOf('lookalike-field', { path: '/dry_run' })];
    const groupsOf = async (amount) =>
      (await replayOf(line({ amount, dry_run: true }), { contracts: [order], waivers }, files))
        .groups;
    expect(await groupsOf(2)).toMatchObject([{ path: '/dry_run', severity: 'warning' }]);
    expect(await groupsOf(1)).toMatchObject([
      { path: '/amount', severity: 'error' },
      { path: '/dry_run' },
    ]);
  });

  test('is not settled by another contract of its type', async () => {
    const contracts = [contract('order', z.object({ amount: z.number() }))];
    expect((await replayOf(GOOD, { contracts }, files)).outcome).toBe('undecided');
  });

  test('is judged for each of two receivers by the contract of its own pact', async () => {
    const named = contract('order', z.object({ name: z.string().refine((name) => name !== 'x') }));
    const both = { ...files, 'pacts/mailer-shop.json': pactFor(named, 'mailer') };
    const traffic = line({ amount: 2 }) + line({ name: 'x' }, { to: 'mailer' });
    const { routes } = await replayOf(traffic, { contracts: [order, named] }, both);
    expect(routes.map(({ outcome }) => outcome)).toEqual(['holds', 'broken']);
  });

  test("counts in an accepts schema, and not in a sender's", async () => {
    const { schema, losses } = order.message.accepted();
    const published = { ...(schema as object), 'x-agent-pact': { losses } };
    const outcomeWith = async (file, options = {}) =>
      (await replayOf(line({ amount: 2 }), options, { [file]: published })).outcome;
    const accepts = 'schemas/billing/accepts/order.schema.json';
    expect(await outcomeWith(accepts)).toBe('undecided');
    expect(await outcomeWith(accepts, { contracts: [order] })).toBe('holds');
    expect(await outcomeWith('schemas/shop/sends/order.schema.json')).toBe('holds');
  });
});

describe('a route that never occurred', () => {
  const files = {
    'pacts/billing-shop.json': pactOf('billing', 'shop', [
      messageOf('order', ORDER),
      messageOf('refund', true),
    ]),
  };
  const refund = (more) => GOOD + line({}, { type: 'refund', ...more });

  test('is named, and alone is no cause for doubt', async () => {
    expect(await replayOf(GOOD, {}, files)).toMatchObject({
      outcome: 'holds',
      absent: [{ from: 'shop', to: 'billing', type: 'refund' }],
    });
    expect((await replayOf(GOOD, { type: 'order' }, files)).absent).toEqual([]);
  });

  test.each([{ from: 'mcp' }, { to: 'Billing' }, { from: 'client', to: 'server' }])(
    'is undecided beside the same type with %j',
    async (names) => {
      const report = await replayOf(refund(names), {}, files);
      expect(report.outcome).toBe('undecided');
      expect(doubtsOf(report)).toEqual(['shop billing refund misnamed-route']);
      const waivers = [waiverOf('misnamed-route', { type: 'refund' })];
      expect((await replayOf(refund(names), { waivers }, files)).outcome).toBe('holds');
    },
  );

  test('is undecided even where an open schema has checked the other route', async () => {
    const open = { ...files, 'schemas/billing/accepts/refund.schema.json': {} };
    expect((await replayOf(refund({ from: 'mcp' }), {}, open)).outcome).toBe('undecided');
  });

  test('is no cause for doubt where the other agent has a contract, or is filtered out', async () => {
    const known = {
      ...files,
      'pacts/billing-web.json': pactOf('billing', 'web', [messageOf('refund', true)]),
      'schemas/ledger/accepts/refund.schema.json': {},
    };
    expect(doubtsOf(await replayOf(refund({ from: 'web' }), { to: 'billing' }, known))).toEqual([]);
    expect(doubtsOf(await replayOf(refund({ to: 'ledger' }), {}, known))).toEqual([]);
    expect((await replayOf(refund({ from: 'mcp' }), { from: 'shop' }, files)).ok).toBe(true);
  });
});

const CALL = {
  'pacts/shop-billing.json': pactOf('shop', 'billing', [
    callOf('quote', { request: true, response: true, example: {} }),
  ]),
};
const REQUEST = line({}, { type: 'quote' });
const reply = (type) => line({}, { from: 'billing', to: 'shop', type });

describe('a call with a contract', () => {
  test('that is never answered is undecided', async () => {
    const report = await replayOf(GOOD + REQUEST, {}, CALL);
    expect(report.outcome).toBe('undecided');
    expect(doubtsOf(report)).toEqual(['shop billing quote unanswered-call']);
  });

  test.each(['quote.result', 'quote.error', 'quote.error.503'])('is answered by %s', async (type) =>
    expect((await replayOf(GOOD + REQUEST + reply(type), {}, CALL)).outcome).toBe('holds'),
  );

  test.each([{ type: 'quote' }, { from: 'shop' }, { to: 'billing' }])(
    'needs no answer under the filter %j',
    async (filter) => {
      const published = { 'schemas/billing/sends/quote.result.schema.json': {} };
      for (const files of [CALL, published]) {
        const accepted = { ...files, 'schemas/billing/accepts/quote.schema.json': {} };
        expect((await replayOf(REQUEST, filter, accepted)).outcome).toBe('holds');
        expect((await replayOf(REQUEST, {}, accepted)).outcome).toBe('undecided');
      }
    },
  );
});

const gapLine = (route, more = {}) =>
  `${JSON.stringify({ gap: { route, count: 7, start: '2027-01-30T00:00:00.000Z', end: '2027-01-30T01:00:00.000Z', reason: 'full', ...more } })}\n`;

describe('a gap', () => {
  const route = { from: 'shop', to: 'billing', type: 'order' };

  test.each([
    ['on a route with a contract', gapLine(route), {}, 'undecided'],
    ['on an unknown route', gapLine(undefined), { type: 'order' }, 'undecided'],
    ['of unknown time', gapLine(route, { start: 1, end: 1 }), { since: '2027-01-31' }, 'undecided'],
    [
      'of a body that a proxy could not read',
      line('[unread: too large]', { redacted: [''] }),
      {},
      'undecided',
    ],
    ['on a route with no contract', gapLine({ ...route, to: 'mailer' }), {}, 'holds'],
    ['before --since', gapLine(route), { since: '2027-01-31' }, 'holds'],
    ['that is waived', gapLine(route), { waivers: [waiverOf('recording-gap')] }, 'holds'],
  ])('%s', async (_, gap, options, outcome) =>
    expect(await replayOf(GOOD + gap, options)).toMatchObject({ outcome, unreadable: 0 }),
  );

  test('is added up and located, and hides no violation', async () => {
    expect(await replayOf(BAD + gapLine(route) + gapLine(route))).toMatchObject({
      outcome: 'broken',
      messages: 1,
      gaps: [{ ...route, count: 14, end: '2027-01-30T01:00:00.000Z', first: { line: 2 } }],
    });
  });
});

test('routes past the limit hide no renamed one', async () => {
  const files = { 'pacts/billing-web.json': pactOf('billing', 'web', [messageOf('refund', true)]) };
  const noise = Array.from({ length: 20_100 }, (_, index) =>
    line(1, { to: `a${index}`, type: 't' }),
  );
  const traffic = GOOD + noise.join('') + line({}, { from: 'some-long-name', type: 'refund' });
  expect(doubtsOf(await replayOf(traffic, {}, files))).toEqual(['** ** ** too-many-routes']);
}, 60_000);

test('one shard raises no doubt about what another has read', async () => {
  const cwd = folderWith({ ...CALL, 't.jsonl': REQUEST.repeat(9) + reply('quote.result') });
  const { status, stdout } = await agentPact(['replay', 't.jsonl', '--shard', '1/2', '--json'], {
    cwd,
  });
  writeFileSync(join(cwd, '1.json'), stdout);
  const second = await agentPact(['replay', 't.jsonl', '--shard', '2/2', '--json'], { cwd });
  writeFileSync(join(cwd, '2.json'), second.stdout);
  const merged = await agentPact(['replay', '--merge', '1.json', '2.json'], { cwd });
  expect([status, second.status, merged.status]).toEqual([0, 0, 0]);
});

test('every report tells what was not checked', async () => {
  const cwd = folderWith({
    ...PACTS,
    ...CALL,
    'traffic/a.jsonl': GOOD + REQUEST + gapLine(undefined),
    'traffic/old.zip': 'PK\u0003\u0004',
  });
  const reports = ['--junit', 'r.xml', '--markdown', 'r.md', '--html', 'r.html'];
  const { status, stdout } = await agentPact(['replay', 'traffic', ...reports], { cwd });
  expect(status).toBe(3);
  const written = ['r.xml', 'r.md', 'r.html'].map((name) => readFileSync(join(cwd, name), 'utf8'));
  for (const text of [stdout, ...written]) {
    for (const told of ['never answered', '7 messages that a', 'old.zip', 'never occurred']) {
      expect(text).toContain(told);
    }
  }
  expect(written[1]).toMatch(/billing +quote \| undecided/);
});
