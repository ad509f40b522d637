import { parseTime } from '../../finding/parse-time.ts';
import { Literal, standsAt } from './literal-table.ts';
import { byteAt, bytes, parseSpan } from './memory.ts';
import { isDigit, ZERO } from './syntax.ts';

const TO_THE_MINUTE = '"2027-01-31T09:30:'.length;
const AS_RECORDED = /^\d{4}-\d\d-\d\dT\d\d:\d\d:[0-5]\d\.\d{3}Z$/;
const POINT = new Literal(true, Buffer.from('.'));
const ENDING = new Literal(true, Buffer.from('Z"'));

/** The last minute that was read in the recorder's own spelling, and when it began. */
let minute = new Literal(0);

function numberAt(start: number, digits: number): number {
  let number = 0;
  for (let at = start; at < start + digits; at++) {
    number = isDigit(byteAt(at)) ? number * 10 + byteAt(at) - ZERO : NaN;
  }
  return number;
}

/** What `parseTime` makes of the value between two positions. Most share their minute with the last. */
export function timeAt(start: number, end: number): number | undefined {
  const seconds = start + TO_THE_MINUTE;
  if (standsAt(minute, start) && standsAt(POINT, seconds + 2) && standsAt(ENDING, seconds + 6)) {
    const milliseconds = numberAt(seconds, 2) * 1000 + numberAt(seconds + 3, 3);
    if (milliseconds < 60_000) return minute.value + milliseconds;
  }
  const written = parseSpan(start, end);
  const time = parseTime(written);
  const isAsRecorded = typeof written === 'string' && AS_RECORDED.test(written);
  if (time !== undefined && isAsRecorded && end - start === written.length + 2) {
    minute = new Literal(Math.floor(time / 60_000) * 60_000, bytes.subarray(start, seconds));
  }
  return time;
}
