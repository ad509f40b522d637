import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { replay } from '../../../src/checks/replay/replay.ts';
import {
  chanceOfAllOnes,
  chanceOfMeans,
  chanceWithin,
  splitTest,
} from '../../../src/checks/shift/chance.ts';
import { compareSamples } from '../../../src/checks/shift/compare-samples.ts';
import { UnitSamples } from '../../../src/support/unit-samples.ts';
import { savePact } from '../../../src/contracts/pact/write/save-pact.ts';
import { drawFor } from '../../../src/support/draw.ts';
import { createRedactor } from '../../../src/traffic/masking/redact.ts';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { ANY_AMOUNT, expects, liveTeam, NO, waiver, YES } from '../../support/team.ts';

const ROUTE = { from: 'shop', to: 'billing', type: 'bill' };

let draws = 0;
const random = () => drawFor(`draw ${draws++} of the test`);
const pick = (...values) => values[Math.floor(random() * values.length)];
const times = (amount, make) => Array.from({ length: amount }, (_, index) => make(index));

const bill = (changes = {}) => ({
  amount: Math.round(10 ** (2 + 3 * random())),
  currency: pick('EUR', 'EUR', 'USD', 'GBP'),
  note: `Order of ${'many '.repeat(pick(2, 4, 6))}${pick('books', 'pens', 'cups')}`,
  lines: times(pick(2, 3, 4), () => ({ quantity: pick(1, 2, 3) })),
  ...(random() < 0.7 && { dueDate: '2030-01-01' }),
  ...changes,
});

const linesOf = (messages) =>
  messages.map((each) => `${JSON.stringify({ ...ROUTE, ...each })}\n`).join('');
const bills = (make = () => ({}), amount = 200) =>
  times(amount, (index) => ({ body: bill(make(index)) }));

function compare(before, after, options = {}) {
  const folder = folderWith({ 'old.jsonl': linesOf(before), 'new.jsonl': linesOf(after) });
  return replay(join(folder, 'new.jsonl'), {
    baseline: join(folder, 'old.jsonl'),
    pacts: folderWith(),
    threads: 1,
    ...options,
  });
}

const told = ({ shifts }) => shifts.map(({ kind, type, path }) => `${kind} ${type}${path}`);

describe('the tests of chance', () => {
  test('no more dealings of the same numbers reach a chance than it says', () => {
    const numbers = [0, 0, 0, 0, 1, 1, 2, 3, 3, 5, 8];
    const chances = times(2 ** numbers.length, (bits) =>
      [0, 1].map((side) => numbers.filter((_, at) => ((bits >> at) & 1) === side)),
    )
      .filter(([before]) => before.length === 4)
      .map((lists) => splitTest(lists).chance());
    expect(chances).toHaveLength(330);
    for (const chance of chances.filter((each) => each < 1)) {
      const reached = chances.filter((other) => other <= chance + 1e-12).length;
      expect(reached / chances.length).toBeCloseTo(chance, 9);
    }
  });

  test('the chance of all ones is their share of the dealings, and such chances add up', () => {
    const numbers = [0, 0, 0.5, 1, 1, 1, 1, 1];
    const dealings = times(2 ** numbers.length, (bits) =>
      [0, 1].map((side) => numbers.filter((_, at) => ((bits >> at) & 1) === side)),
    ).filter(([, after]) => after.length === 3);
    const met = dealings.filter(([, after]) => after.every((each) => each === 1));
    for (const lists of dealings)
      expect(chanceOfAllOnes(lists)).toBeCloseTo(met.length / dealings.length, 9);

    const chances = [1, 0.008, 0.001, 0.008, 0.004, 0.5];
    const counted = (risk) => chances.filter((each) => each <= chanceWithin(chances, risk));
    expect([counted(0.02), counted(0.03)]).toEqual([
      [0.001, 0.004],
      [0.008, 0.001, 0.008, 0.004],
    ]);
  });

  test("Student's tails are those of the tables", () => {
    // Two lists of n with a variance of 1 have 2n - 2 degrees of freedom.
    const apart = (list, by) => chanceOfMeans([list, list.map((each) => each + by)]);
    expect(apart([-1, 0, 1], 2.776 * Math.sqrt(2 / 3))).toBeCloseTo(0.05, 3);
    expect(apart([-Math.SQRT1_2, Math.SQRT1_2], 9.925)).toBeCloseTo(0.01, 3);
    const constant = [0, 0, 0, 0];
    expect(
      chanceOfMeans([constant, [-1, -1, 1, 1].map((x) => x + 3.182 / Math.sqrt(3))]),
    ).toBeCloseTo(0.05, 3);
  });
});

describe('a baseline', () => {
  test.each([
    ['scale bill/amount', () => ({ amount: bill().amount / 100 })],
    ['sign bill/amount', () => ({ amount: -bill().amount })],
    ['collapsed bill/currency', () => ({ currency: 'EUR' })],
    ['values bill/currency', () => ({ currency: pick('euro', 'euro', 'USD', 'GBP') })],
    ['placeholder bill/note', () => ({ note: 'N/A' })],
    ['placeholder bill/note', (index) => (index % 8 === 0 ? { note: ' unknown' } : {})],
    ['length bill/note', () => ({ note: bill().note.repeat(5) })],
    ['presence bill/dueDate', () => ({ dueDate: null })],
    ['type bill/amount', () => ({ amount: String(bill().amount) })],
    ['length bill/lines', () => ({ lines: [] })],
    [
      'scale bill/lines/*/quantity',
      () => ({ lines: times(3, () => ({ quantity: pick(1, 2, 3) * 1000 })) }),
    ],
  ])('shows %s, and nothing else', async (expected, change) => {
    const report = await compare(bills(), bills(change));
    expect(told(report)).toEqual([expected]);
    expect(report.outcome).toBe('holds');
  });

  test('an amount that is sent as text has a scale, and a version or a code has none', async () => {
    const withTexts = (amountOf, major) =>
      bills(() => ({
        amount: amountOf(bill().amount),
        version: `${major}.${pick(1, 2, 3, 4, 5, 6)}`,
        zip: String(major * 10_000 + Math.floor(random() * 9999)),
      }));
    const inDollars = withTexts((cents) => (cents / 100).toFixed(2), 1);
    expect(told(await compare(inDollars, withTexts(String, 7)))).toEqual(['scale bill/amount']);
  });

  test('a total collapse shows in ten messages, beside many fields that vary', async () => {
    const few = (cabin) =>
      bills(
        (index) => ({
          cabin: cabin(index),
          ...Object.fromEntries(
            times(26, (n) => [`flag${String.fromCharCode(65 + n)}`, (index + n) % 2 === 0]),
          ),
        }),
        10,
      );
    const report = await compare(
      few((index) => ['economy', 'business', 'first'][index % 3]),
      few(() => 'economy'),
    );
    expect(told(report)).toEqual(['collapsed bill/cabin']);
  });

  test('a conversation counts once, and so does a message that both ends recorded', async () => {
    const conversations = (name) =>
      times(8, (index) => ({ conversationId: name + index, body: bill() })).flatMap((message) =>
        times(30, () => message),
      );
    const twice = () =>
      bills(undefined, 8).flatMap((each) =>
        ['sender', 'receiver'].map((side) => ({ ...each, side })),
      );
    for (let trial = 0; trial < 5; trial++)
      expect(told(await compare(conversations(`a${trial}`), conversations(`b${trial}`)))).toEqual(
        [],
      );
    const { baseline } = await compare(twice().slice(0, 8), twice().slice(0, 8));
    expect(baseline?.uncompared).toEqual([{ ...ROUTE, before: 4, after: 4 }]);
  });

  test('counters, ids and dates move on without a shift', async () => {
    const later = (start, day) => (index) => ({
      seq: start + index,
      orderId: start + pick(1, 2),
      day,
    });
    const report = await compare(bills(later(1, '2030-01-01')), bills(later(401, '2030-01-02')));
    expect(told(report)).toEqual([]);
  });

  test('no value and no key of a record is told', async () => {
    const owing = (amount) => () => ({ owed: { 'ann@example.com': amount, card_4421486: amount } });
    const report = await compare(bills(owing(7700)), bills(owing(77)));
    expect(told(report)).toEqual(['scale bill/owed/*']);
    expect(JSON.stringify(report.shifts)).not.toMatch(/77|ann|4421/);
  });

  test('masks under other keys are no shift, and hide no change of unit', async () => {
    const masked = (maskKey, amount) =>
      bills(() => ({ amount })).map(({ body }) =>
        createRedactor({ redact: ['amount', 'currency'], maskKey: maskKey.repeat(16) })(body),
      );
    expect(told(await compare(masked('a', 1200), masked('b', 1200)))).toEqual([]);
    expect(told(await compare(masked('a', 120_000), masked('b', 120)))).toEqual([
      'scale bill/amount',
    ]);
  });

  test('errors and the mix of tools are compared, and fewer errors fail nothing', async () => {
    const calls = (searches, errors) =>
      times(300, () => {
        const type = random() < searches ? 'search' : 'book';
        const answer = type === 'book' && random() < errors ? 'error' : 'result';
        const reply = { from: 'billing', to: 'shop', type: `${type}.${answer}`, body: {} };
        return [{ type, body: {} }, reply];
      }).flat();
    expect(told(await compare(calls(0.5, 0), calls(0.1, 0))).sort()).toEqual([
      'mix book',
      'mix search',
    ]);
    const worse = await compare(calls(0.5, 0), calls(0.5, 0.3), { failOnShift: true });
    expect(told(worse).sort()).toEqual(['error-rate *.error', 'error-rate book.error']);
    const better = await compare(calls(0.5, 0.3), calls(0.5, 0), { failOnShift: true });
    expect([worse.outcome, better.outcome]).toEqual(['broken', 'holds']);
  });

  test('nothing to compare is no pass, and a baseline without messages is refused', async () => {
    const others = bills().map((each) => ({ ...each, type: 'refund', from: 'desk' }));
    expect((await compare(others, bills())).outcome).toBe('undecided');
    await expect(compare([], bills())).rejects.toThrow('has no message to compare');
    await expect(replay('-', { baseline: 'old', pacts: folderWith() })).rejects.toThrow(
      'only once',
    );
  });

  test('a receiver fails on shifts in the fields that it declares, until it waives them', async () => {
    const pacts = folderWith();
    const interaction = expects(ANY_AMOUNT, { failOnShift: ['scale', 'placeholder'] });
    savePact(pacts, { consumer: 'billing', provider: 'shop' }, 'test', [interaction]);
    const outcome = async (after, waivers = []) =>
      (await compare(bills(), after, { pacts, waivers })).outcome;
    const scaled = bills(() => ({ amount: bill().amount * 100 }));
    expect(await outcome(scaled)).toBe('broken');
    expect(await outcome(scaled, [waiver('shift')])).toBe('holds');
    expect(await outcome(bills(() => ({ note: 'N/A' })))).toBe('holds');
    expect(await outcome(scaled.slice(0, 1))).toBe('undecided');
  });

  test('every report has the shifts', async () => {
    const cwd = folderWith({
      'old.jsonl': linesOf(bills()),
      'new.jsonl': linesOf(bills(() => ({ currency: 'EUR' }))),
    });
    const files = { html: 'page.html', junit: 'junit.xml', markdown: 'summary.md' };
    const flags = Object.entries(files).flatMap(([name, file]) => [`--${name}`, file]);
    const args = ['replay', 'new.jsonl', '--baseline', 'old.jsonl', '--fail-on-shift'];
    const { status, stdout, stderr } = await agentPact([...args, '--json', '--github', ...flags], {
      cwd,
    });
    expect(status).toBe(1);
    expect(JSON.parse(stdout).shifts).toMatchObject([
      { ...ROUTE, path: '/currency', kind: 'collapsed' },
    ]);
    const texts = Object.values(files).map((file) => readFileSync(join(cwd, file), 'utf8'));
    for (const text of [stderr, ...texts]) expect(text).toContain('has collapsed to one value');
  });
});

test('what is kept stays within its budget, in whole units, and spares a rare group', () => {
  const samples = new UnitSamples(50_000, () => ({ seen: 0 }));
  const add = (group, id) => samples.update(group, id, (held) => (held.seen++, 100));
  for (let round = 0; round < 3; round++) {
    for (let unit = 0; unit < 5000; unit++) add('busy', `c${unit}`);
    for (let unit = 0; unit < 10; unit++) add('rare', `c${unit}`);
  }
  const busy = samples.of('busy');
  expect(busy.length).toBeGreaterThan(60);
  expect(busy.length).toBeLessThan(125);
  expect(new Set(busy.map(({ seen }) => seen))).toEqual(new Set([3]));
  expect(samples.of('rare')).toHaveLength(10);
});

describe('kept samples', () => {
  const setOf = (state, amounts) => ({
    type: 'bill',
    states: [{ name: state }],
    made: amounts.length,
    faults: { count: 0, findings: [] },
    kept: amounts.map((amount) => ({ count: 1, messages: [{ body: { amount } }] })),
  });
  const shifted = (live, made) =>
    told(compareSamples([{ route: ROUTE, version: '1', live, made }]));

  test.each([
    [[1250], [12.5], true],
    [[1250], [13], false],
    [[100], [1], false],
    [[1250, 980, 2100], [14.2, 11, 19.9], true],
    [[1250, 3, 90_000], [14.2, 0.1, 800], false],
  ])('%j and then %j differ in scale: %s', (before, after, isShift) => {
    const expected = isShift ? ['scale bill/amount'] : [];
    expect(shifted([setOf('a', before)], [setOf('a', after)])).toEqual(expected);
  });

  test('sampling another state more often is no shift', () => {
    const sets = (small, large) => [
      setOf(
        'small',
        times(small, () => pick(5, 6)),
      ),
      setOf(
        'large',
        times(large, () => pick(5000, 6000)),
      ),
    ];
    expect(shifted(sets(100, 10), sets(10, 100))).toEqual([]);
  });

  test('a change from cents to dollars stops the deploy of a receiver that asks, and reaches the broker', async () => {
    const interaction = expects({ properties: { amount: {} } }, { failOnShift: ['scale'] });
    const live = await liveTeam({ sends: { amount: 1250 } }, interaction);
    const { status, stdout } = await live.sender('s2', {
      sends: { amount: 12.5 },
      flags: ['--json'],
    });
    const shift = { ...ROUTE, kind: 'scale', ratio: 0.01, baselineVersion: 's1' };
    expect(JSON.parse(stdout).interactions[0].shifts).toMatchObject([shift]);
    expect(status).toBe(1);
    expect(await live.expectAnswer('shop', 's2', NO)).toContain('100 times smaller');
    await live.waive('r1', waiver('shift'));
    await live.expectAnswer('shop', 's2', YES);

    const cwd = folderWith({
      'old.jsonl': linesOf(bills()),
      'new.jsonl': linesOf(bills(() => ({ note: 'N/A' }))),
    });
    await live.cli(
      ['replay', 'new.jsonl', '--baseline', 'old.jsonl', '-e', 'prod', '--publish'],
      cwd,
    );
    const path = './agent-pact/environments/prod/replay-summaries';
    expect(await live.broker.request('GET', path)).toMatchObject({
      summaries: [{ shifts: [{ ...ROUTE, kind: 'placeholder', path: '/note' }] }],
    });
  }, 60_000);
});
