// Builds only the fields of a body that rules read. The body's text must be valid JSON.

import { pointerKeys } from '../../../support/pointer.ts';
import { Literal, standsAt } from './literal-table.ts';
import { byteAt, bytes, COMMA, OPEN_BRACE, parseSpan, QUOTE, skipSpace } from './memory.ts';
import { isPlain } from './strings.ts';
import { isDigit, POINT, skipKey, skipValue, ZERO } from './syntax.ts';

/** So many digits, and a power of ten as large, are exact as doubles. Their quotient is then too. */
const EXACT_DIGITS = 15;

const numberAt = (start: number, end: number): unknown => {
  let digits = 0;
  let scale = 0;
  for (let at = start; at < end; at++) {
    const byte = byteAt(at);
    if (byte === POINT) scale = 1;
    else if (!isDigit(byte)) return parseSpan(start, end);
    else {
      digits = digits * 10 + (byte - ZERO);
      scale *= 10;
    }
  }
  return scale === 0 ? digits : digits / scale;
};

const valueAt = (start: number, end: number): unknown => {
  const byte = byteAt(start);
  if (byte === QUOTE && isPlain(start, end)) return bytes.toString('latin1', start + 1, end - 1);
  return isDigit(byte) && end - start <= EXACT_DIGITS
    ? numberAt(start, end)
    : parseSpan(start, end);
};

/** Gives the body between two positions, with at least some of its fields. */
export type FieldReader = (start: number, end: number) => unknown;

/** Without `names` it reads all. */
export function fieldReader(names: readonly string[] | undefined): FieldReader {
  if (!names || names.includes('__proto__')) return parseSpan;
  const keys = names.map((name) => new Literal(name, Buffer.from(JSON.stringify(name))));
  return (start, end) => {
    if (byteAt(start) !== OPEN_BRACE) return parseSpan(start, end);
    const fields: Record<string, unknown> = {};
    for (let at = skipSpace(start + 1); byteAt(at) === QUOTE;) {
      let name: string | undefined;
      for (let index = 0; index < keys.length && name === undefined; index++) {
        const key = keys[index] as Literal<string>;
        if (standsAt(key, at)) name = key.value;
      }
      const afterKey = skipKey(at);
      // A name may be spelt with escapes.
      if (name === undefined && !isPlain(at, afterKey)) return parseSpan(start, end);
      const valueStart = skipSpace(afterKey);
      const valueEnd = skipValue(valueStart, 0);
      if (name !== undefined) fields[name] = valueAt(valueStart, valueEnd);
      at = skipSpace(valueEnd);
      if (byteAt(at) !== COMMA) break;
      at = skipSpace(at + 1);
    }
    return fields;
  };
}

/** The fields in which these places lie. Undefined where they may lie in any. */
export function fieldsOf(places: readonly string[]): string[] | undefined {
  const fields = places.map((place) => pointerKeys(place)[0] ?? '*');
  return fields.includes('*') ? undefined : [...new Set(fields)];
}
