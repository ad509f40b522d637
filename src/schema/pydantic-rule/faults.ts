// What Pydantic has against a value, by the rule of its place.

import { count, shorten } from '../../support/text.ts';
import { describeValues, type Fault, fault } from '../diagnosis/fault.ts';
import { matchesPattern } from '../pattern.ts';
import { type Bound, BOUND_KEYS, type ScalarRule } from './definition.ts';
import {
  compareDecimals,
  type PythonDecimal,
  isDecimalMultiple,
  readDecimal,
  readFloat,
  readInt,
  stripped,
} from './numbers.ts';
import { compareMoments, type Moment, readMoment } from './times.ts';
import { isDigits } from '../../support/numerals.ts';

type Scalar = Bound | boolean;

const WANTED: Record<ScalarRule['type'], [noun: string, example?: string]> = {
  bool: ['a boolean'],
  int: ['a whole number'],
  float: ['a number'],
  decimal: ['a decimal number', '"19.90"'],
  date: ['a date', '2027-01-31'],
  datetime: ['a date and time', '2027-01-31T09:30:00Z'],
  time: ['a time of day', '09:30:00'],
  timedelta: ['a duration', 'PT1H30M'],
  str: ['a string'],
  bytes: ['a string'],
  url: ['a URL', 'https://example.com/path'],
};

function unreadable({ type }: ScalarRule): Fault {
  const [noun, example] = WANTED[type];
  const code = !example || type === 'decimal' ? 'wrong-type' : 'wrong-format';
  const fix = `Send ${noun}${example ? `, such as ${example}` : ''}.`;
  return fault(code, `cannot be read as ${noun}.`, fix);
}

const RANGES = {
  gt: { words: 'above', holds: (order: number) => order > 0 },
  ge: { words: 'at least', holds: (order: number) => order >= 0 },
  lt: { words: 'below', holds: (order: number) => order < 0 },
  le: { words: 'at most', holds: (order: number) => order <= 0 },
};

/** `orderTo` is negative for a value below the bound, and NaN for one that has no order. */
function rangeFault(rule: ScalarRule, orderTo: (bound: Bound) => number): Fault | undefined {
  const key = BOUND_KEYS.find(
    (each) => rule[each] !== undefined && !RANGES[each].holds(orderTo(rule[each])),
  );
  if (!key) return undefined;
  const [low, high] = /^(date|time$)/.test(rule.type) ? ['early', 'late'] : ['small', 'large'];
  const unit = rule.type === 'timedelta' ? ' seconds' : '';
  const fix = `Send ${WANTED[rule.type][0]} that is ${RANGES[key].words} ${rule[key]}${unit}.`;
  return fault('out-of-range', `is too ${key.startsWith('g') ? low : high}.`, fix);
}

const notMultiple = (step: Bound): Fault =>
  fault('not-a-multiple', `is not a multiple of ${step}.`, `Round it to a multiple of ${step}.`);

const FLOAT_TOLERANCE = 1e-9;

function numberFault(rule: ScalarRule, value: Scalar): Fault | undefined {
  const { type, members, multiple_of: step, allow_inf_nan: mayBeInfinite = true } = rule;
  const number =
    typeof value === 'string' ? (type === 'int' ? readInt : readFloat)(value) : Number(value);
  if (number === undefined) return unreadable(rule);
  const near = Number(number);
  if (!mayBeInfinite && !Number.isFinite(near)) return unreadable(rule);
  if (members && !members.includes(near) && !members.includes(String(number))) {
    return fault('not-in-enum', 'is not an allowed value.', `Send ${describeValues(members)}.`);
  }
  if (step !== undefined) {
    const size = Number(step);
    const isOff =
      type === 'int'
        ? BigInt(number) % BigInt(step) !== 0n
        : Math.abs(near - Math.round(near / size) * size) > FLOAT_TOLERANCE;
    if (isOff) return notMultiple(step);
  }
  return rangeFault(rule, (bound) => {
    const limit =
      typeof number === 'bigint' ? (readInt(String(bound)) ?? Number(bound)) : Number(bound);
    return number > limit ? 1 : number < limit ? -1 : near - Number(bound);
  });
}

/** Pydantic lets a number pass if it fits either with its trailing zeros or without them. */
function digitsFault(
  rule: ScalarRule,
  { digits, exponent, written }: PythonDecimal,
): Fault | undefined {
  const { max_digits: mostDigits = Infinity, decimal_places: mostPlaces } = rule;
  const places = Math.max(-exponent, 0);
  const all = Math.max((digits.length || 1) + Math.max(exponent, 0), places);
  const whole = !digits && written < 0 ? 0 : all - places;
  const tooMany = (what: string, most: number): Fault =>
    fault('out-of-range', `has too many ${what}.`, `Send at most ${most}.`);
  if (all > mostDigits) return tooMany('digits', mostDigits);
  if (mostPlaces === undefined) return undefined;
  if (places > mostPlaces) {
    const fix = `Round it to ${count(mostPlaces, 'place')}.`;
    return fault('not-a-multiple', 'has too many decimal places.', fix);
  }
  const mostWhole = Math.max(mostDigits - mostPlaces, 0);
  return whole > mostWhole ? tooMany('digits before the point', mostWhole) : undefined;
}

function decimalFault(rule: ScalarRule, value: Scalar): Fault | undefined {
  const decimal = readDecimal(String(value));
  if (!decimal) return unreadable(rule);
  const step = rule.multiple_of;
  if (step !== undefined && !isDecimalMultiple(decimal, readDecimal(step) as PythonDecimal)) {
    return notMultiple(step);
  }
  return (
    digitsFault(rule, decimal) ??
    rangeFault(rule, (bound) => compareDecimals(decimal, readDecimal(bound) as PythonDecimal))
  );
}

function momentFault(rule: ScalarRule, value: Scalar): Fault | undefined {
  const moment = typeof value === 'boolean' ? undefined : readMoment(rule, value);
  if (!moment) return unreadable(rule);
  if (rule.tz_constraint === 'aware' && moment.offset === undefined) {
    return fault('wrong-format', 'has no time zone.', 'End it with Z or an offset such as +01:00.');
  }
  if (rule.tz_constraint === 'naive' && moment.offset !== undefined) {
    return fault('wrong-format', 'has a time zone.', 'Send the local time, with no offset.');
  }
  return rangeFault(rule, (bound) =>
    compareMoments(moment, readMoment({ type: rule.type }, bound) as Moment),
  );
}

function lengthFault(rule: ScalarRule, length: number, noun: string): Fault | undefined {
  const { min_length: least = 0, max_length: most = Infinity } = rule;
  const when = rule.type === 'str' ? ' once it is stripped' : '';
  if (length < least) {
    return fault('too-short', `is too short${when}.`, `Send at least ${count(least, noun)}.`);
  }
  if (length <= most) return undefined;
  return fault('too-long', `is too long${when}.`, `Send at most ${count(most, noun)}.`);
}

function strippedFault(rule: ScalarRule, value: Scalar): Fault | undefined {
  const text = stripped(String(value));
  if (rule.pattern !== undefined && !matchesPattern(rule.pattern, text)) {
    const fix = `Send a string that matches ${shorten(rule.pattern)}.`;
    return fault('pattern-mismatch', 'does not match its pattern once it is stripped.', fix);
  }
  return lengthFault(rule, Array.from(text).length, 'character');
}

const bytesFault = (rule: ScalarRule, value: Scalar): Fault | undefined =>
  lengthFault(rule, Buffer.byteLength(String(value)), 'byte');

/** Pydantic and Node both follow the URL Standard. */
function urlFault(rule: ScalarRule, value: Scalar): Fault | undefined {
  const url = URL.parse(String(value));
  if (!url) return unreadable(rule);
  const schemes = rule.allowed_schemes;
  if (schemes && !schemes.includes(url.protocol.slice(0, -1))) {
    const fix = `Send a URL whose scheme is ${describeValues(schemes)}.`;
    return fault('wrong-format', 'is a URL with another scheme.', fix);
  }
  if (rule.host_required && !url.host) {
    return fault('wrong-format', 'is a URL without a host.', 'Name the host.');
  }
  return bytesFault(rule, value);
}

export const BOOL_WORDS = '0 1 f n t y no on off yes true false'.split(' ');

const boolFault = (rule: ScalarRule, value: Scalar): Fault | undefined =>
  BOOL_WORDS.includes(String(value).toLowerCase()) ? undefined : unreadable(rule);

const JUDGES: Record<ScalarRule['type'], typeof boolFault> = {
  bool: boolFault,
  int: numberFault,
  float: numberFault,
  decimal: decimalFault,
  date: momentFault,
  datetime: momentFault,
  time: momentFault,
  timedelta: momentFault,
  str: strippedFault,
  bytes: bytesFault,
  url: urlFault,
};

/** Gives nothing for a good value. The keywords beside the rule say which types may come to it. */
export function faultOf(rule: ScalarRule, value: unknown): Fault | undefined {
  const isFraction = rule.type === 'int' && typeof value === 'number' && !Number.isInteger(value);
  if (typeof value === 'object' || isFraction) return unreadable(rule);
  return JUDGES[rule.type](rule, value as Scalar);
}

const WRITTEN_AS_FLOAT = fault(
  'not-an-integer',
  'is written with a point or an exponent, so Pydantic reads it as a float.',
  'Write it in plain digits, as 1 rather than 1.0.',
);

/** What it has against a whole number that was written like this. */
export function numeralFaultOf(rule: ScalarRule, numeral: string): Fault | undefined {
  const value = Number(numeral);
  if (isDigits(numeral)) return faultOf(rule, /int|decimal/.test(rule.type) ? numeral : value);
  const isRefused = rule.type === 'int' && (rule.strict || Math.abs(value) >= 2 ** 63);
  return isRefused ? WRITTEN_AS_FLOAT : faultOf(rule, value);
}
