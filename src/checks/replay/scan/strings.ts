import { FORMATS } from '../../../schema/formats.ts';
import { matcherOf } from '../../../schema/pattern.ts';
import { type Automaton, toAutomaton } from '../../../schema/regex/automaton.ts';
import { accepts } from '../../../schema/validate.ts';
import type { Conjuncts } from './alternatives.ts';
import { LiteralTable } from './literal-table.ts';
import { byteAt, QUOTE, REFUSED, view } from './memory.ts';
import { Patterns, scanPatterns } from './patterns.ts';
import { fourHexDigits, HIGH_BITS, LETTER_U, MINUS, surrogateAt, skipString } from './syntax.ts';

const DATE = String.raw`\d{4}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)`;
const TIME = String.raw`(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,9})?(?:Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)`;
const URI_TEXT = String.raw`(?:[\w.~!$&'()*+,;=:@/?-]|%[\dA-Fa-f]{2})*`;

/** The usual values of the formats that code defines. Any other goes to the validator. */
const USUAL_VALUES = new Map([
  ['date', `^${DATE}$`],
  ['time', `^${TIME}$`],
  ['date-time', `^${DATE}T${TIME}$`],
  ['uri', String.raw`^[a-z][a-z\d+.-]*://[\w.-]*(?::\d+)?(?:[/?]${URI_TEXT})?(?:#${URI_TEXT})?$`],
]);

const formatAutomata = new Map<string, Automaton | undefined>();

function formatAutomaton(format: string): Automaton | undefined {
  if (!formatAutomata.has(format)) {
    const { source, flags } = FORMATS.get(format)?.expression ?? {};
    const pattern = source ?? USUAL_VALUES.get(format);
    formatAutomata.set(format, pattern ? toAutomaton(pattern, flags ?? '') : undefined);
  }
  return formatAutomata.get(format);
}

export interface StringRule {
  /** The only texts that are accepted, with their quotes. They meet the rest of the rule. */
  listed: LiteralTable<true> | undefined;
  patterns: Patterns | undefined;
  isUuid: boolean;
  isSized: boolean;
  minLength: number;
  maxLength: number;
}

const ANY_LENGTH = 2 ** 30 - 1;

export const takesAnyString = ({ listed, patterns, isUuid, isSized }: StringRule): boolean =>
  !listed && !patterns && !isUuid && !isSized;

function listedTexts(parts: Conjuncts, values: readonly unknown[]): LiteralTable<true> {
  const listed = new LiteralTable<true>();
  // Most lists stand alone, and need no validator to be built.
  const others = parts.filter(
    (part) =>
      (part.values && part.values !== values) ||
      (part.pattern ??
        part.format ??
        part.minLength ??
        part.maxLength ??
        part.not ??
        part.condition) !== undefined,
  );
  for (const value of values) {
    if (typeof value !== 'string' || !others.every((part) => accepts(part, value))) continue;
    listed.add(Buffer.from(JSON.stringify(value)), true);
  }
  return listed;
}

/** Undefined where a pattern or a format has no automaton. */
export function stringRule(parts: Conjuncts): StringRule | undefined {
  const values = parts.find((part) => part.values)?.values;
  const formats = parts.flatMap(({ format }) =>
    format && FORMATS.get(format)?.appliesTo === 'string' ? format : [],
  );
  const written = parts.flatMap(({ pattern }) => (pattern ? [matcherOf(pattern).automaton] : []));
  const isUuid = written.length === 0 && new Set(formats).size === 1 && formats[0] === 'uuid';
  const automata = isUuid ? [] : [...new Set([...formats.map(formatAutomaton), ...written])];
  if (!automata.every((automaton) => automaton !== undefined)) return undefined;
  const minLength = Math.max(0, ...parts.map((part) => part.minLength ?? 0));
  const maxLength = Math.min(ANY_LENGTH, ...parts.map((part) => part.maxLength ?? Infinity));
  return {
    listed: values && listedTexts(parts, values),
    patterns: automata.length > 0 ? new Patterns(automata) : undefined,
    isUuid,
    isSized: minLength > 0 || maxLength < ANY_LENGTH,
    minLength,
    maxLength,
  };
}

const skipUuid = (at: number): number => {
  const digits =
    fourHexDigits(at + 1) &
    fourHexDigits(at + 5) &
    fourHexDigits(at + 10) &
    fourHexDigits(at + 15) &
    fourHexDigits(at + 20) &
    fourHexDigits(at + 25) &
    fourHexDigits(at + 29) &
    fourHexDigits(at + 33);
  const strayMarks =
    (byteAt(at + 9) ^ MINUS) |
    (byteAt(at + 14) ^ MINUS) |
    (byteAt(at + 19) ^ MINUS) |
    (byteAt(at + 24) ^ MINUS) |
    (byteAt(at + 37) ^ QUOTE);
  return digits === 1 && strayMarks === 0 ? at + 38 : REFUSED;
};

/** The bytes that one character can take: an escaped surrogate pair. */
const WIDEST_CHARACTER = 12;

/** The code points in the text of a valid string. It looks at four bytes at once where it can. */
const countCharacters = (start: number, end: number): number => {
  let count = 0;
  for (let at = start; at < end;) {
    const word = view.getInt32(at, true);
    const backslash = (((word ^ 0x5c5c5c5c) - 0x01010101) | 0) & ~word & HIGH_BITS;
    const plain = Math.min(
      backslash === 0 ? 4 : (31 - Math.clz32(backslash & -backslash)) >> 3,
      end - at,
    );
    if (plain > 0) {
      // In UTF-8, a byte that starts with the bits 10 continues a character.
      const continuing = (word & ~(word << 1) & HIGH_BITS) << (32 - 8 * plain);
      count += plain - (Math.imul(continuing >>> 7, 0x01010101) >>> 24);
      at += plain;
    } else {
      count++;
      if (byteAt(at + 1) !== LETTER_U) at += 2;
      else at += surrogateAt(at) === 2 ? 12 : 6;
    }
  }
  return count;
};

const hasLength = ({ minLength, maxLength }: StringRule, start: number, end: number): boolean => {
  const size = end - start - 2;
  if (size <= maxLength && size > WIDEST_CHARACTER * (minLength - 1)) return true;
  const length = countCharacters(start + 1, end - 1);
  return length >= minLength && length <= maxLength;
};

/** Accepts the strings whose bytes show that they meet the rule. */
export const scanString = (rule: StringRule, start: number): number => {
  const { listed, patterns } = rule;
  if (listed !== undefined) {
    const found = listed.find(start);
    return found === undefined ? REFUSED : start + found.length;
  }
  const end =
    patterns !== undefined
      ? scanPatterns(patterns, start)
      : rule.isUuid
        ? skipUuid(start)
        : skipString(start);
  return end === REFUSED || !rule.isSized || hasLength(rule, start, end) ? end : REFUSED;
};
