export type SensitiveKind = 'secret' | 'card' | 'iban' | 'ssn' | 'email' | 'phone';

/** The characters from `start` up to `end` of a text must not be stored. */
export interface SensitiveSpan {
  start: number;
  end: number;
  kind: SensitiveKind;
}

/**
 * One way to find something. To keep the search linear, a rule reads a bounded number of
 * characters, or else reports what it read: the search does not look inside a long span again.
 */
export interface DetectionRule {
  /** The plain texts at which the rule is tried, between `|`, in any case. `0` is any digit. */
  signs: string;
  /** Sticky, and tried where the sign begins. */
  pattern: RegExp;
  read(match: RegExpExecArray): SensitiveSpan[];
}

export const anyOf = (...patterns: string[]): string => `(?:${patterns.join('|')})`;

export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

export const endOf = (match: RegExpExecArray): number => match.index + match[0].length;

/** A word also begins after an escape of JSON or of a URL. */
export const WORD_START = String.raw`(?<=^|[^A-Za-z\d]|\\u[\da-fA-F]{4}|%[\dA-F]{2})`;

/** The search turns an escaped line break into a real one, padded with carriage returns. */
export const LINE_BREAK = String.raw`(?:\r{0,9}\n)`;
export const IN_LINE = String.raw`[^\r\n]`;

/** A quotation mark, also as JSON, HTML and URLs escape it. */
export const QUOTE = String.raw`(?:\\{0,7}["'\x60]|&quot;|\\{1,4}u002[27]|%22)`;

/** The part of its line that stands before `index`, or the last `most` characters of that. */
export function lineBefore(text: string, index: number, most: number): string {
  const before = text.slice(Math.max(0, index - most), index);
  return before.slice(before.lastIndexOf('\n') + 1);
}
