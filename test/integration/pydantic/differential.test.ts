// Real Pydantic is the oracle: every value is tried in every kind of field.
import { beforeAll, expect, test } from 'vitest';
import { madeUpExample } from '../../../src/checks/expect/made-up.ts';
import { acceptedBy, sentBy } from '../../../src/contracts/pydantic/export-pydantic.ts';
import { loadModels } from '../../../src/contracts/pydantic/python.ts';
import { createChecker } from '../../../src/schema/checker.ts';
import { proveParties } from '../../../src/schema/prove/prove.ts';
import { parseNoting } from '../../../src/support/numerals.ts';
import { run } from '../../support/cli.ts';
import { VALUES } from './values.ts';

const PYTHON = process.env.TEST_PYTHON ?? 'python3';

/** For each value, what the model then writes, or null if it refuses it. */
let verdicts: Record<string, ([unknown] | null)[]>;
let lossy: string[];
const sides = new Map();

beforeAll(async () => {
  process.env.PYTHONPATH = import.meta.dirname;
  const oracle = await run(PYTHON, ['-B', '-m', 'field_types'], { input: JSON.stringify(VALUES) });
  if (oracle.status !== 0) throw new Error(oracle.stderr);
  ({ verdicts, lossy } = oracle.json);
  const names = Object.keys(verdicts);
  const { models, close } = await loadModels(
    names.map((name) => ({ model: `field_types:M_${name}` })),
    PYTHON,
  );
  await close();
  for (const [index, { core }] of models.entries()) {
    sides.set(names[index], { accepted: acceptedBy(core), sent: sentBy(core) });
  }
}, 120_000);

const messageWith = (value) => parseNoting(`{"v":${value}}`);
const passes = (checker, message) =>
  checker
    .check(message)
    .every(({ severity, code }) => severity !== 'error' || code === 'lookalike-field');
const show = (name, text) => `${name}: ${text.slice(0, 80)}`;
const prove = (sender, receiver) =>
  proveParties(sides.get(sender).sent, sides.get(receiver).accepted, {});

test('only what holds code or cannot be carried has a loss', () => {
  const withLosses = [...sides].filter(([, { accepted }]) => accepted.losses).map(([name]) => name);
  expect(withLosses).toEqual(lossy);
  expect(sides.size - lossy.length).toBeGreaterThan(80);
});

test('we pass no message that Pydantic rejects, and fail none that it takes', () => {
  const [falsePasses, falseAlarms] = [[], []];
  for (const [name, { accepted }] of sides) {
    const checker = createChecker(accepted);
    expect(verdicts[name].some(Boolean), name).toBe(true);
    for (const [index, value] of VALUES.entries()) {
      const [ours, theirs] = [passes(checker, messageWith(value)), !!verdicts[name][index]];
      if (theirs && !ours) falseAlarms.push(show(name, value));
      // Where there is a loss, the schema's yes is no pass.
      if (ours && !theirs && !accepted.losses) falsePasses.push(show(name, value));
    }
  }
  expect({ falsePasses, falseAlarms }).toEqual({ falsePasses: [], falseAlarms: [] });
}, 120_000);

test('the same holds for models that are put together at random, with random settings', async () => {
  const oracle = await run(PYTHON, ['-B', '-m', 'composed'], { input: JSON.stringify(VALUES) });
  expect(oracle.status, oracle.stderr).toBe(0);
  const names = Object.keys(oracle.json);
  const wanted = names.map((name) => ({ model: `composed:${name}` }));
  const { models, close } = await loadModels(wanted, PYTHON);
  await close();
  const disagreements = [];
  const counts = { exact: 0, taken: 0, refused: 0 };
  for (const [index, name] of names.entries()) {
    const accepted = acceptedBy(models[index].core);
    const checker = createChecker(accepted);
    if (!accepted.losses) counts.exact++;
    const wrong = oracle.json[name].filter(([text, theirs]) => {
      counts[theirs ? 'taken' : 'refused']++;
      return passes(checker, parseNoting(text)) !== theirs && (theirs || !accepted.losses);
    });
    if (wrong.length > 0) disagreements.push(`${name}: ${wrong[0].join(' ')}`);
  }
  expect(disagreements).toEqual([]);
  expect(Math.min(counts.exact / 0.7, counts.taken / 20, counts.refused / 20)).toBeGreaterThan(
    names.length,
  );
}, 120_000);

test('beside a loss, no message that Pydantic rejects is proved', () => {
  const proved = lossy.flatMap((name) => {
    const checker = createChecker(sides.get(name).accepted);
    const rejected = VALUES.filter(
      (v, index) => !verdicts[name][index] && passes(checker, messageWith(v)),
    );
    return rejected
      .filter((_, index) => name === 'email' || index % 40 === 0)
      .filter(
        (v) => proveParties({ schema: { const: messageWith(v) } }, sides.get(name).accepted, {}).ok,
      )
      .map((value) => show(name, value));
  });
  expect(proved).toEqual([]);
}, 120_000);

test("a sender's schema allows all that its model writes", () => {
  const refused = [...sides].flatMap(([name, { sent }]) => {
    const checker = createChecker(sent);
    const written = verdicts[name].flatMap((each) => each ?? []);
    // A float that is not finite is written as null, which we hold against the sender.
    const isFloat = /float|tenths|bounded_union/.test(name);
    return written
      .filter((message) => !passes(checker, message) && !(isFloat && message.v === null))
      .map((message) => show(name, JSON.stringify(message)));
  });
  expect([...new Set(refused)]).toEqual([]);
}, 120_000);

test('an example can be made for each, and the model is proved to take what it writes', () => {
  const unproved = [...sides]
    .filter(([name]) => !lossy.includes(name))
    .flatMap(([name, { accepted }]) => {
      expect(() => madeUpExample(accepted), name).not.toThrow();
      const { verdict } = prove(name, name);
      return verdict === 'compatible' ? [] : [`${name} ${verdict}`];
    });
  // These do write what they would not take, or may: a tuple in a set, or a field without its alias.
  expect(unproved).toEqual([
    'lowered unknown',
    ...'any_set strict_keys computed alias choices alias_path closed_alias closed_choices bad_default'
      .split(' ')
      .map((name) => `${name} breaking`),
  ]);
}, 120_000);

test('no sender is proved for a receiver that refuses something that it writes', () => {
  const checkers = [...sides].map(([name, { accepted }]) => [name, createChecker(accepted)]);
  const proved = [...sides.keys()].flatMap((sender, row) => {
    // A float that is not finite is written as null, which a sender's schema does not allow for.
    const own = createChecker(sides.get(sender).sent);
    const written = verdicts[sender]
      .flatMap((each) => each ?? [])
      .filter((each) => passes(own, each));
    return checkers
      .filter((_, column) => (row + column) % 5 === 0)
      .filter(([, checker]) => written.some((message) => !passes(checker, message)))
      .filter(([receiver]) => prove(sender, receiver).ok)
      .map(([receiver]) => `${sender} to ${receiver}`);
  });
  expect(proved).toEqual([]);
}, 120_000);

test.for([
  ['decimal', 'price', 'breaking'],
  ['price', 'decimal', 'compatible'],
  ['str', 'uuid4', 'breaking'],
  ['uuid', 'uuid4', 'breaking'],
  ['uuid4', 'uuid', 'compatible'],
  ['datetime', 'aware', 'breaking'],
  ['naive', 'datetime', 'compatible'],
  ['date', 'datetime', 'compatible'],
  ['int', 'decimal', 'compatible'],
  ['str', 'int', 'breaking'],
  ['http', 'url', 'compatible'],
  ['int', 'after', 'unknown'],
  ['capped', 'price', 'compatible'],
  ['money', 'cents', 'compatible'],
  ['cents', 'money', 'breaking'],
])('a sender of %s and a receiver of %s are %s', ([sender, receiver, verdict]) => {
  expect(prove(sender, receiver).verdict).toBe(verdict);
});

test("a change to one of a receiver's many aliased fields is decided", async () => {
  const wanted = [{ model: 'field_types:Wide' }, { model: 'field_types:Wider' }];
  const { models, close } = await loadModels(wanted, PYTHON);
  await close();
  const [old, current] = models.map(({ core }) => acceptedBy(core));
  expect(proveParties(old, current, {}).verdict).toBe('compatible');
  expect(proveParties(current, old, {}).verdict).toBe('breaking');
});
