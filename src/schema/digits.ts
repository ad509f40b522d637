// A schema is copied and stored as plain JSON, which would round its integers beyond 2^53.
// So they also stand in a keyword, as text.

import { isObject } from '../support/json.ts';
import {
  mapNumerals,
  numeralAt,
  parseNoting,
  stringifyAsRead,
  withBigInts,
} from '../support/numerals.ts';
import { mapSubschemas } from './keywords.ts';
import type { JsonSchema, SchemaNode, SchemaObject } from './types.ts';

/** Holds, under the name of each keyword whose numbers JavaScript rounds, its value as JSON text. */
export const DIGITS_KEYWORD = 'x-agent-pact-digits';

export const NUMBER_KEYWORDS = [
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'multipleOf',
] as const;

const VALUE_KEYWORDS = [...NUMBER_KEYWORDS, 'const', 'enum'];

/** Whether JavaScript would write other digits for it. */
const isRounded = (numeral: string): boolean =>
  /^-?\d+$/.test(numeral) && String(Number(numeral)) !== numeral;

/** The keyword for a subschema that was just read, if it needs one. */
export function digitsOf(schema: SchemaObject): SchemaObject {
  const digits = VALUE_KEYWORDS.filter((key) => isLarge(schema[key]))
    .map((key) => [key, numeralAt(schema, key) ?? stringifyAsRead(schema[key])] as const)
    .filter(([key, text]) => text !== JSON.stringify(schema[key]));
  return digits.length > 0 ? { [DIGITS_KEYWORD]: Object.fromEntries(digits) } : {};
}

/** A schema that was just read, with the keyword wherever it is needed. Most come back as they are. */
export function withDigits(schema: JsonSchema): JsonSchema {
  const hasRounded =
    mapNumerals(schema, (text) => (isRounded(text) ? text : Number(text))) !== schema;
  if (!hasRounded || !isObject(schema)) return schema;
  return { ...mapSubschemas(schema, '', withDigits), ...digitsOf(schema) };
}

/** The value of a keyword, with a bigint for each integer beyond 2^53. */
export function exactKeyword({ source }: SchemaNode, keyword: string): unknown {
  if (!isObject(source) || source[keyword] === undefined) return undefined;
  const read = (text: string): unknown[] => parseNoting(`[${text}]`) as unknown[];
  const rounded = JSON.stringify(source[keyword]);
  const digits = source[DIGITS_KEYWORD];
  const stated = isObject(digits) && digits[keyword];
  let list = read(rounded);
  try {
    // Somebody may have changed the keyword since.
    if (typeof stated === 'string' && JSON.stringify(read(stated)) === JSON.stringify(list))
      list = read(stated);
  } catch {
    // What is no JSON says nothing.
  }
  return (withBigInts(list) as unknown[])[0];
}

/** The integers beyond 2^53 that the keywords of these nodes name. */
export function bigIntsIn(nodes: Iterable<SchemaNode>): bigint[] {
  const within = (value: unknown): bigint[] =>
    typeof value === 'object' && value !== null
      ? Object.values(value).flatMap(within)
      : typeof value === 'bigint'
        ? [value]
        : [];
  return [...nodes]
    .filter(namesLargeNumber)
    .flatMap((node) => VALUE_KEYWORDS.flatMap((key) => within(exactKeyword(node, key))));
}

const isLarge = (value: unknown): boolean =>
  typeof value === 'object' && value !== null
    ? Object.values(value).some(isLarge)
    : typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER;

export const namesLargeNumber = (node: SchemaNode): boolean =>
  isLarge(node.values) || NUMBER_KEYWORDS.some((key) => isLarge(node[key]));
