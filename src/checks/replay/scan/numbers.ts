import { isMultipleOf } from '../../../schema/decimal.ts';
import { FORMATS } from '../../../schema/formats.ts';
import type { Conjuncts } from './alternatives.ts';
import { byteAt, bytes, REFUSED } from './memory.ts';
import { isDigit, isExponentMark, MINUS, POINT, skipNumber, ZERO } from './syntax.ts';
import { isDigits } from '../../../support/numerals.ts';

/** So many digits and their power of ten are both exact, so their quotient is rightly rounded. */
const EXACT_DIGITS = 15;
const POWERS_OF_TEN = Float64Array.from({ length: EXACT_DIGITS + 1 }, (_, n) => Number(`1e${n}`));

export interface NumberRule {
  isInteger: boolean;
  minimum: number;
  maximum: number;
  /** Infinite by default, which rules out a number that overflows. */
  above: number;
  below: number;
  /** `enum`, `multipleOf` and `format`. */
  test: ((value: number) => boolean) | undefined;
  /** Pydantic reads it, and may refuse 1.0 or 1e20. */
  isPythonInt: boolean;
  /** Beyond 2^53, each digit counts. */
  readsDigits: boolean;
}

export function numberRule(parts: Conjuncts): NumberRule {
  const rare = parts.filter(({ values, multipleOf, format }) => values ?? multipleOf ?? format);
  const test = (value: number): boolean =>
    rare.every(
      ({ values, multipleOf, format = '' }) =>
        (!values || values.includes(value)) &&
        (!multipleOf || isMultipleOf(value, multipleOf)) &&
        FORMATS.get(format)?.test(value) !== false,
    );
  return {
    isInteger: parts.some(({ types }) => types && !types.includes('number')),
    minimum: Math.max(...parts.map(({ minimum = -Infinity }) => minimum)),
    maximum: Math.min(...parts.map(({ maximum = Infinity }) => maximum)),
    above: Math.max(...parts.map(({ exclusiveMinimum = -Infinity }) => exclusiveMinimum)),
    below: Math.min(...parts.map(({ exclusiveMaximum = Infinity }) => exclusiveMaximum)),
    isPythonInt: parts.some(
      ({ types, zod }) => zod?.parser?.refusalOfNumeral && types?.includes('integer'),
    ),
    readsDigits: parts.some(({ values, multipleOf }) => values ?? multipleOf),
    test: rare.length > 0 ? test : undefined,
  };
}

const meets = (rule: NumberRule, value: number): boolean => {
  return (
    value >= rule.minimum &&
    value <= rule.maximum &&
    value > rule.above &&
    value < rule.below &&
    (!rule.isInteger || Math.floor(value) === value) &&
    (rule.test === undefined || rule.test(value))
  );
};

const scanLongNumber = (rule: NumberRule, start: number): number => {
  const end = skipNumber(start);
  if (end === REFUSED) return REFUSED;
  const numeral = bytes.toString('latin1', start, end);
  const value = Number(numeral);
  const isOnBound = value === rule.minimum || value === rule.maximum;
  const isUnclear = isDigits(numeral)
    ? (isOnBound || rule.readsDigits) && !Number.isSafeInteger(value)
    : rule.isPythonInt;
  return !isUnclear && meets(rule, value) ? end : REFUSED;
};

/** Judges the very number that JSON.parse would give, unless it may matter how that was written. */
export const scanNumber = (rule: NumberRule, start: number): number => {
  const isNegative = byteAt(start) === MINUS;
  const first = isNegative ? start + 1 : start;
  let at = first;
  let byte = byteAt(at);
  let digits = 0;
  for (; isDigit(byte); byte = byteAt(++at)) digits = digits * 10 + (byte - ZERO);
  const wholeDigits = at - first;
  if (wholeDigits === 0 || (wholeDigits > 1 && byteAt(first) === ZERO)) return REFUSED;
  let decimals = 0;
  if (byte === POINT) {
    for (byte = byteAt(++at); isDigit(byte); byte = byteAt(++at)) {
      digits = digits * 10 + (byte - ZERO);
      decimals++;
    }
    if (decimals === 0 || rule.isPythonInt) return REFUSED;
  }
  if (wholeDigits + decimals > EXACT_DIGITS || isExponentMark(byte))
    return scanLongNumber(rule, start);
  const size = digits / (POWERS_OF_TEN[decimals] as number);
  return meets(rule, isNegative ? -size : size) ? at : REFUSED;
};
