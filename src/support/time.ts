export const DAY_MS = 86_400_000;

const UNIT_MS: Readonly<Record<string, number>> = {
  ms: 1,
  s: 1000,
  m: 60_000,
  h: 3_600_000,
  d: DAY_MS,
  w: 7 * DAY_MS,
};

/** The milliseconds in a time such as `90s`, `1.5h` or `7d`, or NaN. `bareUnit` is that of a number without one. */
export function parseDuration(text: string, bareUnit = ''): number {
  const [, amount, unit = bareUnit] = /^(\d*\.?\d+) ?(ms|[smhdw])?$/.exec(text) ?? [];
  return Number(amount) * (UNIT_MS[unit] ?? NaN);
}

const MONTHS = 'janfebmaraprmayjunjulaugsepoctnovdec';

const CLOCK = String.raw`(?:(?:[T\s:_]|,\s)\s*(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d(?:[.,]\d+)?))?\s*(?<half>[AP]M)?)?`;
const ZONE = String.raw`\s*(?:Z|UTC?|GMT)?(?:(?<sign>[+-])(?<zoneHour>\d\d):?(?<zoneMinute>\d\d)?)?(?:\s*(?:\(.*\)|\[.*\]|(?<=\d{4}\s)[A-Z]{3,5}))?`;
const WEEKDAY = String.raw`(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+)?`;

/** No spelling in which day and month could be swapped, such as 01/02/2027, is among them. */
const SPELLINGS = [
  String.raw`(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)${CLOCK}`,
  String.raw`(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)T(?<hour>\d\d)(?<minute>\d\d)(?<second>\d\d(?:[.,]\d+)?)`,
  String.raw`${WEEKDAY}(?<day>\d\d?)[-/\s](?<month>[a-z]{3,9})[-/\s](?<year>\d{4})${CLOCK}`,
  String.raw`${WEEKDAY}(?<month>[a-z]{3,9})\s+(?<day>\d\d?),?\s(?<year>\d{4})${CLOCK}`,
].map((spelling) => new RegExp(`^${spelling}${ZONE}$`, 'i'));

const AS_RECORDED = /^\d{4}-\d\d-(?:[01]\d|2[0-8])T\d\d:\d\d:\d\d\.\d{3}Z$/;
const LONGEST_SPELLING = 100;
const YEAR_1973_IN_SECONDS = 1e8;

/** Seconds, milliseconds, microseconds and nanoseconds differ plainly for any time after 1973. */
function fromEpoch(amount: number): number | undefined {
  if (!(amount >= YEAR_1973_IN_SECONDS && amount < 1e20)) return undefined;
  const unit = Math.floor(Math.log10(amount / YEAR_1973_IN_SECONDS) / 3);
  return Math.round((amount * 1000) / 1000 ** unit);
}

function fromFields(fields: Record<string, string | undefined>): number | undefined {
  const number = (name: string): number => Number(fields[name]?.replace(',', '.') ?? 0);
  const name = fields.month?.slice(0, 3).toLowerCase() ?? '';
  const month = /\d/.test(name) ? number('month') - 1 : MONTHS.indexOf(name) / 3;
  const day = new Date(Date.UTC(number('year'), month, number('day')));
  if (day.getUTCMonth() !== month) return undefined;
  const half = fields.half?.toUpperCase();
  const hour = half ? (number('hour') % 12) + (half === 'PM' ? 12 : 0) : number('hour');
  if (hour > 24 || number('minute') > 59 || number('second') >= 61) return undefined;
  const zone = (fields.sign === '-' ? -1 : 1) * (number('zoneHour') * 60 + number('zoneMinute'));
  const milliseconds = Math.floor(number('second') * 1000 + 1e-6);
  return day.getTime() + (hour * 60 + number('minute') - zone) * 60_000 + milliseconds;
}

/** Milliseconds since 1970, or undefined. A time that names no zone is in UTC. */
export function parseTime(written: unknown): number | undefined {
  if (typeof written === 'number') return fromEpoch(written);
  if (typeof written !== 'string' || written.length > LONGEST_SPELLING) return undefined;
  const recorded = AS_RECORDED.test(written) ? Date.parse(written) : NaN;
  if (!Number.isNaN(recorded)) return recorded;
  const text = written.trim();
  if (/^\d+(?:\.\d+)?$/.test(text)) return fromEpoch(Number(text));
  for (const spelling of SPELLINGS) {
    const fields = spelling.exec(text)?.groups;
    if (fields) return fromFields(fields);
  }
  return undefined;
}
