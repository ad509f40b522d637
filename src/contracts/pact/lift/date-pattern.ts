import { escapePattern } from '../../../schema/pattern.ts';
import { NotLiftable } from './not-liftable.ts';

/** `~` is a leading zero, which Pact lets a number do without unless it touches another. */
type DateFields = Record<string, string>;

const CLOCK: DateFields = {
  HH: '(?:~\\d|1\\d|2[0-3])',
  mm: '(?:~\\d|[1-5]\\d)',
  ss: '(?:~\\d|[1-5]\\d|60)',
  X: '(?:Z|[+-]\\d{2}(?:\\d{2})?)',
  XX: '(?:Z|[+-]\\d{4})',
  XXX: '(?:Z|[+-]\\d{2}:\\d{2})',
  xxx: '[+-]\\d{2}:\\d{2}',
  Z: '[+-]\\d{4}',
};

const ANY_YEAR = { yyyy: '\\d{4}', yy: '\\d{2}' };
const BY_FOUR = '(?:[02468][048]|[13579][26])';
const LEAP_YEAR = { yyyy: `(?:\\d{2}(?:0[48]|[2468][048]|[13579][26])|${BY_FOUR}00)`, yy: BY_FOUR };

/** Together, the days that exist. */
const CALENDAR: DateFields[] = [
  { ...ANY_YEAR, MM: '(?:~[1-9]|1[0-2])', dd: '(?:~[1-9]|1\\d|2[0-8])' },
  { ...ANY_YEAR, MM: '(?:~[13-9]|1[0-2])', dd: '(?:29|30)' },
  { ...ANY_YEAR, MM: '(?:~[13578]|1[02])', dd: '31' },
  { ...LEAP_YEAR, MM: '~2', dd: '29' },
];

function spelt(format: string, fields: DateFields): string {
  const tokens = /'([^']+)'|([A-Za-z])\2*|./gs;
  return format.replace(tokens, (token, quoted: string | undefined, _, at: number) => {
    if (quoted !== undefined) return escapePattern(quoted);
    if (token.startsWith('S')) return `\\d{1,${token.length}}`;
    if (!/[A-Za-z'[\]]/.test(token)) return escapePattern(token);
    const field = fields[token];
    if (field === undefined) throw new NotLiftable(`its date format ${format} has no expression`);
    const touchesNumber = /[yMdHmsS]/.test(
      format.charAt(at - 1) + format.charAt(at + token.length),
    );
    return field.replace('~', touchesNumber ? '0' : '0?');
  });
}

/** The expression for a date or time format in Java's notation, which Pact's rules use. */
export function datePattern(format: string): string {
  return [...new Set(CALENDAR.map((days) => spelt(format, { ...CLOCK, ...days })))].join('|');
}
