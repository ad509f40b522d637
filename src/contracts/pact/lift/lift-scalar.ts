import type { Json } from '../../../support/json.ts';
import { escapePattern } from '../../../schema/pattern.ts';
import type { SchemaObject } from '../../../schema/types.ts';
import { datePattern } from './date-pattern.ts';
import { liftRegex } from './lift-regex.ts';
import { NotLiftable, unliftableRule } from './not-liftable.ts';
import type { PactMatcher, MatchingRule } from './rules.ts';
import { isNumeric } from '../../../support/numerals.ts';
import { DIGITS_KEYWORD } from '../../../schema/digits.ts';

const DEFAULT_FORMATS = new Map([
  ['date', 'yyyy-MM-dd'],
  ['time', 'HH:mm:ss'],
  ['timestamp', "yyyy-MM-dd'T'HH:mm:ssXXX"],
  ['datetime', "yyyy-MM-dd'T'HH:mm:ssXXX"],
]);

/** An integer beyond 2^53 comes as a bigint. */
export function exactly(example: Json | bigint): SchemaObject {
  if (typeof example !== 'bigint') return example === null ? { type: 'null' } : { const: example };
  return { const: Number(example), [DIGITS_KEYWORD]: { const: String(example) } };
}

function textOf(value: Json | undefined): string {
  if (typeof value === 'string') return value;
  throw new NotLiftable('one of its matching rules lacks its text');
}

function liftMatcher(example: Json, matcher: PactMatcher): SchemaObject {
  const { match } = matcher;
  switch (match) {
    case 'type':
      return { type: example === null ? 'null' : isNumeric(example) ? 'number' : typeof example };
    case 'equality':
      return exactly(example);
    case 'null':
    case 'integer':
    case 'number':
      return { type: match };
    case 'decimal':
      return { type: 'number', not: { type: 'integer' } };
    case 'boolean':
      return { enum: [true, false, 'true', 'false'] };
    case 'notEmpty':
      return { not: { enum: [null, '', [], {}] } };
    case 'regex':
      return liftRegex(textOf(matcher.regex));
    case 'include':
      return liftInclude(textOf(matcher.value));
  }
  const fallback = DEFAULT_FORMATS.get(match);
  if (fallback === undefined) throw unliftableRule(match);
  return liftRegex(datePattern(textOf(matcher.format || matcher[match] || fallback)));
}

function liftInclude(text: string): SchemaObject {
  const mayBeInOtherValue = /^[\d.-]*$/.test(text) || 'true false null'.includes(text);
  if (mayBeInOtherValue) throw unliftableRule('include');
  return { type: 'string', pattern: escapePattern(text) };
}

export function combined(schemas: SchemaObject[], isOr: boolean): SchemaObject {
  const [only, second] = schemas;
  return only && !second ? only : { [isOr ? 'anyOf' : 'allOf']: schemas };
}

/** The schema of a place whose example is a string, a number, a boolean or null. */
export function liftScalar(example: Json, rule: MatchingRule | undefined): SchemaObject {
  if (!rule) return exactly(example);
  const schemas = rule.matchers.map((matcher) => liftMatcher(example, matcher));
  return combined(schemas, rule.isOr);
}
