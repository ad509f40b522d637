import { expect, test, vi } from 'vitest';
import { createEngine } from '../../../src/checks/replay/engine.ts';
import { toFilter } from '../../../src/checks/replay/filter.ts';
import type { ReplayJob } from '../../../src/checks/replay/job.ts';
import { RouteFindings } from '../../../src/checks/replay/route-findings.ts';
import { Dice } from '../../support/random-schema.ts';
import { messageShape, placeIn, spell } from '../../support/scanner-trial.ts';
import { line, pactWith, replayOf, summary } from './support.ts';

// OUTLINE_SEEDS=20000 runs it at length.
const SEEDS = Number(process.env.OUTLINE_SEEDS ?? 100);
const ROUTE = { from: 'shop', to: 'billing', type: 'order' };

const TEXTS = [
  ...'7|-1.5|007|1e3|+1| 1|e|true|False |null|N/A|-||none |low|Low|lowr|two words|é'.split('|'),
  ...'[1]|{"a":1}|```json {}|<think>|a {"b"|"a"|[redacted]|2027-01-31 09:30:00Z'.split('|'),
];
const KEYS = ['k', 'Key', 'dryRun', 'dry-', 'a b', 'a/b', 'größe', 'n123456', 'a@b.c', 'input'];

function anyScalar(dice: Dice): unknown {
  const n = dice.below(500);
  return dice.pick([n, n, n + 0.5, `${n}`, `w${n}`, null, true, dice.pick([...TEXTS, 2 ** 60])]);
}

/** Gives variants of `value` that are spoilt at the same places, each time by other keys and values. */
function spoiler(dice: Dice, value: unknown): () => unknown {
  if (typeof value !== 'object' || !value || dice.below(15) === 0)
    return dice.below(3) ? () => value : () => anyScalar(dice);
  const members = Object.entries(value).map(([key, each]) => [key, spoiler(dice, each)] as const);
  if (Array.isArray(value)) return () => members.map(([, make]) => make());
  const [most, stem] = [dice.pick([0, 0, 1, 4, 40]), dice.pick(KEYS)];
  const newKey = () => (dice.below(9) ? stem : dice.pick(KEYS)) + String(dice.below(300) || '');
  return () =>
    Object.fromEntries([
      ...members.map(([key, make]) => [key, make()]),
      ...dice.some(0, most, () => [newKey(), anyScalar(dice)]),
    ]);
}

function shapeOf(dice: Dice): [object, () => unknown] {
  const [schema, make] = messageShape(dice, 2);
  const record = { type: 'object', additionalProperties: schema };
  return dice.pick<[object, () => unknown]>([
    [schema, make],
    [
      { properties: { id: schema, dryRun: {} }, additionalProperties: false },
      () => ({ id: make() }),
    ],
    [record, () => ({ a: make(), b: make() })],
    [{ additionalProperties: { enum: ['low', 'high'] } }, () => ({ a: 'low' })],
    [
      { properties: { id: {}, all: record }, required: ['id'] },
      () => ({ id: 1, all: { a: make() } }),
    ],
  ]);
}

function jobOf(dice: Dice, schemas: object[], body: unknown): ReplayJob {
  const code = dice.pick(['wrong-type', 'extra-field']);
  const waiver = { ...ROUTE, code, path: placeIn(dice, body), reason: '', expires: '2999-01-01' };
  return {
    expectations: schemas.map((schema, index) => ({
      ...ROUTE,
      owner: index ? 'sender' : 'receiver',
      choices: [{ schema: { ...schema } }],
      content: dice.below(6) ? undefined : `pact${index}`,
    })),
    published: [],
    filter: toFilter({}),
    ...dice.pick([{}, {}, { values: true }, { timeline: true }, { waivers: [waiver] }]),
  };
}

async function tallyOf(job: ReplayJob, text: string, isParsed: boolean) {
  const engine = await createEngine(job);
  // Lines that come together with one which is not UTF-8 are all parsed.
  const chunk = Buffer.concat([Buffer.from(text), Buffer.from(isParsed ? [0xff, 0x0a] : [])]);
  await engine.feed(chunk, { order: 0, file: '', line: 1 });
  const { routes, groups, rejections } = engine.takeTally();
  return { routes, groups, rejections };
}

test('wrong lines come to the same tally whether they are outlined or parsed', async () => {
  const countKnown = vi.spyOn(RouteFindings.prototype, 'countKnown');
  let outlined = 0;
  for (let seed = 1; seed <= SEEDS; seed++) {
    const dice = new Dice(seed);
    const [schema, make] = shapeOf(dice);
    const second = dice.pick([[], [], [{ ...schema, title: 'twin' }], [shapeOf(dice)[0]]]);
    const spoilers = dice.some(1, 2, () => spoiler(dice, make()));
    const sample = spoilers[0]!();
    const place = placeIn(dice, sample) || '/x';
    const marks = dice.pick([
      {},
      {},
      {},
      { redacted: [place] },
      { redacted: [place], masked: [place] },
    ]);
    const oddness = dice.pick([0, 0, 5]);
    let text = '';
    for (let n = 0; n < 100 && text.length < 200_000; n++) {
      const time = new Date(1.8e12 + 1000 * n - (dice.below(20) ? 0 : 50_000));
      const rest = JSON.stringify({ time, ...ROUTE, ...(dice.below(9) ? marks : {}) }).slice(1);
      text += `{"body":${spell(dice, dice.pick(spoilers)(), oddness)},${rest}\n`;
    }
    const job = jobOf(dice, [schema, ...second], sample);
    const about = `seed ${seed}: ${JSON.stringify(job)}`;
    expect(await tallyOf(job, text, false), about).toEqual(await tallyOf(job, text, true));
    outlined += countKnown.mock.results.filter(({ value }) => value).length;
    countKnown.mockClear();
  }
  countKnown.mockRestore();
  expect(outlined).toBeGreaterThan(25 * SEEDS);
}, 3_600_000);

test('each stray key beyond those that are listed is still counted, once for each message', async () => {
  const schema = {
    items: { properties: { id: {} }, required: ['id'], additionalProperties: false },
  };
  const lines = Array.from({ length: 2000 }, (_, n) => {
    const item = { id: 1, [`a${1000 + n}`]: 1, [`b${1000 + n}`]: 1, [`n${n}@example.com`]: 1 };
    return line([item, item]);
  });
  const files = { 'pacts/billing-shop.json': pactWith(schema) };
  const groups = summary(await replayOf(lines.join(''), {}, files));
  expect(groups).toHaveLength(1001);
  expect(groups).toEqual(
    expect.arrayContaining([
      '/*/* extra-field 2000@1',
      '/*/a1998 extra-field 1@999',
      '/** extra-field 3001@1',
    ]),
  );
});
