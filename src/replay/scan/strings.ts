import { FORMATS } from '../../schema/formats.ts';
import { matcherOf } from '../../schema/pattern.ts';
import { ASCII, type Automaton, START, toAutomaton } from '../../schema/regex/automaton.ts';
import type { Parts } from './alternatives.ts';
import { LiteralTable } from './literal-table.ts';
import { BACKSLASH, byteAt, QUOTE, REFUSED } from './memory.ts';
import { fourHexDigits, MINUS, skipString } from './syntax.ts';

const DATE = String.raw`\d{4}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)`;
const TIME = String.raw`(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,9})?(?:Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)`;
const URI_TEXT = String.raw`(?:[\w.~!$&'()*+,;=:@/?-]|%[\dA-Fa-f]{2})*`;

/** The usual values of the formats that code defines. Any other goes to the validator. */
const USUAL_VALUES = new Map([
  ['date', `^${DATE}$`],
  ['time', `^${TIME}$`],
  ['date-time', `^${DATE}T${TIME}$`],
  ['uri', String.raw`^https?://[\w.-]+(?::\d+)?(?:[/?]${URI_TEXT})?(?:#${URI_TEXT})?$`],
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
  /** The only texts that are accepted, with their quotes. */
  listed: LiteralTable<true> | undefined;
  isUuid: boolean;
  minLength: number;
  maxLength: number;
  automata: Automaton[];
}

/** Undefined where a pattern or a format has no automaton. */
export function stringRule(parts: Parts): StringRule | undefined {
  const formats = parts.flatMap(({ format }) =>
    format && FORMATS.get(format)?.appliesTo === 'string' ? format : [],
  );
  const automata = [
    ...formats.filter((format) => format !== 'uuid').map(formatAutomaton),
    ...parts.flatMap(({ pattern }) => (pattern ? [matcherOf(pattern).automaton] : [])),
  ];
  if (!automata.every((automaton) => automaton !== undefined)) return undefined;
  const [values, ...others] = parts.flatMap((part) => (part.values ? [part.values] : []));
  const listed = values && new LiteralTable<true>();
  const otherSets = others.map((list) => new Set(list));
  for (const value of values ?? []) {
    if (typeof value !== 'string' || !otherSets.every((set) => set.has(value))) continue;
    listed?.add(Buffer.from(JSON.stringify(value)), true);
  }
  return {
    listed,
    isUuid: formats.includes('uuid'),
    minLength: Math.max(0, ...parts.map(({ minLength = 0 }) => minLength)),
    maxLength: Math.min(2 ** 30, ...parts.map(({ maxLength = Infinity }) => maxLength)),
    automata: [...new Set(automata)],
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

/** Whether each of these bytes is one character. */
export const isPlain = (start: number, end: number): boolean => {
  for (let at = start; at < end; at++) {
    const byte = byteAt(at);
    if (byte >= ASCII || byte === BACKSLASH) return false;
  }
  return true;
};

const matches = (automaton: Automaton, start: number, end: number): boolean => {
  let { transitions } = automaton;
  let state = START;
  for (let at = start; at < end; at++) {
    const byte = byteAt(at);
    if (byte >= ASCII || byte === BACKSLASH) return false;
    const known = transitions[(state << 7) | byte] as number;
    if (known !== 0) state = known;
    else {
      state = automaton.next(state, byte);
      transitions = automaton.transitions;
    }
  }
  return automaton.isMatch(state) === true;
};

/** The bytes that one character can take: an escaped surrogate pair. */
const WIDEST_CHARACTER = 12;

/** Accepts the strings whose bytes show that they meet the rule. */
export const scanString = (rule: StringRule, start: number): number => {
  let end: number;
  if (rule.listed !== undefined) {
    const found = rule.listed.find(start);
    if (found === undefined || (rule.isUuid && skipUuid(start) === REFUSED)) return REFUSED;
    end = start + found.length;
  } else {
    end = rule.isUuid ? skipUuid(start) : skipString(start);
    if (end === REFUSED) return REFUSED;
  }
  const size = end - start - 2;
  const { minLength, automata } = rule;
  if (size > rule.maxLength || size < minLength) return REFUSED;
  const mayBeShort = size <= WIDEST_CHARACTER * (minLength - 1);
  if (mayBeShort && !isPlain(start + 1, start + 1 + minLength)) return REFUSED;
  for (let index = 0; index < automata.length; index++) {
    if (!matches(automata[index] as Automaton, start + 1, end - 1)) return REFUSED;
  }
  return end;
};
