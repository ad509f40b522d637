import { findSensitive } from './sensitive-text.ts';

/** An e-mail address, a UUID, or a number as long as that of a telephone or an account. */
const PERSONAL = /[^@]@(?!odata\.)[^@.]+\.|[\da-f]{8}-[\da-f]{4}-|\d{7}/i;

const isPersonal = (key: string): boolean =>
  PERSONAL.test(key) ||
  findSensitive(key.includes('~') ? key.replaceAll('~1', '/') : key).length > 0;

/** `pointer` with `*` for each key that is plainly somebody's data, though no schema says so. */
export function withoutPersonalKeys(pointer: string): string {
  let cleaned = '';
  let done = 0;
  for (let start = 0, end = 0; start < pointer.length; start = end + 1) {
    end = pointer.indexOf('/', start);
    if (end < 0) end = pointer.length;
    if (end === start || !isPersonal(pointer.slice(start, end))) continue;
    cleaned += `${pointer.slice(done, start)}*`;
    done = end;
  }
  return done === 0 ? pointer : cleaned + pointer.slice(done);
}
