// The scanner's functions are constants because a call to a constant needs no check of its target.
// Each function takes the position of a token's first byte, and gives the position after its last,
// or REFUSED where the text is not JSON.

import { MAX_NESTING } from '../../../support/json.ts';
import {
  BACKSLASH,
  byteAt,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  REFUSED,
  skipSpace,
  view,
} from './memory.ts';

export const HIGH_BITS = 0x80808080 | 0;
export const LETTER_U = 0x75;
export const ZERO = 0x30;
export const MINUS = 0x2d;
export const POINT = 0x2e;
const PLUS = 0x2b;
const LETTER_E = 0x65;
const LOWER_CASE = 0x20;

const wordOf = (text: string): number => Buffer.from(text).readInt32LE();
const [NULL, TRUE, FALS] = [wordOf('null'), wordOf('true'), wordOf('fals')];

const SIMPLE_ESCAPES = new Uint8Array(256);
for (const byte of Buffer.from('"\\/bfnrt')) SIMPLE_ESCAPES[byte] = 1;

/** Holds 1 for each two bytes that are both hexadecimal digits. */
const HEX_PAIRS = new Uint8Array(2 ** 16);
const HEX_DIGITS = Buffer.from('0123456789abcdefABCDEF');
for (const high of HEX_DIGITS) for (const low of HEX_DIGITS) HEX_PAIRS[(high << 8) | low] = 1;

/** 1 when four hexadecimal digits stand here, else 0. */
export const fourHexDigits = (at: number): number => {
  const word = view.getInt32(at, true);
  return (HEX_PAIRS[word & 0xffff] as number) & (HEX_PAIRS[word >>> 16] as number);
};

/**
 * Looks at four bytes at once. The lowest bit that is set lies in the first of them that is a
 * quote, a backslash or a control character. Flipping bit 1 puts the quote next to the controls.
 */
const specialBytes = (word: number): number => {
  const quoteOrControl = ((word ^ 0x02020202) - 0x21212121) | 0;
  const backslash = ((word ^ 0x5c5c5c5c) - 0x01010101) | 0;
  return (quoteOrControl | backslash) & ~word & HIGH_BITS;
};

const [LETTER_A, LETTER_D] = [0x61, 0x64];

/** For an escape: 2 for D800 to DBFF, which opens a surrogate pair, and 3 for DC00 to DFFF. */
export const surrogateAt = (at: number): number => {
  if (byteAt(at) !== BACKSLASH || byteAt(at + 1) !== LETTER_U) return 0;
  if ((byteAt(at + 2) | LOWER_CASE) !== LETTER_D) return 0;
  const digit = byteAt(at + 3) | LOWER_CASE;
  return (digit < LETTER_A ? digit - ZERO : digit - LETTER_A + 10) >> 2;
};

/** Half of a surrogate pair is left to the validator, since some receivers cannot read it. */
const skipUnicodeEscape = (at: number): number => {
  const half = surrogateAt(at);
  if (half < 2) return at + 6;
  const isPair = half === 2 && surrogateAt(at + 6) === 3 && fourHexDigits(at + 8) === 1;
  return isPair ? at + 12 : REFUSED;
};

export const skipString = (start: number): number => {
  let at = (start + 1) | 0;
  for (;;) {
    let found: number;
    for (;;) {
      found = specialBytes(view.getInt32(at, true));
      if (found !== 0) break;
      found = specialBytes(view.getInt32((at = (at + 4) | 0), true));
      if (found !== 0) break;
      at = (at + 4) | 0;
    }
    at = (at + ((31 - Math.clz32(found & -found)) >> 3)) | 0;
    const byte = byteAt(at);
    if (byte === QUOTE) return (at + 1) | 0;
    if (byte !== BACKSLASH) return REFUSED;
    const escaped = byteAt(at + 1);
    if (SIMPLE_ESCAPES[escaped] === 1) at = (at + 2) | 0;
    else if (escaped !== LETTER_U || fourHexDigits(at + 2) === 0) return REFUSED;
    else if ((at = skipUnicodeEscape(at) | 0) === REFUSED) return REFUSED;
  }
};

export const isDigit = (byte: number): boolean => {
  return (byte - ZERO) >>> 0 < 10;
};

export const isExponentMark = (byte: number): boolean => {
  return (byte | LOWER_CASE) === LETTER_E;
};

const skipDigits = (start: number): number => {
  let at = start;
  while (isDigit(byteAt(at))) at++;
  return at === start ? REFUSED : at;
};

export const skipNumber = (start: number): number => {
  let at = byteAt(start) === MINUS ? start + 1 : start;
  at = byteAt(at) === ZERO ? at + 1 : skipDigits(at);
  if (at !== REFUSED && byteAt(at) === POINT) at = skipDigits(at + 1);
  if (at === REFUSED || !isExponentMark(byteAt(at))) return at;
  const sign = byteAt(at + 1);
  return skipDigits(sign === PLUS || sign === MINUS ? at + 2 : at + 1);
};

/** `null`, `true` or `false`. */
export const skipKeyword = (at: number): number => {
  const word = view.getInt32(at, true);
  if (word === NULL || word === TRUE) return at + 4;
  return word === FALS && byteAt(at + 4) === LETTER_E ? at + 5 : REFUSED;
};

/** A member's name and its colon. */
export const skipKey = (start: number): number => {
  const end = byteAt(start) === QUOTE ? skipString(start) : REFUSED;
  if (end === REFUSED) return REFUSED;
  const colon = skipSpace(end);
  return byteAt(colon) === COLON ? colon + 1 : REFUSED;
};

const skipContainer = (start: number, closing: number, depth: number): number => {
  if (depth >= MAX_NESTING) return REFUSED;
  let at = skipSpace(start + 1);
  if (byteAt(at) === closing) return at + 1;
  for (;;) {
    if (closing === CLOSE_BRACE) {
      at = skipKey(at);
      if (at === REFUSED) return REFUSED;
      at = skipSpace(at);
    }
    at = skipValue(at, depth + 1);
    if (at === REFUSED) return REFUSED;
    at = skipSpace(at);
    const byte = byteAt(at);
    if (byte !== COMMA) return byte === closing ? at + 1 : REFUSED;
    at = skipSpace(at + 1);
  }
};

/** Any value, inside `depth` arrays and objects. */
export const skipValue = (at: number, depth: number): number => {
  const byte = byteAt(at);
  if (byte === QUOTE) return skipString(at);
  if (byte === OPEN_BRACE) return skipContainer(at, CLOSE_BRACE, depth);
  if (byte === OPEN_BRACKET) return skipContainer(at, CLOSE_BRACKET, depth);
  return byte < OPEN_BRACKET ? skipNumber(at) : skipKeyword(at);
};
