import { isObject } from '../../support/json.ts';
import { isMultipleOf } from '../decimal.ts';
import { mayStandFor } from '../diagnosis/masks.ts';
import {
  asTimestamp,
  Hidden,
  HIDDEN,
  lacking,
  misuse,
  NoValue,
  spend,
  TEXT_PER_STEP,
  Time,
} from './values.ts';
import { exactValue, isNumberAsText, isNumeric } from '../../support/numerals.ts';

export type Truth = boolean | NoValue;

/** Shorter masks may be equal by chance, where two recorders had different keys. */
const SHORTEST_TELLING_MASK = 6;

/** Equal values have equal masks, and a mask keeps the shape. Nothing more is known. */
function equalBehindMask({ mask }: Hidden, other: unknown): Truth {
  if (mask === undefined) return HIDDEN;
  if (other instanceof Hidden) {
    const isTelling = JSON.stringify(mask).length >= SHORTEST_TELLING_MASK;
    return (isTelling && mask === other.mask) || HIDDEN;
  }
  // One time has many spellings.
  return other instanceof Time || asTimestamp(other) || mayStandFor(mask, other) ? HIDDEN : false;
}

function allEqual(pairs: readonly (readonly [unknown, unknown])[]): Truth {
  spend(pairs.length * 4);
  let truth: Truth = true;
  for (const [a, b] of pairs) {
    const isEqual = equal(a, b);
    if (isEqual === false) return false;
    if (isEqual !== true) truth = isEqual;
  }
  return truth;
}

function sameTime(a: unknown, b: unknown): boolean {
  const first = asTimestamp(a);
  if (first) spend(30);
  return !!first && first.nanos === asTimestamp(b)?.nanos;
}

export function equal(a: unknown, b: unknown): Truth {
  if (typeof a === 'string' && typeof b === 'string') {
    spend(a.length >> 6);
    return a === b || (a.length > 10 && b.length > 10 && sameTime(a, b));
  }
  if (typeof a !== 'object' && typeof b !== 'object') {
    return a === b || ((typeof a === 'bigint' || typeof b === 'bigint') && order(a, b) === 0);
  }
  const lack = lacking([a, b]);
  if (lack && lack !== HIDDEN) return lack;
  if (a instanceof Hidden) return equalBehindMask(a, b);
  if (b instanceof Hidden) return equalBehindMask(b, a);
  if (a instanceof Time && b instanceof Time) return a.kind === b.kind && a.nanos === b.nanos;
  if (a instanceof Time || b instanceof Time) return sameTime(a, b);
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && allEqual(a.map((item, index) => [item, b[index]]));
  }
  if (!isObject(a) || !isObject(b)) return a === b;
  const [keys, others] = [Object.keys(a), Object.keys(b)];
  spend(keys.length + others.length);
  if (keys.length !== others.length || !keys.every((key) => Object.hasOwn(b, key))) return false;
  return allEqual(keys.map((key) => [a[key], b[key]]));
}

const sign = <Value>(a: Value, b: Value): number => (a < b ? -1 : Number(a > b));

/** Whether two texts, if they are times, have one layout and one offset, and so sort as texts. */
const areSpeltAlike = (a: string, b: string): boolean =>
  a.length === b.length &&
  (a.length <= 10 || (a[10] === b[10] && b.endsWith(a.endsWith('Z') ? 'Z' : a.slice(-6))));

const NUMBER_AS_TEXT = new NoValue('it compares numbers as text; read them with double()');

/** Python sends a Decimal as text, and "100.00" sorts before "20.00". That must not pass for an answer. */
function orderOfTexts(a: string, b: string): number | NoValue {
  const isMisleading =
    isNumberAsText(a) && isNumberAsText(b) && sign(a, b) === -sign(Number(a), Number(b));
  return isMisleading && a !== b ? NUMBER_AS_TEXT : sign(a, b);
}

/** Below 0 if `a` comes first, and above 0 if `b` does. Texts that are both times compare as times. */
export function order(a: unknown, b: unknown): number | NoValue {
  if (typeof a === 'number' && typeof b === 'number') return a === b ? 0 : a - b;
  if (typeof a === 'boolean' && typeof b === 'boolean') return sign(a, b);
  // A number as large as a bigint is a double already, so only its leading digits count.
  if (isNumeric(a) && isNumeric(b))
    return typeof a === typeof b ? sign(a, b) : sign(Number(a), Number(b));
  const isText = typeof a === 'string' && typeof b === 'string';
  if (isText) {
    spend(a.length >> 6);
    if (areSpeltAlike(a, b)) return orderOfTexts(a, b);
  }
  if (a instanceof Time && b instanceof Time && a.kind === b.kind) return sign(a.nanos, b.nanos);
  const first = asTimestamp(a);
  const second = first && asTimestamp(b);
  if (first) spend(30);
  if (first && second) return sign(first.nanos, second.nanos);
  return isText ? orderOfTexts(a, b) : misuse('a comparison', a, b);
}

/** A sender that computes in binary is off in the last digits. Whole numbers are compared exactly. */
export function isNearlyEqual(a: unknown, b: unknown): boolean {
  if (typeof a !== 'number' || typeof b !== 'number') return false;
  if (Number.isInteger(a) && Number.isInteger(b)) return a === b;
  return Math.abs(a - b) <= Math.min(Math.abs(a) * 1e-12, 1e-4);
}

export function isIn(item: unknown, all: unknown): Truth {
  const lack = lacking([item, all]);
  if (lack && (lack !== HIDDEN || all instanceof Hidden)) return lack;
  if (isObject(all))
    return lack ?? (typeof item !== 'object' && Object.hasOwn(all, item as string));
  if (!Array.isArray(all)) return misuse('in', item, all);
  spend(all.length);
  let truth: Truth = false;
  for (const each of all) {
    const isEqual = equal(item, each);
    if (isEqual === true) return true;
    if (isEqual !== false) truth = isEqual;
  }
  return truth;
}

const POWERS_OF_TEN = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const OUT_OF_RANGE = new NoValue('it divides by zero, or a number grows too large');

/** To the 15 digits that a number as large as `size` is exact to, so that 0.1 + 0.2 is 0.3. */
function inDecimal(result: number, size: number): number | NoValue {
  if (Number.isInteger(result)) return result;
  if (!Number.isFinite(result)) return OUT_OF_RANGE;
  const scale = POWERS_OF_TEN[14 - Math.floor(Math.log10(size))];
  return scale === undefined ? result : Math.round(result * scale) / scale;
}

const isWhole = (value: number | bigint): boolean =>
  typeof value === 'bigint' || Number.isSafeInteger(value);

/** Arithmetic in which an operand is a bigint. Two whole numbers give an exact result. */
function withBigInt(operator: keyof typeof WHOLE, a: number | bigint, b: number | bigint): unknown {
  const isExact =
    isWhole(a) &&
    isWhole(b) &&
    (b !== 0 || operator === '+') &&
    (operator !== '/' || BigInt(a) % BigInt(b) === 0n);
  if (!isExact) return ARITHMETIC[operator](Number(a), Number(b));
  spend(30);
  const result = WHOLE[operator](BigInt(a), BigInt(b));
  return Number.isFinite(Number(result)) ? exactValue(String(result)) : OUT_OF_RANGE;
}

const WHOLE = {
  '+': (a: bigint, b: bigint) => a + b,
  '*': (a: bigint, b: bigint) => a * b,
  '/': (a: bigint, b: bigint) => a / b,
  '%': (a: bigint, b: bigint) => a % b,
};

function addTimes(a: unknown, b: unknown, direction: 1n | -1n): Time | undefined {
  const [first, second] = [a, b].map((each) => (each instanceof Time ? each : asTimestamp(each)));
  if (!first || !second) return undefined;
  spend(30);
  const timestamps = Number(first.kind === 'timestamp') + Number(second.kind === 'timestamp');
  const isValid = direction > 0 ? timestamps < 2 : timestamps === 0 || first.kind === 'timestamp';
  const kind = timestamps === 1 ? 'timestamp' : 'duration';
  return isValid ? new Time(kind, first.nanos + direction * second.nanos) : undefined;
}

export function add(a: unknown, b: unknown): unknown {
  if (typeof a === 'number' && typeof b === 'number') {
    return inDecimal(a + b, Math.max(Math.abs(a), Math.abs(b)));
  }
  if (typeof a === 'string' && typeof b === 'string') {
    spend((a.length + b.length) / TEXT_PER_STEP);
    return a + b;
  }
  if (isNumeric(a) && isNumeric(b)) return withBigInt('+', a, b);
  if (!Array.isArray(a) || !Array.isArray(b)) return addTimes(a, b, 1n) ?? misuse('+', a, b);
  spend(a.length + b.length);
  return a.concat(b);
}

function subtract(a: unknown, b: unknown): unknown {
  if (isNumeric(a) && isNumeric(b)) return add(a, -b);
  return addTimes(a, b, -1n) ?? misuse('-', a, b);
}

const ofNumbers =
  (operator: keyof typeof WHOLE, compute: (a: number, b: number) => number) =>
  (a: unknown, b: unknown): unknown => {
    if (!isNumeric(a) || !isNumeric(b)) return misuse(operator, a, b);
    if (typeof a === 'bigint' || typeof b === 'bigint') return withBigInt(operator, a, b);
    const result = compute(a, b);
    return inDecimal(result, Math.abs(result));
  };

export const ARITHMETIC = {
  '+': add,
  '-': subtract,
  '*': ofNumbers('*', (a, b) => a * b),
  '/': ofNumbers('/', (a, b) => a / b),
  '%': ofNumbers('%', (a, b) => {
    if (!Number.isFinite(a % b) || !Number.isFinite(b)) return a % b;
    if (!Number.isSafeInteger(a) || !Number.isSafeInteger(b)) spend(200);
    return isMultipleOf(a, b) ? 0 : a % b;
  }),
};
