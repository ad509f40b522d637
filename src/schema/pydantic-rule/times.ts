// How Pydantic reads dates, times and durations.

import type { Bound, ScalarRule } from './definition.ts';
import { CALENDAR_DATE, HOUR } from '../calendar.ts';

/** Python has no year 0. */
export const DATE = `(?:(?!0000)${CALENDAR_DATE})`;
export const CLOCK = String.raw`${HOUR}:[0-5]\d(?::[0-5]\d(?:[.,]\d+)?)?`;
export const ZONE = String.raw`(?:[Zz]|[-+−]${HOUR}:?[0-5]\d)`;

const DATE_TIME = new RegExp(`^(${DATE})(?:[Tt_ ](${CLOCK}${ZONE}?))?$`);
const TIME = new RegExp(`^(${CLOCK})(${ZONE})?$`);
const TIMESTAMP = /^[+-]?(?:\d+|(?:\d+\.\d*|\.\d+)(?:[eE][+-]?\d+)?)$/;

const SECOND = 1_000_000n;
const DAY = 86_400n * SECOND;
const [FIRST_MOMENT, END_OF_TIME] = [-62_135_596_800n * SECOND, 253_402_300_800n * SECOND];
/** A timestamp beyond this is in milliseconds. */
const MOST_SECONDS = 2e10;
const MOST_DAYS = 999_999_999n;

/** Microseconds on the value's own clock, and how far that is ahead of UTC, if it says. */
export interface Moment {
  micros: bigint;
  offset?: bigint;
}

function microsOf(amount: number, unit = SECOND): bigint {
  const whole = Math.floor(amount);
  return BigInt(whole) * unit + BigInt(Math.round((amount - whole) * Number(unit)));
}

/** Of hours, minutes and perhaps seconds. What is finer than a microsecond is cut off. */
function clockMicros(clock: string): bigint {
  const [hours = '', minutes = '', seconds = '', fraction = ''] = clock.split(/[:.,]/);
  const whole = (BigInt(hours) * 60n + BigInt(minutes)) * 60n + BigInt(seconds);
  return whole * SECOND + BigInt(fraction.slice(0, 6).padEnd(6, '0'));
}

function readTime(value: Bound): Moment | undefined {
  if (typeof value === 'number') {
    const micros = microsOf(value);
    return value >= 0 && micros < DAY ? { micros, offset: 0n } : undefined;
  }
  const [, clock, zone] = TIME.exec(value) ?? [];
  if (clock === undefined) return undefined;
  if (zone === undefined) return { micros: clockMicros(clock) };
  const ahead = zone.length === 1 ? 0n : clockMicros(`${zone.slice(1, 3)}:${zone.slice(-2)}`);
  return { micros: clockMicros(clock), offset: zone.startsWith('+') ? ahead : -ahead };
}

function readTimestamp(amount: number): Moment | undefined {
  if (!Number.isFinite(amount)) return undefined;
  const micros = microsOf(amount, Math.abs(amount) > MOST_SECONDS ? 1000n : SECOND);
  return micros >= FIRST_MOMENT && micros < END_OF_TIME ? { micros, offset: 0n } : undefined;
}

function readDateTime(value: Bound, strict?: boolean): Moment | undefined {
  if (typeof value === 'number' || TIMESTAMP.test(value)) return readTimestamp(Number(value));
  const [, date, time] = DATE_TIME.exec(value) ?? [];
  if (date === undefined || (strict && time === undefined)) return undefined;
  const { micros, offset } = readTime(time ?? '00:00') as Moment;
  return { micros: BigInt(Date.parse(date)) * 1000n + micros, offset };
}

function readDate(value: Bound, strict?: boolean): Moment | undefined {
  if (strict && /[:.]/.test(String(value))) return undefined;
  const moment = readDateTime(value);
  return moment && moment.micros % DAY === 0n ? { micros: moment.micros } : undefined;
}

const AMOUNT = String.raw`\d+(?:[.,]\d*)?`;
const ISO_DURATION = new RegExp(`^P((?:${AMOUNT}[YMWD])*)(?:T((?:${AMOUNT}[HMS])*))?$`);
const DAYS_AND_CLOCK = new RegExp(
  String.raw`^(?:(\d+) ?[dD](?:[aA][yY][sS]?)?,? ?)?(\d*:[0-5]\d(?::[0-5]\d(?:[.,]\d+)?)?)?$`,
);
const DAYS_IN: Record<string, bigint> = { Y: 365n, M: 30n, W: 7n, D: 1n };
const SECONDS_IN: Record<string, bigint> = { H: 3600n, M: 60n, S: 1n };
const MOST_OF_A_UNIT = 2 ** 32 - 1;
const MOST_HOURS = 2_400_000_000;

interface Amount {
  amount: number;
  hasFraction: boolean;
  unit: bigint;
}

function isoDurationMicros(days: string, time: string): bigint | undefined {
  const amounts = (text: string, sizes: Record<string, bigint>, unit: bigint): Amount[] =>
    [...text.matchAll(/([\d.,]+)(.)/g)].map(([, amount = '', letter = '']) => ({
      amount: Number(amount.replace(',', '.')),
      hasFraction: /[.,]/.test(amount),
      unit: (sizes[letter] as bigint) * unit,
    }));
  const all = [...amounts(days, DAYS_IN, DAY), ...amounts(time, SECONDS_IN, SECOND)];
  const seconds = (parts: Amount[]): bigint =>
    parts.reduce((total, { amount, unit }) => total + microsOf(amount, unit), 0n);
  const isSound =
    all.length > 0 &&
    all.slice(0, -1).every(({ hasFraction }) => !hasFraction) &&
    all.every(({ amount }) => amount < MOST_OF_A_UNIT + 1) &&
    seconds(all.filter(({ unit }) => unit < DAY)) / SECOND <= MOST_OF_A_UNIT;
  return isSound ? seconds(all) : undefined;
}

function durationMicros(text: string): bigint | undefined {
  const iso = ISO_DURATION.exec(text);
  if (iso) return isoDurationMicros(iso[1] ?? '', iso[2] ?? '');
  const [, days, clock] = DAYS_AND_CLOCK.exec(text) ?? [];
  if (clock === undefined) return days === undefined ? undefined : BigInt(days) * DAY;
  const hours = Number(clock.split(':')[0]);
  if (clock.length < 5 || hours > (days === undefined ? MOST_HOURS : 23)) return undefined;
  return BigInt(days ?? 0) * DAY + clockMicros(clock);
}

function readDuration(value: Bound): Moment | undefined {
  const isNegative = String(value).startsWith('-');
  const size =
    typeof value === 'number'
      ? microsOf(Math.abs(value))
      : durationMicros(value.replace(/^[+-]/, ''));
  if (size === undefined) return undefined;
  const fits = isNegative ? size <= MOST_DAYS * DAY : size < (MOST_DAYS + 1n) * DAY;
  return fits ? { micros: isNegative ? -size : size } : undefined;
}

const READERS = { date: readDate, datetime: readDateTime, time: readTime, timedelta: readDuration };

export function readMoment({ type, strict }: ScalarRule, value: Bound): Moment | undefined {
  if (typeof value === 'number' && !Number.isFinite(value)) return undefined;
  return READERS[type as keyof typeof READERS](value, strict);
}

/** Offsets count only where both have one. */
export function compareMoments(a: Moment, b: Moment): number {
  const apart = a.offset === undefined || b.offset === undefined ? 0n : a.offset - b.offset;
  return Number(a.micros - b.micros - apart);
}
