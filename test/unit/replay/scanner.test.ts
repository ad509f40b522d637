import { writeSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { resolveSchema } from '../../../src/schema/resolve.ts';
import { Dice } from '../../support/random-schema.ts';
import { MAPPING, messageShape, randomLine, scannerTrial } from '../../support/scanner-trial.ts';

// SCANNER_LINES=10000000 runs it at length.
const LINES = Number(process.env.SCANNER_LINES ?? 24_000);
const LINES_PER_SCHEMA = Math.max(80, LINES / 25_000);

test('never accepts what the parser, the validator or the diagnosis rejects', () => {
  const totals = { lines: 0, sound: 0, accepted: 0, outlined: 0 };
  for (let seed = 1; totals.lines < LINES; seed++) {
    const dice = new Dice(seed);
    let [schemas, value]: [unknown[], () => unknown] = [[], () => null];
    if (seed % 2) {
      const { sender, receiver, values } = dice.pair();
      const pool = values();
      [schemas, value] = [[receiver, sender], () => dice.pick(pool)];
    } else {
      const [schema, make] = messageShape(dice);
      [schemas, value] = [[schema, dice.below(2) ? schema : messageShape(dice, 1)[0]], make];
    }
    const isMapped = seed % 5 === 0;
    const trial = scannerTrial(
      schemas.slice(0, 1 + dice.below(2)).map((one) => resolveSchema(one)),
      isMapped ? MAPPING : undefined,
    );
    for (let index = 0; index < LINES_PER_SCHEMA; index++) {
      const { isSound, isAccepted, isOutlined } = trial(randomLine(dice, value(), isMapped));
      totals.lines++;
      totals.sound += Number(isSound);
      totals.accepted += Number(isAccepted);
      totals.outlined += Number(isOutlined === true);
      if (totals.lines % 500_000 === 0) writeSync(2, `${JSON.stringify(totals)}\n`);
    }
  }
  expect(totals.sound).toBeGreaterThan(0.2 * totals.lines);
  expect(totals.sound).toBeLessThan(0.8 * totals.lines);
  expect(totals.accepted).toBeGreaterThan(0.85 * totals.sound);
  expect(totals.outlined).toBeGreaterThan(0.05 * totals.lines);
}, 3_600_000);

test('a number that overflows is judged alike where no type is named', () => {
  const schema = {
    required: ['a'],
    properties: { b: { if: { not: { type: 'object' } }, else: false } },
  };
  const line = '{"from":"a","to":"b","type":"t","body":{"b":1e999}}';
  expect(scannerTrial([resolveSchema(schema)])(line)).toMatchObject({ isOutlined: true });
});

describe('accepts what libraries really emit', () => {
  const Tree = z.object({
    name: z.string(),
    get children() {
      return z.array(Tree).optional();
    },
  });
  const Task = z.object({
    id: z.uuid(),
    owner: z.email().nullable(),
    due: z.iso.datetime().optional(),
    labels: z.record(z.string(), z.int()),
    pair: z.tuple([z.string(), z.number()]),
    part: z.discriminatedUnion('kind', [
      z.object({
        kind: z.literal('text'),
        text: z.string().min(2),
        isDraft: z.boolean().optional(),
      }),
      z.object({ kind: z.literal('tree'), tree: Tree }),
    ]),
  });
  const task = {
    part: { tree: { name: 'ñ', children: [{ name: '🚀', children: [] }] }, kind: 'tree' },
    id: '3f2b8c1e-7a4d-4e9b-8c55-0d1e2f3a4b5c',
    owner: 'ana@example.com',
    due: '2027-01-31T09:30:00Z',
    labels: { año: 1 },
    pair: ['x', 1e21],
  };
  const sides = (['input', 'output'] as const).map((io) =>
    resolveSchema(z.toJSONSchema(Task, { io })),
  );
  const line = (body: unknown) => ({ body, type: 't', to: 'b', from: 'a', side: 'sender' });

  test('for both sides of a Zod schema at once, compact or as Python writes', () => {
    const trial = scannerTrial(sides);
    const python = JSON.stringify(line(task), null, 1)
      .replace(/,\n */g, ', ')
      .replace(/\n */g, '')
      .replace(
        /[\u0080-\uffff]/g,
        (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
      );
    expect(trial(JSON.stringify(line(task))).isAccepted).toBe(true);
    expect(trial(python).isAccepted).toBe(true);
  });

  test('with an undeclared key, unless it is a look-alike', () => {
    const trial = scannerTrial(sides.slice(0, 1));
    const withPart = (more: object) =>
      JSON.stringify(line({ ...task, part: { kind: 'text', text: 'hi', ...more } }));
    expect(trial(withPart({ trace: [1] })).isAccepted).toBe(true);
    expect(trial(withPart({ is_draft: true }))).toMatchObject({
      isSound: false,
      isAccepted: false,
    });
  });

  test("for Pydantic's tagged union, whose tags have defaults", () => {
    const model = (tag: string) => ({
      type: 'object',
      properties: { kind: { const: tag, default: tag } },
    });
    const oneOf = [{ $ref: '#/$defs/Cat' }, { $ref: '#/$defs/Dog' }];
    const root = resolveSchema({
      $defs: { Cat: model('cat'), Dog: model('dog') },
      anyOf: [{ oneOf }, { type: 'null' }],
    });
    const verdicts = [{ kind: 'dog' }, null, {}].map(
      (body) => scannerTrial([root])(JSON.stringify(line(body))).isAccepted,
    );
    expect(verdicts).toEqual([true, true, false]);
  });

  test.each([30, 31, 100])('with %i required fields, and misses none', (amount) => {
    const keys = Array.from({ length: amount }, (_, index) => `field${index}`);
    const trial = scannerTrial([resolveSchema({ required: keys })]);
    const without = (absent: string) =>
      JSON.stringify(
        line(Object.fromEntries(keys.filter((key) => key !== absent).map((key) => [key, 1]))),
      );
    expect(['', ...keys].filter((absent) => trial(without(absent)).isAccepted)).toEqual(['']);
  });
});

test('an object that opens twice is not accepted', () => {
  const trial = scannerTrial([resolveSchema({ properties: { a: { type: 'integer' } } })]);
  const route = '"from":"a","to":"b","type":"t"';
  const lines = [`{"time":1{"time":2,${route},"body":{}}`, `{${route},"body":{"a":1{"a":2}}`];
  expect(lines.map((line) => trial(line).isAccepted)).toEqual([false, false]);
});

test('a required field that stands twice does not make up for another', () => {
  const keys = Array.from({ length: 40 }, (_, index) => `f${index}`);
  const trial = scannerTrial([
    resolveSchema({ required: keys, properties: { inner: { $ref: '#' } } }),
  ]);
  const fields = (names: string[]) => names.map((key) => `"${key}":1`).join();
  const body = `{${fields(keys.slice(0, -1))},"inner":{${fields(keys)}},"f38":1}`;
  expect(trial(`{"from":"a","to":"b","type":"t","body":${body}}`).isAccepted).toBe(false);
});

test('text from a schema is never run', () => {
  const trap = '");globalThis.wasRun=1;("`${globalThis.wasRun=1}`*/\u2028';
  const trial = scannerTrial([
    resolveSchema({ properties: { [trap]: { const: trap } }, required: [trap] }),
  ]);
  expect(
    trial(JSON.stringify({ from: trap, to: 'b', type: 't', body: { [trap]: trap } })).isAccepted,
  ).toBe(true);
  expect(globalThis).not.toHaveProperty('wasRun');
});
