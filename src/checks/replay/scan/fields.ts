// Builds only those places of a body that rules read. The body's text must be valid JSON.

import { groupBy } from '../../../support/lists.ts';
import { pointerKeys } from '../../../support/pointer.ts';
import { standsAt } from './literal-table.ts';
import { Members } from './members.ts';
import {
  byteAt,
  bytes,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COMMA,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  SHORT_TEXT,
  shortText,
  skipSpace,
  view,
} from './memory.ts';
import { isDigit, isExponentMark, POINT, skipValue, ZERO } from './syntax.ts';
import { parseExactly } from '../../../support/numerals.ts';

/** So many digits, and a power of ten as large, are exact as doubles. Their quotient is then too. */
const EXACT_DIGITS = 15;
const REMEMBERED_KEYS = 100;

/** What is wanted of a value, if it is an object or a list. Without either, all of it is. */
interface Wanted {
  members: Members<Wanted | undefined> | undefined;
  items: Wanted | undefined;
}

function wantedOf(paths: readonly string[][]): Wanted {
  if (paths.some(({ length }) => length === 0)) return { members: undefined, items: undefined };
  const inner = new Map(
    [...groupBy(paths, ([key]) => key)].map(([key, alike]) => [
      key,
      wantedOf(alike.map((path) => path.slice(1))),
    ]),
  );
  const canPick = !inner.has('*') && !inner.has('__proto__');
  return {
    members: canPick
      ? new Members(
          (key) => ({ key, plan: inner.get(key), bit: 0, seen: undefined }),
          REMEMBERED_KEYS,
        )
      : undefined,
    items: inner.size === 1 ? inner.get('*') : undefined,
  };
}

/** The first quote, backslash or byte beyond ASCII from here on. It looks at four bytes at once. */
export const endOfPlainText = (start: number): number => {
  for (let at = start; ; at += 4) {
    const word = view.getInt32(at, true);
    const quote = ((word ^ 0x22222222) - 0x01010101) | 0;
    const backslash = ((word ^ 0x5c5c5c5c) - 0x01010101) | 0;
    const found = (quote | backslash | word) & 0x80808080;
    if (found !== 0) return at + ((31 - Math.clz32(found & -found)) >> 3);
  }
};

/** The position after the value that was read last. */
let end = 0;

const parseAt = (start: number): unknown =>
  parseExactly(bytes.toString('utf8', start, (end = skipValue(start, 0))));

const numberAt = (start: number): unknown => {
  let digits = 0;
  let scale = 0;
  let at = start;
  for (let byte = byteAt(at); isDigit(byte) || byte === POINT; byte = byteAt(++at)) {
    if (byte === POINT) scale = 1;
    else {
      digits = digits * 10 + (byte - ZERO);
      scale *= 10;
    }
  }
  if (at - start > EXACT_DIGITS || isExponentMark(byteAt(at))) return parseAt(start);
  end = at;
  return scale === 0 ? digits : digits / scale;
};

const objectAt = (members: Members<Wanted | undefined>, start: number): unknown => {
  const fields: Record<string, unknown> = {};
  for (let at = start, previous = members.opening; ;) {
    const likely = previous.likelyNext;
    const member = standsAt(likely, at) ? likely : members.after(previous, at);
    if (member === undefined) {
      end = skipSpace(at === start ? at + 1 : at) + 1;
      return fields;
    }
    const { key, plan } = member.value;
    at = skipSpace(at + member.length);
    if (plan !== undefined) fields[key] = valueAt(plan, at);
    at = plan === undefined ? skipValue(at, 0) : end;
    previous = member;
    if (byteAt(at) !== CLOSE_BRACE) continue;
    end = at + 1;
    return fields;
  }
};

const listAt = (wanted: Wanted, start: number): unknown => {
  const items: unknown[] = [];
  let at = skipSpace(start + 1);
  while (byteAt(at) !== CLOSE_BRACKET) {
    items.push(valueAt(wanted, at));
    at = skipSpace(end);
    if (byteAt(at) === COMMA) at = skipSpace(at + 1);
  }
  end = at + 1;
  return items;
};

const valueAt = ({ members, items }: Wanted, start: number): unknown => {
  const byte = byteAt(start);
  if (byte === QUOTE) {
    const last = endOfPlainText(start + 1);
    if (byteAt(last) !== QUOTE) return parseAt(start);
    end = last + 1;
    return last - start < SHORT_TEXT / 2
      ? shortText(start + 1, last)
      : bytes.toString('latin1', start + 1, last);
  }
  if (isDigit(byte)) return numberAt(start);
  if (byte === OPEN_BRACE && members) return objectAt(members, start);
  return byte === OPEN_BRACKET && items ? listAt(items, start) : parseAt(start);
};

/** Gives the body that starts here, with at least some of its places. Something must end its line. */
export type FieldReader = (start: number) => unknown;

/** In `places`, `*` stands for any key or index. */
export function fieldReader(places: readonly string[]): FieldReader {
  let wanted: Wanted | undefined;
  return (start) => valueAt((wanted ??= wantedOf(places.map(pointerKeys))), start);
}
