import { parseTime } from '../../../support/time.ts';
import { Literal, standsAt } from './literal-table.ts';
import { byteAt, bytes, parseSpan } from './memory.ts';
import { isDigit, POINT, ZERO } from './syntax.ts';

const TO_THE_MINUTE = '"2027-01-31T09:30:'.length;
const ISO_8601 = /^"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:[0-5]\d(?:\.\d{1,6})?((?:Z|[+-]\d\d:\d\d)?")$/;

/** The last time that was read in ISO 8601: its text up to the seconds, and after them. */
let minute = new Literal(0);
let zone = new Literal(0);

/** The milliseconds into the minute, if only they differ from the last time. */
function sinceMinute(start: number): number | undefined {
  if (!standsAt(minute, start)) return undefined;
  let at = start + TO_THE_MINUTE;
  if (!isDigit(byteAt(at)) || !isDigit(byteAt(at + 1))) return undefined;
  let microseconds = (byteAt(at) - ZERO) * 1e7 + (byteAt(at + 1) - ZERO) * 1e6;
  at += 2;
  if (byteAt(at) === POINT && isDigit(byteAt(at + 1))) {
    for (let unit = 1e6; isDigit(byteAt(++at)) && unit > 1;) {
      microseconds += (byteAt(at) - ZERO) * (unit /= 10);
    }
  }
  return microseconds < 6e7 && standsAt(zone, at) ? Math.floor(microseconds / 1000) : undefined;
}

/** What `parseTime` makes of the value between two positions. Most share their minute with the last. */
export function timeAt(start: number, end: number): number | undefined {
  const milliseconds = sinceMinute(start);
  if (milliseconds !== undefined) return minute.value + milliseconds;
  const time = parseTime(parseSpan(start, end));
  const ending = ISO_8601.exec(bytes.toString('utf8', start, end))?.[1];
  if (time !== undefined && ending) {
    const text = bytes.subarray(start, start + TO_THE_MINUTE);
    minute = new Literal(Math.floor(time / 60_000) * 60_000, text);
    zone = new Literal(0, Buffer.from(ending));
  }
  return time;
}
