// Judges the numbers that JSON.parse has changed by how they were written. See support/numerals.ts.

import { canonicalJson } from '../support/canonical.ts';
import { exactValue, hasNumerals, mapNumerals } from '../support/numerals.ts';
import { loadTypeBox } from '../support/on-demand.cjs';
import { divides, toDecimal } from './decimal.ts';
import { describeValues, type Fault, fault } from './diagnosis/fault.ts';
import { exactKeyword, namesLargeNumber, NUMBER_KEYWORDS } from './digits.ts';
import { memoized, reachableNodes, withInPlace } from './nodes.ts';
import { onceForEachValue } from './once-for-each-value.ts';
import { type Test, toTypeBox, type Validator, validatorBy } from './to-typebox.ts';
import type { SchemaNode } from './types.ts';
import { accepts } from './validate.ts';

/** Stands for a number in a copy of a message. */
class Numeral {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  toJSON(): number | bigint {
    return exactValue(this.text);
  }
}

const INVALID = fault('invalid-value', 'does not meet its schema.', 'Compare it with the schema.');

const RANGES = [
  ['minimum', 'small', 'at least', (value: bigint, bound: bigint) => value >= bound],
  ['maximum', 'large', 'at most', (value: bigint, bound: bigint) => value <= bound],
  ['exclusiveMinimum', 'small', 'above', (value: bigint, bound: bigint) => value > bound],
  ['exclusiveMaximum', 'large', 'below', (value: bigint, bound: bigint) => value < bound],
] as const;

/** The numbers of a node's keywords. In draft-04, an exclusive bound stands under the other name. */
const exactNumbers = memoized((node: SchemaNode) =>
  Object.fromEntries(
    NUMBER_KEYWORDS.map((key) => {
      const stated = [key, key.replace('exclusiveM', 'm')].map((name) => exactKeyword(node, name));
      return [key, stated.find((each) => typeof each === 'bigint' && Number(each) === node[key])];
    }),
  ),
) as (node: SchemaNode) => Record<string, bigint | undefined>;

/** For each of `const` and `enum` that the node has, the text of each value. */
const listedTexts = memoized((node: SchemaNode): Set<string>[] => {
  const only = exactKeyword(node, 'const');
  const lists = [only === undefined ? undefined : [only], exactKeyword(node, 'enum')];
  return [...(lists.some(Array.isArray) ? lists : [node.values])]
    .filter(Array.isArray)
    .map((list) => new Set(list.map((value) => canonicalJson(value))));
});

const isListedExactly = (node: SchemaNode, value: unknown): boolean =>
  !node.values || listedTexts(node).every((texts) => texts.has(canonicalJson(value)));

function digitsFault(node: SchemaNode, value: bigint): Fault | undefined {
  const exact = exactNumbers(node);
  for (const [key, size, words, holds] of RANGES) {
    const bound = (exact[key] ?? node[key]) as bigint | undefined;
    if (bound === undefined || holds(value, bound)) continue;
    return fault('out-of-range', `is too ${size}.`, `Send a number that is ${words} ${bound}.`);
  }
  const step = exact.multipleOf ?? node.multipleOf;
  const decimal =
    typeof step === 'bigint' ? { digits: step, exponent: 0 } : step && toDecimal(step);
  if (decimal && !divides(decimal, { digits: value, exponent: 0 })) {
    const fix = `Round it to a multiple of ${step}.`;
    return fault('not-a-multiple', `is not a multiple of ${step}.`, fix);
  }
  if (isListedExactly(node, value)) return undefined;
  const listed = exactKeyword(node, 'const') ?? exactKeyword(node, 'enum') ?? node.values;
  return fault(
    'not-in-enum',
    'is not an allowed value.',
    `Send ${describeValues([listed].flat())}.`,
  );
}

/** What a node itself asks of a number's value, if that is exact, and if it is not. */
const ownDemands = memoized((node: SchemaNode): [ofExact: SchemaNode, ofRounded: SchemaNode] => {
  const { id, pointer, source, types, format, values } = node;
  const zod = node.zod?.parser?.refusalOfNumeral ? undefined : node.zod;
  const ofRounded = { id, pointer, source, types, format, zod };
  const numbers = Object.fromEntries(NUMBER_KEYWORDS.map((key) => [key, node[key]]));
  return [{ ...ofRounded, ...numbers, values }, ofRounded];
});

/** What a node has against a number that was written like this. */
export function numeralFault(node: SchemaNode, numeral: string): Fault | undefined {
  const { allOf = [], anyOf, oneOf, not, condition } = node;
  const value = exactValue(numeral);
  const isRounded = typeof value === 'bigint';
  if (!accepts(ownDemands(node)[isRounded ? 1 : 0], Number(value))) return INVALID;
  const faultBy = (other?: SchemaNode): Fault | undefined => other && numeralFault(other, numeral);
  function unionFault(branches: readonly SchemaNode[], most: number): Fault | undefined {
    const faults = branches.map(faultBy);
    const met = faults.filter((each) => !each).length;
    if (met > 0) return met > most ? INVALID : undefined;
    return faults.find((each) => each !== INVALID) ?? INVALID;
  }
  return (
    (isRounded ? digitsFault(node, value) : undefined) ??
    node.zod?.parser?.refusalOfNumeral?.(numeral) ??
    allOf.map(faultBy).find(Boolean) ??
    (anyOf && unionFault(anyOf, Infinity)) ??
    (oneOf && unionFault(oneOf, 1)) ??
    (not && !faultBy(not) ? INVALID : undefined) ??
    (condition && faultBy(faultBy(condition.when) ? condition.unmet : condition.met))
  );
}

/** For a copy that holds numerals. No subschema is written inline, so each numeral comes here. */
const validatorOf = memoized((node: SchemaNode): Validator => {
  let schema: ReturnType<typeof toTypeBox> | undefined;
  const test: Test = (value) => {
    if (value instanceof Numeral) return !numeralFault(node, value.text);
    if (typeof value !== 'object' || value === null) return accepts(node, value);
    // Zod reads what JSON.parse gives.
    if (node.zod) return accepts(node, JSON.parse(canonicalJson(value)));
    schema ??= toTypeBox({ ...node, values: undefined }, validatorOf, true);
    return isListedExactly(node, value) && loadTypeBox().Check(schema, value);
  };
  return validatorBy(node.isReferenced ? onceForEachValue(test) : test);
});

/** Whether any verdict of a schema can depend on how a number is written. */
export const readsNumerals = memoized((root: SchemaNode): boolean =>
  [...reachableNodes(root)].some(
    (node) =>
      node.multipleOf ??
      node.uniqueItems ??
      node.zod?.parser?.refusalOfNumeral ??
      namesLargeNumber(node),
  ),
);

/** Whether the digits that this number has lost could change a node's verdict on it. */
export const readsDigits = (root: SchemaNode, value: number): boolean =>
  withInPlace([root]).some(
    (node) =>
      node.multipleOf ||
      node.values?.includes(value) ||
      NUMBER_KEYWORDS.some((key) => node[key] === value),
  );

/** A copy in which equal numbers are those that were written equal. Most values come back as they are. */
export const withNumerals = (value: unknown): unknown =>
  mapNumerals(value, (text) => new Numeral(text));

/** `accepts`, for a list or an object that may have been read from text. */
export function acceptsAsWritten(node: SchemaNode, value: unknown): boolean {
  const copy = hasNumerals() && readsNumerals(node) ? withNumerals(value) : value;
  return copy === value ? accepts(node, value) : validatorOf(node).check(copy);
}
