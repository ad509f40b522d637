import { foldName } from '../../../support/resemblance.ts';
import { isObject } from '../../../support/json.ts';
import { NoValue } from '../../../schema/rules/values.ts';
import { isDataKey } from '../vocabulary.ts';

const MAX_DEPTH = 3;
const MAX_TERMS = 80;

/** An expression that a rule may compare, with its value in each row of a sample. */
export interface Term {
  text: string;
  /** Its last key, in which case and separators are kept. Empty for a whole body. */
  key: string;
  /** Undefined where it is absent or null. */
  values: unknown[];
  /** The fields that a rule must first ask for with `has()`. */
  optional: string[];
}

const isIdentifier = (key: string): boolean =>
  /^[A-Za-z_]\w*$/.test(key) && !/^(in|true|false|null)$/.test(key);

export const haveSameName = (a: Term, b: Term): boolean =>
  a.key !== '' && foldName(a.key) === foldName(b.key);

const fieldOf = (value: unknown, key: string): unknown =>
  isObject(value) && Object.hasOwn(value, key) ? (value[key] ?? undefined) : undefined;

function fieldsOf({ text, values }: Term): Term[] {
  const objects = values.filter(isObject).filter((value) => !(value instanceof NoValue));
  const keys = [...new Set(objects.flatMap(Object.keys))].slice(0, MAX_TERMS * 4);
  // A key that is data would put a production value into a rule.
  return keys.flatMap((key) => {
    const inner = values.map((value) => (value instanceof NoValue ? value : fieldOf(value, key)));
    const isOptional = inner.includes(undefined);
    const isRare = inner.filter((value) => value !== undefined).length < 5;
    if (isRare || isDataKey(key) || (isOptional && !isIdentifier(key))) return [];
    const field = isIdentifier(key) ? `${text}.${key}` : `${text}[${JSON.stringify(key)}]`;
    return [{ text: field, key, values: inner, optional: isOptional ? [field] : [] }];
  });
}

/** The variable `name` and the fields below it, outer ones first. It does not go into lists. */
export function termsOf(name: string, values: unknown[]): Term[] {
  let level: Term[] = [{ text: name, key: '', values, optional: [] }];
  const terms = [...level];
  for (let depth = 0; depth < MAX_DEPTH && terms.length < MAX_TERMS; depth++) {
    level = level.flatMap(fieldsOf);
    terms.push(...level);
  }
  return terms.slice(0, MAX_TERMS);
}

export const isKnown = (value: unknown): boolean =>
  value !== undefined && !(value instanceof NoValue);

/** Whether all the values that are known pass `test`, and there is one. */
export function isAlways({ values }: Term, test: (value: unknown) => boolean): boolean {
  const known = values.filter(isKnown);
  return known.length > 0 && known.every(test);
}

export const isNumber = (term: Term): boolean =>
  isAlways(term, (value) => typeof value === 'number');

/** A term that is computed from others, in the rows that have them all. */
export function derived(
  text: string,
  parts: readonly Term[],
  compute: (...values: never[]) => unknown,
): Term {
  const values = parts[0]!.values.map((_, row) => {
    const operands = parts.map((part) => part.values[row]);
    return operands.every(isKnown) ? compute(...(operands as never[])) : undefined;
  });
  return { text, key: '', values, optional: parts.flatMap(({ optional }) => optional) };
}

export function* pairsOf<Item>(items: readonly Item[]): Generator<[Item, Item]> {
  for (const [index, first] of items.entries()) {
    for (const second of items.slice(index + 1)) yield [first, second];
  }
}
