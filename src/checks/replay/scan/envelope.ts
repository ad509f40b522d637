// What stands around the body of a line, and how it is cut into stretches that recur.

import {
  isMappingList,
  type LogMappings,
  type MappedField,
  sourcesOf,
} from '../../../traffic/sources/log-mapping.ts';
import { MAX_NAME_LENGTH } from '../../../traffic/sources/parse-line.ts';
import { Literal } from './literal-table.ts';
import { byteAt, CLOSE_BRACE, COMMA, OPEN_BRACE, parseSpan, REFUSED, skipSpace } from './memory.ts';
import { skipKey, skipValue } from './syntax.ts';
import type { Route } from '../../../model/route.ts';

const MAX_CONDITIONS = 30;

type Names = Partial<Route> & { side: string };

/** A value of a mapping's `where`, with its usual spelling. */
export interface Condition {
  bit: number;
  wanted: Literal<unknown>;
}

/** What each key of one object means. An inner object has a layout of its own. */
type Layout = Map<string, MappedField | 'definition' | 'sampled' | Condition | Layout>;

/** How far a line has been read. */
export interface Reading {
  names: Names;
  /** The objects that are open, from the outermost. */
  open: readonly Layout[];
  entered: readonly Layout[];
}

export interface Envelope {
  layout: Layout;
  /** Before a line's first byte. */
  start: Reading;
  /** The bits of all its conditions. */
  conditions: number;
}

/** What comes after a stretch: a value that varies, or the end of the line. */
export type AfterStretch =
  | 'time'
  | 'body'
  | 'redacted'
  | 'masked'
  | 'definition'
  | 'callId'
  | 'conversationId'
  | 'sampled'
  | 'other'
  | 'end'
  | Condition;

const isNaming = (role: unknown): role is keyof Names =>
  role === 'from' || role === 'to' || role === 'type' || role === 'side';

const isName = (name: unknown): name is string =>
  typeof name === 'string' && name.length <= MAX_NAME_LENGTH;

/** False where the place lies in or around one that has a role already. */
function assign(layout: Layout, [key, ...keys]: string[], role: MappedField | Condition): boolean {
  if (key === undefined) return false;
  const known = layout.get(key);
  if (keys.length === 0) return !known && !!layout.set(key, role);
  const inner = known ?? new Map();
  layout.set(key, inner);
  return inner instanceof Map && assign(inner, keys, role);
}

/** Undefined for a mapping whose entries have to be parsed. */
export function envelopeOf(given?: LogMappings): Envelope | undefined {
  if (isMappingList(given)) return undefined;
  const mapping = given ?? {};
  const { fields, conditions } = sourcesOf(mapping);
  if (mapping.bodyIsJsonText || conditions.length > MAX_CONDITIONS) return undefined;
  const layout: Layout = new Map(
    given ? [] : (['definition', 'sampled'] as const).map((key) => [key, key]),
  );
  const names: Names = { side: '' };
  for (const { field, keys, constant } of fields) {
    if (isNaming(field) && isName(constant)) names[field] = constant;
    else if (!keys || !assign(layout, keys, field)) return undefined;
  }
  for (const [index, { keys, wanted }] of conditions.entries()) {
    const spelling = new Literal(wanted, Buffer.from(JSON.stringify(wanted)));
    if (!assign(layout, keys, { bit: 1 << index, wanted: spelling })) return undefined;
  }
  const start = { names, open: [], entered: [] };
  return { layout, start, conditions: (1 << conditions.length) - 1 };
}

/**
 * Reads up to the next value that varies, or to the line's closing brace. `reading` is `before`
 * itself if nothing on the way has a meaning. Undefined for what is left to the parser.
 */
export function readStretch(
  { layout }: Envelope,
  before: Reading,
  start: number,
): { sequel: AfterStretch; reading: Reading; end: number } | undefined {
  let reading = before;
  let entering = before.open.length === 0 ? layout : undefined;
  for (let at = skipSpace(start); ; at = skipSpace(at)) {
    const { names, open, entered } = reading;
    const mark = byteAt(at++);
    if (entering) {
      // Of an object that stands twice, the parser keeps only the second.
      if (mark !== OPEN_BRACE || entered.includes(entering)) return undefined;
      reading = { names, open: [...open, entering], entered: [...entered, entering] };
    } else if (mark === CLOSE_BRACE) {
      if (open.length === 1) return { sequel: 'end', reading, end: at };
      reading = { names, open: open.slice(0, -1), entered };
      continue;
    } else if (mark !== COMMA) return undefined;

    const end = skipKey(skipSpace(at));
    if (end === REFUSED) return undefined;
    const role = reading.open.at(-1)?.get(parseSpan(at, end - 1) as string) ?? 'other';
    at = end;
    entering = role instanceof Map ? role : undefined;
    if (role instanceof Map) continue;
    if (!isNaming(role)) return { sequel: role, reading, end };
    at = skipValue(skipSpace(end), 0);
    // Python writes null for a side that it does not have.
    const name = at !== REFUSED && (parseSpan(end, at) ?? '');
    if (!isName(name)) return undefined;
    reading = { ...reading, names: { ...names, [role]: name } };
  }
}
