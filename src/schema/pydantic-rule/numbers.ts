// How Pydantic reads numbers and booleans from text.

import type { Bound } from './definition.ts';

const SPACE = String.raw`\p{White_Space}*`;
const FLOAT = /^[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?|nan)$/i;
const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?0*\d{1,18}))?$/i;

/** Leading zeros are cut off before the sign is read, so "0-1" is -1. */
const INT_TEXT = String.raw`^${SPACE}(?:[+-]?(?:0[0_]*)?[1-9](?:_?\d)*|[+-]?0(?:[0_]*0)?|\+?0[0_]*-(?:0|[1-9](?:_?\d)*))(?:\.0+)?${SPACE}$`;
const INT = new RegExp(INT_TEXT, 'u');
const MAX_INT_LENGTH = 4300;

/** As Rust trims, which is not quite as JavaScript does. */
export function stripped(text: string, space = /\p{White_Space}/u): string {
  let [start, end] = [0, text.length];
  while (start < end && space.test(text.charAt(start))) start++;
  while (start < end && space.test(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

export function readInt(text: string): bigint | undefined {
  if (text.length > MAX_INT_LENGTH || !INT.test(text)) return undefined;
  const digits = BigInt(text.replace(/\..*|\D/gs, ''));
  return text.includes('-') ? -digits : digits;
}

export function readFloat(text: string): number | undefined {
  const joined = /^_|__|_$/.test(text) ? text : text.replaceAll('_', '');
  const found = [stripped(text), joined].find((each) => FLOAT.test(each));
  return found === undefined ? undefined : Number(found.replace(/inf(inity)?/i, 'Infinity'));
}

/** `digits` times ten to the `exponent`. The digits have no zero at either end, so zero has none. */
export interface PythonDecimal {
  sign: number;
  digits: string;
  exponent: number;
  /** The exponent as it was written. */
  written: number;
}

/** Unicode's digits come in runs of ten that start with a zero. */
function asciiDigit(digit: string): string {
  const code = digit.codePointAt(0) as number;
  let first = code;
  while (/\p{Nd}/u.test(String.fromCodePoint(first - 1))) first--;
  return String((code - first) % 10);
}

/** As Python's `Decimal` reads a finite number. */
export function readDecimal(value: Bound): PythonDecimal | undefined {
  // oxlint-disable-next-line no-control-regex -- Python counts these four as white space.
  const text = stripped(String(value), /[\p{White_Space}\x1c-\x1f]/u)
    .replaceAll('_', '')
    .replace(/(?!\d)\p{Nd}/gu, asciiDigit);
  const [, sign, whole, fraction = '', power = '0'] = DECIMAL.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const all = (whole + fraction).replace(/^0+/, '');
  const digits = stripped(all, /0/);
  const written = Number(power) - fraction.length;
  const exponent = digits ? written + all.length - digits.length : 0;
  return { sign: digits ? (sign === '-' ? -1 : 1) : 0, digits, exponent, written };
}

export function compareDecimals(a: PythonDecimal, b: PythonDecimal): number {
  if (a.sign !== b.sign) return a.sign - b.sign;
  const magnitudes = a.digits.length + a.exponent - (b.digits.length + b.exponent);
  return a.sign * (magnitudes || Number(a.digits > b.digits) - Number(a.digits < b.digits));
}

/** Python refuses to divide where the quotient would have over 28 digits. */
export function isDecimalMultiple(value: PythonDecimal, step: PythonDecimal): boolean {
  const shift = value.exponent - step.exponent;
  if (value.sign === 0) return true;
  const fits =
    compareDecimals({ ...value, sign: 1 }, { ...step, exponent: step.exponent + 28 }) < 0;
  return (
    fits && shift >= 0 && (BigInt(value.digits) * 10n ** BigInt(shift)) % BigInt(step.digits) === 0n
  );
}
