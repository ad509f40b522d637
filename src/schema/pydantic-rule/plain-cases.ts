// The values that surely meet a rule, as a schema that a proof can reason about.

import type { SchemaObject } from '../types.ts';
import { BOUND_KEYS, type ScalarRule } from './definition.ts';
import { BOOL_WORDS } from './faults.ts';
import { CLOCK, DATE, ZONE } from './times.ts';

export const ABOVE_ZERO = '(?=[0.]*[1-9])';
export const NOT_BELOW_ZERO = '(?!-[0.]*[1-9])';
export const PADDED = { pattern: String.raw`^\p{White_Space}|\p{White_Space}$` };
const EXPONENT = String.raw`(?:[eE][+-]?\d{1,18})?`;

export const textMatching = (pattern: string): SchemaObject => ({
  type: 'string',
  pattern: `^${pattern}$`,
});

export const hasBounds = (rule: ScalarRule): boolean => BOUND_KEYS.some((key) => key in rule);

/** What follows a time, by whether it must have a zone. */
export const zoneOf = ({ tz_constraint: constraint }: ScalarRule, zone: string): string =>
  constraint === 'naive' ? '' : constraint === 'aware' ? zone : `${zone}?`;

/** Numbers in plain digits, of a sign and a length that no bound can object to. */
function plainDigits(rule: ScalarRule): SchemaObject[] {
  const { type, gt, ge, lt, le, max_digits: digits, decimal_places: places } = rule;
  const lower = Math.max(Number(gt ?? -Infinity), Number(ge ?? -Infinity));
  const upper = Math.min(Number(lt ?? Infinity), Number(le ?? Infinity));
  const whole = Math.min(Math.floor(Math.log10(upper)), (digits ?? Infinity) - (places ?? 0));
  if (lower > 0 || !(whole >= 1) || rule.members || 'multiple_of' in rule) return [];
  const sign = Number(gt) === 0 ? ABOVE_ZERO : lower === -Infinity ? '' : NOT_BELOW_ZERO;
  const isFree = type === 'decimal' && whole === Infinity && places === undefined;
  if (isFree) return [textMatching(String.raw`${sign}-?\d+(?:\.\d+)?${EXPONENT}`)];
  const isWhole = type === 'int' || places === 0 || (digits !== undefined && places === undefined);
  const fraction = isWhole ? '' : String.raw`(?:\.\d{1,${places ?? 12}})?`;
  return [textMatching(String.raw`${sign}-?\d{1,${Math.min(whole, 30)}}${fraction}`)];
}

/** JSON's own numbers, for a rule that the keywords beside it do not say in full. */
function plainNumbers(rule: ScalarRule): SchemaObject[] {
  const { type, gt, ge, lt, le, multiple_of: step, max_digits: digits } = rule;
  const bounds = Object.entries({
    exclusiveMinimum: gt,
    minimum: ge,
    exclusiveMaximum: lt,
    maximum: le,
    multipleOf: step,
  }).flatMap(([keyword, bound]) => (bound === undefined ? [] : [[keyword, Number(bound)]]));
  const within = (most: number, multipleOf?: number): SchemaObject => ({
    type: 'number',
    ...Object.fromEntries(bounds),
    allOf: [
      most === Infinity ? {} : { exclusiveMinimum: -most, exclusiveMaximum: most },
      multipleOf ? { multipleOf } : {},
    ],
  });
  if (type === 'int') return rule.members || bounds.length > 0 ? [] : [{ type: 'integer' }];
  // Rounding error grows with the number.
  if (type === 'float') return step === undefined ? [] : [within(1e6)];
  const places = rule.decimal_places ?? (digits === undefined ? undefined : 0);
  const whole = (digits ?? Infinity) - (places ?? 0);
  if (type !== 'decimal' || whole < 1) return [];
  return [
    within(
      Math.min(10 ** whole, Number(step ?? Infinity) * 1e27),
      places === undefined ? undefined : Number(`1e-${places}`),
    ),
  ];
}

function plainTimes(rule: ScalarRule): SchemaObject[] {
  const { type, strict, tz_constraint: zone } = rule;
  const clock = CLOCK + zoneOf(rule, ZONE);
  if (type === 'time') return [textMatching(clock)];
  if (type === 'date') return [textMatching(DATE)];
  if (type === 'timedelta') {
    const part = (letter: string): string => String.raw`(?:\d{1,5}${letter})?`;
    const time = String.raw`(?:T(?=\d)${part('H')}${part('M')}${part(String.raw`(?:\.\d+)?S`)})?`;
    return [textMatching(`-?P(?=.)${['Y', 'M', 'W', 'D'].map(part).join('')}${time}`)];
  }
  const timestamps = zone === 'naive' ? [] : [{ type: 'number', minimum: -6e13, maximum: 2.5e14 }];
  return [
    textMatching(`${DATE}(?:[Tt_ ]${clock})${strict || zone === 'aware' ? '' : '?'}`),
    ...timestamps,
  ];
}

function plainCases(rule: ScalarRule): SchemaObject[] {
  const { type, min_length: minLength = 0, max_length: most, pattern } = rule;
  const sized = { type: 'string', minLength, ...(most !== undefined && { maxLength: most }) };
  switch (type) {
    case 'bool':
      return [{ enum: [0, 1, ...BOOL_WORDS] }];
    case 'int':
    case 'float':
    case 'decimal':
      return [...plainDigits(rule), ...plainNumbers(rule)];
    case 'str':
      return [{ ...sized, not: PADDED, ...(pattern !== undefined && { pattern }) }];
    case 'bytes':
      return [{ ...sized, pattern: '^[ -~]*$' }];
    case 'url':
      return [];
    default:
      return hasBounds(rule) ? [] : plainTimes(rule);
  }
}

export function surelyMeets(rule: ScalarRule): SchemaObject | undefined {
  const anyOf = plainCases(rule);
  return anyOf.length > 0 ? { anyOf } : undefined;
}
