import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { prove as proveWith } from '../../../src/checks/prove/prove.ts';
import { type Finding, isError } from '../../../src/model/finding.ts';
import { isObject, type Json } from '../../../src/support/json.ts';
import { matchesPointer, valueAt } from '../../../src/support/pointer.ts';
import { applyWaivers } from '../../../src/model/waiver.ts';
import { proveParties } from '../../../src/schema/prove/prove.ts';
import type { Proof, ProofFinding } from '../../../src/schema/prove/types.ts';
import { type Checker, createChecker } from '../../../src/schema/checker.ts';
import type { JsonSchema } from '../../../src/schema/types.ts';
import { accepts } from '../../../src/schema/validate.ts';
import { Dice, seeds } from '../../support/random-schema.ts';

const prove: typeof proveWith = (sender, receiver, options) =>
  proveWith(sender, receiver, { ...options, exhaustive: true });

const route = { from: 'a', to: 'b', type: 't' };

/** What stands once each `code path` is waived: the errors, or whether the proof is then settled. */
function afterWaiving(proof: Proof, ...waived: string[]): string[] | string {
  const waivers = waived.map((text) => {
    const [code = '', path = ''] = text.split(' ');
    return { ...route, code, path, reason: 'known', expires: '2999-01-01' };
  });
  const errors = applyWaivers(proof.findings, route, waivers).filter(isError);
  if (errors.length > 0) return errors.map(({ code, path }) => `${code} ${path}`).toSorted();
  const isOpen = applyWaivers(proof.findings, route, waivers).some(
    ({ code }) => code === 'more-breaks',
  );
  expect(isOpen).toBe(!proof.isExhaustive);
  return proof.isExhaustive ? 'holds' : 'undecided';
}

const currency = (...values: [string, ...string[]]) => z.object({ cur: z.enum(values) });

describe('a waiver hides no other break', () => {
  test('of another code at its place', () => {
    const proof = prove(currency('EUR', 'eur', 'GBP'), currency('EUR', 'USD'));
    expect(proof.findings.map(({ code, witness = proof.witness }) => [code, witness])).toEqual([
      ['enum-near-miss', { cur: 'eur' }],
      ['not-in-enum', { cur: 'GBP' }],
    ]);
    expect(afterWaiving(proof, 'enum-near-miss /cur')).toEqual(['not-in-enum /cur']);
    expect(afterWaiving(proof, 'enum-near-miss /cur', 'not-in-enum /cur')).toBe('holds');
  });

  test('of a spelling that a free string may have, which is shown only then', () => {
    const proof = prove(z.object({ n: z.string() }), z.object({ n: z.number() }));
    expect(afterWaiving(proof)).toEqual(['wrong-type /n']);
    expect(afterWaiving(proof, 'wrong-type /n')).toEqual(['number-as-string /n']);
  });

  test('in another item', () => {
    const proof = prove(z.array(currency('EUR', 'eur')), z.array(currency('EUR')));
    expect(afterWaiving(proof, 'enum-near-miss /0/cur')).toEqual(['enum-near-miss /0/cur']);
    expect(afterWaiving(proof, 'enum-near-miss /*/cur')).toBe('holds');
  });

  test('in another place of a tuple, or under another key', () => {
    const pair = prove(z.tuple([z.null(), z.null()]), z.array(z.string()));
    expect(afterWaiving(pair, 'wrong-type /0')).toEqual(['wrong-type /1']);
    expect(afterWaiving(pair, 'wrong-type /0', 'wrong-type /1')).toBe('holds');
    const extras = prove(
      z.object({ x: z.null().optional(), y: z.null().optional() }),
      z.strictObject({}),
    );
    expect(afterWaiving(extras, 'extra-field /x')).toEqual(['extra-field /y']);
  });

  test('in another branch', () => {
    const union = (one: z.ZodObject, two: z.ZodObject) =>
      z.discriminatedUnion('kind', [
        one.extend({ kind: z.literal('one') }),
        two.extend({ kind: z.literal('two') }),
      ]);
    const sender = union(currency('eur'), currency('eur', 'GBP'));
    const proof = prove(sender, union(currency('EUR'), currency('EUR')));
    expect(afterWaiving(proof, 'enum-near-miss /cur')).toEqual(['not-in-enum /cur']);
  });

  test('behind a rename that is not always sent', () => {
    const sender = z.object({ order_id: z.string().optional() });
    const proof = prove(sender, z.object({ orderId: z.string() }));
    expect(afterWaiving(proof, 'missing-field /orderId')).toEqual(['lookalike-field /order_id']);
  });

  test('through a field that an open sender does not declare', () => {
    const receiver = z.object({ note: z.string() });
    const open = { type: 'object', properties: { id: { type: 'string' } } };
    expect(afterWaiving(prove(open, receiver), 'missing-field /note')).toEqual([
      'undeclared-field /note',
    ]);
    expect(afterWaiving(prove(open, receiver, { declaredOnly: true }), 'missing-field /note')).toBe(
      'holds',
    );
  });

  test('at every depth, or beyond what can be listed', () => {
    const tree = (name: JsonSchema) => ({
      type: 'object',
      properties: { name, child: { $ref: '#' } },
      additionalProperties: false,
    });
    expect(prove(tree({ type: 'null' }), tree({ type: 'string' })).isExhaustive).toBe(false);
    const wide = (field: JsonSchema) => {
      const keys = Array.from({ length: 1100 }, (_, index) => `k${index}`);
      return {
        type: 'object',
        properties: Object.fromEntries(keys.map((k) => [k, field])),
        required: keys,
      };
    };
    expect(prove(wide({ type: 'null' }), wide({ type: 'string' })).isExhaustive).toBe(false);
  });

  test('that the sender’s own rule may or may not prevent', () => {
    const sender = { schema: { enum: ['eur', 'GBP'] }, accepts: (value: Json) => value === 'eur' };
    const proof = proveParties(sender, { schema: { enum: ['EUR'] } }, { exhaustive: true });
    expect(afterWaiving(proof, 'enum-near-miss ')).toBe('undecided');
  });
});

test.each([
  [
    'missing-field /note',
    z.object({ id: z.string() }),
    z.object({ id: z.string(), note: z.string() }),
  ],
  ['enum-near-miss /cur', currency('EUR', 'eur'), currency('EUR', 'USD')],
  ['lookalike-field /order_id', z.object({ order_id: z.uuid() }), z.object({ orderId: z.uuid() })],
  ['lookalike-field /a_b', z.object({ a_b: z.null() }), z.object({ aB: z.null().optional() })],
  ['wrong-type /n', z.object({ n: z.number() }), z.object({ n: z.string() })],
  ['out-of-range /n', z.object({ n: z.int() }), z.object({ n: z.int().positive() })],
  [
    'missing-field /b',
    z.object({ a: z.string() }),
    z.union([z.object({ a: z.string(), b: z.string() }), z.object({ c: z.number() })]),
  ],
])('one waived %s settles a proof with nothing else wrong', (waived, sender, receiver) => {
  expect(afterWaiving(prove(sender, receiver), waived)).toBe('holds');
});

const LEAVES: [JsonSchema, Json[]][] = [
  [
    { type: 'string' },
    ['', 'x', 'eur', 'EUR', ' 12', 'True', '{}', '[1]', '{', '```json {}```', 'a long text'],
  ],
  [{ type: 'string', maxLength: 3 }, ['', 'x', 'eur', '1', '[]']],
  [{ type: 'string', minLength: 2, pattern: '^[A-Z]+$' }, ['EUR', 'GBP', 'EURO', 'TRUE']],
  [{ enum: ['EUR', 'USD'] }, ['EUR', 'USD']],
  [{ enum: ['EUR', 'eur', 'GBP', '7', null] }, ['EUR', 'eur', 'GBP', '7', null]],
  [{ type: 'number' }, [0, -1, 0.5, 7, 2 ** 60]],
  [{ type: 'integer', minimum: 0, multipleOf: 2 }, [0, 2, 2 ** 60]],
  [{ type: ['boolean', 'null'] }, [true, null]],
];
const NAMES = ['id', 'order_id', 'orderId', 'orderid2', 'version', 'note'];

/** A schema as agents write them, with a way to make its messages. */
function shape(dice: Dice, depth: number): [JsonSchema, () => Json] {
  const kind =
    depth === 0
      ? 'leaf'
      : dice.pick(['leaf', 'object', 'object', 'object', 'list', 'union', 'tagged']);
  const object = (tag?: string): [JsonSchema, () => Json] => {
    const names = new Set(dice.some(1, 3, () => dice.pick(NAMES)));
    const fields = [...names].map((name) => ({
      name,
      isRequired: dice.below(3) > 0,
      own: shape(dice, depth - 1),
    }));
    if (tag) fields.push({ name: 'kind', isRequired: true, own: [{ const: tag }, () => tag] });
    const schema = {
      type: 'object',
      properties: Object.fromEntries(fields.map(({ name, own }) => [name, own[0]])),
      required: fields.filter(({ isRequired }) => isRequired).map(({ name }) => name),
      additionalProperties: dice.below(2) === 0,
    };
    const sent = () => fields.filter(({ isRequired }) => isRequired || dice.below(2) === 0);
    return [schema, () => Object.fromEntries(sent().map(({ name, own }) => [name, own[1]()]))];
  };
  if (kind === 'object') return object();
  if (kind === 'leaf') {
    const [schema, values] = dice.pick(LEAVES);
    return [schema, () => dice.pick(values)];
  }
  if (kind === 'list') {
    const [items, make] = shape(dice, depth - 1);
    return [{ type: 'array', items }, () => dice.some(0, 3, make)];
  }
  const branches =
    kind === 'union'
      ? [shape(dice, depth - 1), object()]
      : [object('first'), object(dice.pick(['second', 'Second', 'third']))];
  return [{ anyOf: branches.map(([schema]) => schema) }, () => dice.pick(branches)[1]()];
}

const withThoseBehind = (findings: ProofFinding[]): ProofFinding[] =>
  findings.flatMap((finding) => [finding, ...(finding.behind ?? [])]).filter(isError);

const numRuns = Number(process.env.PROVE_CASES ?? 200);
const firstSeed = Number(process.env.PROVE_SEED ?? 1);

/** A look-alike is a rejection only if any other name for its key leaves a field missing or extra. */
function isRejection(checker: Checker, message: Json, { code, path, fix }: Finding): boolean {
  // Like a look-alike, a wrapper is also flagged in messages that the schema accepts.
  if (code === 'wrapped-fields') return !accepts(checker.root, message);
  if (code !== 'lookalike-field') return true;
  const parent = path.slice(0, path.lastIndexOf('/'));
  const renamed = structuredClone(message);
  const fields = valueAt(renamed, parent) as Record<string, Json>;
  delete fields[path.slice(parent.length + 1)];
  fields.zzzz = null;
  const places = [`${parent}/zzzz`, `${parent}/${/to (.*)\.$/.exec(fix)?.[1]}`];
  return checker.check(renamed).some((found) => places.includes(found.path));
}

interface Trial {
  sender: JsonSchema;
  receiver: JsonSchema;
  values: () => Json[];
}

/** Holds each exhaustive proof against the real checker, and gives the share of breaking ones that are. */
function shareExhaustive(makeTrial: (dice: Dice) => Trial, declaredOnly: boolean): number {
  let [breaking, exhaustive] = [0, 0];
  const property = fc.property(seeds, (seed) => {
    const { sender, receiver, values } = makeTrial(new Dice(seed));
    const proof = proveParties(
      { schema: sender },
      { schema: receiver },
      { declaredOnly, exhaustive: true },
    );
    if (proof.verdict !== 'breaking') return;
    breaking++;
    const [own, checker] = [createChecker({ schema: sender }), createChecker({ schema: receiver })];
    const listed = withThoseBehind(proof.findings);
    const pair = JSON.stringify({
      sender,
      receiver,
      listed: listed.map((f) => [f.code, f.standsFor ?? f.path]),
    });
    for (const { code, rejectedAs = code, path, witness = proof.witness } of listed) {
      if (code === 'lookalike-field') continue;
      expect(accepts(own.root, witness), pair).toBe(true);
      expect(checker.check(witness), pair).toContainEqual(
        expect.objectContaining({ code: rejectedAs, path }),
      );
    }
    if (!proof.isExhaustive) return;
    exhaustive++;
    const isListed = ({ code, path }: Finding) =>
      listed.some((finding) => {
        const reach = finding.standsFor ?? finding.path;
        if (finding.code !== 'undeclared-field')
          return finding.code === code && matchesPointer(reach, path);
        return matchesPointer(reach.replace(/[^/]+$/, '*'), path);
      });
    for (const value of values().filter((each) => accepts(own.root, each))) {
      const unlisted = checker
        .check(value)
        .filter((found) => !isListed(found) && isRejection(checker, value, found));
      expect(unlisted, `${JSON.stringify(value)} in ${pair}`).toEqual([]);
    }
  });
  fc.assert(property, { seed: firstSeed, numRuns });
  return exhaustive / breaking;
}

test('an exhaustive proof names every finding of random messages', { timeout: 0 }, () => {
  const trial = (dice: Dice): Trial => {
    const [sender, make] = shape(dice, 2);
    return { sender, receiver: shape(dice, 2)[0], values: () => dice.some(60, 60, make) };
  };
  expect(shareExhaustive(trial, true)).toBeGreaterThan(0.9);
});

test('and so it does for the undeclared fields of an open sender', { timeout: 0 }, () => {
  const trial = (dice: Dice): Trial => {
    const [[sender, make], [receiver]] = [shape(dice, 1), shape(dice, 1)];
    const stray = () => ({ [dice.pick(['note', 'version'])]: dice.pick(dice.pick(LEAVES)[1]) });
    const mixed = (value: Json) => (isObject(value) ? { ...stray(), ...value } : value);
    return { sender, receiver, values: () => dice.some(60, 60, () => mixed(make())) };
  };
  expect(shareExhaustive(trial, false)).toBeGreaterThan(0.85);
});

test('and so it does with every keyword', { timeout: 0 }, () => {
  expect(shareExhaustive((dice) => dice.pair(), false)).toBeGreaterThan(0.75);
});

test('waiving all that a brief proof lists does not settle it', () => {
  const sides = [{ type: 'null' }, { type: 'boolean' }] as const;
  const listed = proveWith(...sides).findings.map(({ code, path }) => `${code} ${path}`);
  expect(afterWaiving(proveWith(...sides), ...listed)).toBe('undecided');
  expect(afterWaiving(prove(...sides), ...listed)).toBe('holds');
});
