import { ASCII } from '../../../schema/regex/automaton.ts';
import { mapNumerals, needsNote, parseNoting } from '../../../support/numerals.ts';

/** A longer line is parsed, which spares a copy of it. */
export const MAX_SCANNED_BYTES = 4 * 2 ** 20;

/** Stored messages are judged in the same memory, up to this many bytes at a time. */
export const MEMORY_BYTES = 24 * 2 ** 20;

/** The longest text that is compared as a whole. Reads may run this far past the end of a line. */
export const MAX_LITERAL_BYTES = 1024;

/**
 * The lines being scanned. They are copied here because the compiler turns reads from one constant
 * buffer into plain loads. Only the part that is used takes memory.
 */
export const bytes = Buffer.from(new ArrayBuffer(MEMORY_BYTES + 2 * MAX_LITERAL_BYTES));
export const view = new DataView(bytes.buffer);

/** In place of the position after a value: the scanner does not accept it. */
export const REFUSED = -1;

const TAB = 0x09;
const RETURN = 0x0d;
export const SPACE = 0x20;
export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const COLON = 0x3a;
export const OPEN_BRACKET = 0x5b;
export const BACKSLASH = 0x5c;
export const CLOSE_BRACKET = 0x5d;
export const LETTER_N = 0x6e;
export const OPEN_BRACE = 0x7b;
export const CLOSE_BRACE = 0x7d;

export const byteAt = (at: number): number => {
  return view.getUint8(at);
};

/** A line feed is no space here: it ends the line, and with it every scan. */
export const skipSpace = (from: number): number => {
  let at = from;
  let byte = byteAt(at);
  while (byte <= SPACE && (byte === SPACE || byte === TAB || byte === RETURN)) byte = byteAt(++at);
  return at;
};

/** Whether each of these bytes is one character. */
export const isPlain = (start: number, end: number): boolean => {
  for (let at = start; at < end; at++) {
    const byte = byteAt(at);
    if (byte >= ASCII || byte === BACKSLASH) return false;
  }
  return true;
};

/** A string of fewer bytes is quicker to make here than by a call into Node. */
export const SHORT_TEXT = 40;

/** A list for each length, so that none has to grow or shrink. */
const codes = Array.from({ length: SHORT_TEXT }, (_, length) => Array.from({ length }, () => 0));

export const shortText = (start: number, end: number): string => {
  const list = codes[end - start] as number[];
  for (let at = start; at < end; at++) list[at - start] = byteAt(at);
  return String.fromCharCode(...list);
};

/** A whole number of a few digits, which is quicker to read here than by the parser. */
const shortInteger = (start: number, end: number): number | undefined => {
  if (end - start > 9 || end === start) return undefined;
  let value = 0;
  for (let at = start; at < end; at++) {
    const digit = byteAt(at) - 0x30;
    if (digit >>> 0 > 9) return undefined;
    value = value * 10 + digit;
  }
  return value;
};

/** Whether the value that was parsed from here is a number, or holds one, that needed a note. */
export const holdsNumeral = (value: unknown, start: number, end: number): boolean =>
  typeof value === 'number'
    ? shortInteger(start, end) === undefined && needsNote(bytes.toString('latin1', start, end))
    : mapNumerals(value, String) !== value;

/** The value whose text, which must be valid JSON, lies between two positions. */
export const parseSpan = (start: number, end: number): unknown => {
  const isShortText =
    end - start < SHORT_TEXT && byteAt(start) === QUOTE && byteAt(end - 1) === QUOTE;
  if (isShortText && isPlain(start, end)) return shortText(start + 1, end - 1);
  return shortInteger(start, end) ?? parseNoting(bytes.toString('utf8', start, end));
};
