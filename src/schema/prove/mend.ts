// Makes up messages that meet rules. It solves nothing: it tries the values that a rule itself
// computes in the places that the rule reads, and keeps a change that breaks fewer conditions.
import type { ASTNode } from '@marcbachmann/cel-js';
import { InputError } from '../../support/input-error.ts';
import { isComposite, type Json } from '../../support/json.ts';
import { isWithin, pointerKeys, valueAt } from '../../support/pointer.ts';
import type { Checker } from '../checker.ts';
import { memoized } from '../nodes.ts';
import type { SchemaNode } from '../types.ts';
import { accepts } from '../validate.ts';
import { compile } from '../rules/evaluate.ts';
import { inspect } from '../rules/inspect.ts';
import { type CompiledRule, parseRule } from '../rules/rules.ts';
import { callOf, childrenOf } from '../rules/syntax.ts';
import { asTimestamp, Hidden, HIDDEN, NoValue, renewBudget, Time } from '../rules/values.ts';

import { resolveSchema } from '../resolve.ts';
import { exampleOf } from './example.ts';
import { TooCostly } from '../budget.ts';

const MAX_SIZE = 100;
const MAX_TRIES = 400;
const MINUTE = 60_000;

type Expression = (self: unknown, request: unknown) => unknown;

/** One of the parts that `&&` joins in a rule. */
interface Condition {
  test: Expression;
  places: string[];
  /** Its parts that have a value of their own, outside any loop. */
  parts: Expression[];
}

function expressionOf(node: ASTNode): Expression {
  const run = compile(node, ['self', 'request']);
  return (self, request) => {
    renewBudget();
    return run([self, request]);
  };
}

function partsOf(node: ASTNode, root: SchemaNode): Expression[] {
  const inner = childrenOf(node).flatMap((child) => partsOf(child, root));
  const call = node.op === 'rcall' && callOf(node);
  if (call && call.name === '.matches') {
    const pattern = (call.operands[1]!.args as string).replace('(?i)', '');
    const match = exampleOf([resolveSchema({ type: 'string', pattern })]);
    return [() => match];
  }
  try {
    inspect(node, root, 'unknown');
  } catch (error) {
    if (error instanceof InputError) return inner;
    throw error;
  }
  return [expressionOf(node), ...inner];
}

const joined = (node: ASTNode): ASTNode[] =>
  node.op === '&&' ? node.args.flatMap(joined) : [node];

const conditionsOf = memoized(({ root, rules }: Checker): Condition[] =>
  (rules?.all ?? [])
    .flatMap(({ rule }: CompiledRule) => joined(parseRule(rule)))
    .map((node) => ({
      test: expressionOf(node),
      places: inspect(node, root, 'unknown').places.self,
      parts: partsOf(node, root),
    })),
);

/** A value, and those just above and below it. */
function around(value: unknown): unknown[] {
  if (typeof value === 'number') return [value, value + 1, value - 1];
  if (typeof value === 'boolean') return [value, !value];
  const time = asTimestamp(value);
  if (time) {
    const isDay = typeof value === 'string' && value.length === 10;
    const near = [0, 1, -1, 1440, -1440].map((minutes) => {
      const text = new Date(Number(time.nanos / 1_000_000n) + minutes * MINUTE).toJSON();
      return isDay ? text.slice(0, 10) : text;
    });
    return value instanceof Time ? near : [value, ...near];
  }
  if (typeof value === 'string') return [value, `${value}2`];
  if (Array.isArray(value)) return [value, ...value.slice(0, 3)];
  return value === null ? [null] : [];
}

/** A copy with `value` at each place that `keys` name. Undefined removes a field. */
function withValue(holder: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  if (Array.isArray(holder)) return holder.map((item) => withValue(item, rest, value) ?? null);
  if (holder !== undefined && !isComposite(holder)) return holder;
  const fields = new Map(Object.entries(holder ?? {}));
  for (const each of key === '*' ? [...fields.keys()] : [key]) {
    const inner = withValue(fields.get(each), rest, value);
    if (inner === undefined) fields.delete(each);
    else fields.set(each, inner);
  }
  return Object.fromEntries(fields);
}

const isJson = (value: unknown): boolean =>
  !(value instanceof NoValue || value instanceof Time) &&
  (!isComposite(value) || Object.values(value as object).every(isJson));

/** A text or a list like `value`, of this size. */
function resized(value: unknown, size: unknown): unknown[] {
  if (typeof size !== 'number' || !(size >= 0 && size <= MAX_SIZE)) return [];
  if (typeof value === 'string') return [value.padEnd(size, 'x').slice(0, size)];
  if (!Array.isArray(value) || value.length === 0) return [];
  return [Array.from({ length: size }, (_, index): unknown => value[index] ?? value[0])];
}

/** `body` with `value` at those of the places that it lacks, where its schema allows that. */
export function withPlaces(
  root: SchemaNode,
  body: Json,
  places: readonly string[],
  value: Json,
): Json {
  return places.reduce((sofar: Json, place) => {
    if (place.includes('/*') || valueAt(sofar, place) !== undefined) return sofar;
    const filled = withValue(sofar, pointerKeys(place), value) as Json;
    return accepts(root, filled) ? filled : sofar;
  }, body);
}

function* changesFor(
  { places, parts }: Condition,
  body: Json,
  request: unknown,
  kept: readonly string[],
): Generator<Json> {
  const computed = parts.map((part) => part(body, request));
  const values = [...new Set([...computed, ...computed.flatMap(around), undefined, [], 0, 1])];
  const lists = places.flatMap((place) => /^(.*?)\/\*/.exec(place)?.[1] ?? []);
  const isKept = (place: string): boolean =>
    kept.some((each) => isWithin(each.replace(/\/\d+(?=\/|$)/g, '/*'), place));
  // A total gives way before the lines that it sums.
  const free = [...places, ...lists]
    .filter((place) => !isKept(place))
    .sort((a, b) => Number(a.includes('/*')) - Number(b.includes('/*')));
  for (const place of free) {
    const sized = values.flatMap((size) => resized(valueAt(body, place), size));
    for (const value of [...values.filter(isJson), ...sized]) {
      if (place !== '' || value !== undefined)
        yield withValue(body, pointerKeys(place), value) as Json;
    }
  }
}

export interface Mending {
  /** The call that the message answers. Without it, what the rules ask about it is left open. */
  request?: { body: unknown } | undefined;
  /** JSON Pointers to places that must stay as they are. */
  kept?: readonly string[];
}

/** A message close to `body` that meets the schema's rules, if one is found. `body` itself, if it does. */
export function mended(checker: Checker, body: Json, mending: Mending = {}): Json | undefined {
  if (!checker.rules) return body;
  const request = mending.request ? mending.request.body : HIDDEN;
  const unmetBy = (message: Json): Condition[] =>
    conditionsOf(checker).filter(({ test }) => {
      const result = test(message, request);
      return result !== true && !(result instanceof Hidden);
    });
  let triesLeft = MAX_TRIES;

  /** With `mayTrade`, a change may break another condition, which is then mended in turn. */
  function search(message: Json, unmet: Condition[], mayTrade: boolean): Json | undefined {
    const [first] = unmet;
    if (!first) return message;
    const trades: [Json, Condition[]][] = [];
    for (const changed of changesFor(first, message, request, mending.kept ?? [])) {
      if (triesLeft-- <= 0) return undefined;
      if (!accepts(checker.root, changed)) continue;
      const left = unmetBy(changed);
      if (left.includes(first)) continue;
      const found = left.length < unmet.length ? search(changed, left, mayTrade) : undefined;
      if (found !== undefined) return found;
      if (mayTrade && left.length >= unmet.length) trades.push([changed, left]);
    }
    for (const [changed, left] of trades) {
      const found = search(changed, left, false);
      if (found !== undefined) return found;
    }
    return undefined;
  }

  try {
    return search(body, unmetBy(body), true);
  } catch (error) {
    if (error instanceof TooCostly) return undefined;
    throw error;
  }
}
