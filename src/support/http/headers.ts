import { InputError } from '../input-error.ts';

export type HeaderValues = Readonly<Record<string, string>>;

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t -~\x80-\xff]*$/;

// No error here repeats a value, or a line, which may hold a credential.

/** Refuses headers that HTTP cannot carry, before any request is made. */
export function checkHeaders(headers: HeaderValues): HeaderValues {
  const faulty = Object.entries(headers).find(
    ([name, value]) => !HEADER_NAME.test(name) || !HEADER_VALUE.test(value),
  );
  if (!faulty) return headers;
  throw new InputError(`The header "${faulty[0]}" holds a character that HTTP cannot carry.`);
}

/** Reads headers that are written as `Name: value`. */
export function parseHeaderLines(lines: readonly string[] = []): HeaderValues {
  const entries = lines.map((line): [string, string] => {
    const colon = line.indexOf(':');
    const name = line.slice(0, Math.max(colon, 0)).trim();
    if (HEADER_NAME.test(name)) return [name, line.slice(colon + 1).trim()];
    throw new InputError('Write a header as "Name: value".');
  });
  return checkHeaders(Object.fromEntries(entries));
}
