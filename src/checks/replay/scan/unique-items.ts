// Equal values may be spelt in many ways, so items are told apart by a hash that ignores spelling.
// The text must be valid JSON.

import {
  BACKSLASH,
  byteAt,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COMMA,
  LETTER_N,
  OPEN_BRACE,
  OPEN_BRACKET,
  parseSpan,
  QUOTE,
  skipSpace,
} from './memory.ts';
import { isDigit, skipKeyword, skipNumber, skipString, ZERO } from './syntax.ts';

const FEW = 48;
const EXACT_DIGITS = 15;

/** The hashes of the list's items, and above them those of the keys of each open object. */
const hashes: number[] = [];
let height = 0;
/** The position after the value that was hashed last. */
let end = 0;
/** Some object may hold a key twice, and the parser would keep only the second. */
let mayRepeatKey = false;

const mix = (hash: number, more: number): number => {
  const product = Math.imul(hash ^ more, 0x9e3779b1);
  return product ^ (product >>> 15);
};

/** Takes the hashes from `first` on off the stack. */
const popAreDistinct = (first: number): boolean => {
  const last = height;
  height = first;
  if (last - first > FEW) return new Set(hashes.slice(first, last)).size === last - first;
  for (let at = first + 1; at < last; at++) {
    for (let other = first; other < at; other++) if (hashes[other] === hashes[at]) return false;
  }
  return true;
};

const hashString = (start: number): number => {
  let hash = QUOTE;
  let at = start + 1;
  for (let byte = byteAt(at); byte !== QUOTE; byte = byteAt(++at)) {
    if (byte === BACKSLASH) {
      const text = parseSpan(start, (end = skipString(start))) as string;
      return Buffer.from(text).reduce(mix, QUOTE);
    }
    hash = mix(hash, byte);
  }
  end = at + 1;
  return hash;
};

/** A number that overflows gives 0, as null does, since the validator takes them to be equal. */
const hashNumber = (start: number): number => {
  end = skipNumber(start);
  let value = 0;
  let at = start;
  for (; isDigit(byteAt(at)); at++) value = value * 10 + (byteAt(at) - ZERO);
  if (at !== end || end - start > EXACT_DIGITS) value = parseSpan(start, end) as number;
  return (value * 1_000_003) | 0;
};

const nextMember = (): number => {
  const at = skipSpace(end);
  return byteAt(at) === COMMA ? skipSpace(at + 1) : at;
};

const hashObject = (start: number): number => {
  const first = height;
  let hash = OPEN_BRACE;
  let at = skipSpace(start + 1);
  for (; byteAt(at) !== CLOSE_BRACE; at = nextMember()) {
    const key = (hashes[height++] = hashString(at));
    // A sum does not depend on the order of the keys.
    hash = (hash + mix(key, hashValue(skipSpace(skipSpace(end) + 1)))) | 0;
  }
  if (!popAreDistinct(first)) mayRepeatKey = true;
  end = at + 1;
  return hash;
};

const hashValue = (start: number): number => {
  const byte = byteAt(start);
  if (byte === QUOTE) return hashString(start);
  if (byte === OPEN_BRACE) return hashObject(start);
  if (byte < OPEN_BRACKET) return hashNumber(start);
  if (byte !== OPEN_BRACKET) {
    end = skipKeyword(start);
    return byte === LETTER_N ? 0 : byte;
  }
  let hash = OPEN_BRACKET;
  let at = skipSpace(start + 1);
  for (; byteAt(at) !== CLOSE_BRACKET; at = nextMember()) hash = mix(hash, hashValue(at));
  end = at + 1;
  return hash;
};

/** False where two of the strings at these positions are equal, and rarely where none are. */
export const areSurelyDistinct = (starts: readonly number[], from: number, to: number): boolean => {
  height = 0;
  for (let at = from; at < to; at++) hashes[height++] = hashString(starts[at] as number);
  return popAreDistinct(0);
};

/** False where two items of the list that starts here are equal, and rarely where none are. */
export const isSurelyUnique = (start: number): boolean => {
  height = 0;
  mayRepeatKey = false;
  for (let at = skipSpace(start + 1); byteAt(at) !== CLOSE_BRACKET; at = nextMember()) {
    const hash = hashValue(at);
    hashes[height++] = hash;
  }
  return popAreDistinct(0) && !mayRepeatKey;
};
