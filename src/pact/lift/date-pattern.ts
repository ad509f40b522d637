import { escapePattern } from '../../schema/pattern.ts';
import { NotLiftable } from './not-liftable.ts';

const FIELDS = new Map([
  ['yyyy', '\\d{4}'],
  ['yy', '\\d{2}'],
  ['MM', '(?:0[1-9]|1[0-2])'],
  ['dd', '(?:0[1-9]|[12]\\d|3[01])'],
  ['HH', '(?:[01]\\d|2[0-3])'],
  ['mm', '[0-5]\\d'],
  ['ss', '[0-5]\\d'],
  ['X', '(?:Z|[+-]\\d{2}(?:\\d{2})?)'],
  ['XX', '(?:Z|[+-]\\d{4})'],
  ['XXX', '(?:Z|[+-]\\d{2}:\\d{2})'],
  ['xxx', '[+-]\\d{2}:\\d{2}'],
  ['Z', '[+-]\\d{4}'],
]);

/** The expression for a date or time format in Java's notation, which Pact's rules use. */
export function datePattern(format: string): string {
  return format.replace(/'([^']+)'|([A-Za-z])\2*|./gs, (token, quoted?: string) => {
    if (quoted !== undefined) return escapePattern(quoted);
    if (token.startsWith('S')) return `\\d{${token.length}}`;
    if (!/[A-Za-z'[\]]/.test(token)) return escapePattern(token);
    const field = FIELDS.get(token);
    if (field === undefined) throw new NotLiftable(`its date format ${format} has no expression`);
    return field;
  });
}
