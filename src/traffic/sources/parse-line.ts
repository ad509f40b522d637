import { isUtf8 } from 'node:buffer';
import {
  isObject,
  jsonOrText,
  MAX_NESTING,
  textNestsDeeperThan,
  TOO_DEEP,
} from '../../support/json.ts';
import { NEWLINE, MAX_LINE_BYTES } from '../../support/lines.ts';
import { type Gap, gapIn } from '../gap.ts';
import {
  asText,
  isMappingList,
  type LogMapping,
  type LogMappings,
  mapEntry,
  traitsOf,
} from './log-mapping.ts';
import type { Route } from '../../model/route.ts';

export const MAX_NAME_LENGTH = 512;

/** Why a line is no message. Reads on from its place, and never quotes it. */
export interface Unreadable {
  reason: string;
  /** It is not one line that cannot be had, but the file or the rest of it. */
  isFile?: boolean;
  /** It is other text in a log whose messages are picked by `where`, so it hides none. */
  isSkipped?: boolean;
}

export interface RecordedMessage extends Route {
  body: unknown;
  /** As it was written. `parseTime` reads it. */
  time: unknown;
  /** Who recorded it, or nothing. */
  side: string;
  redacted: string[];
  /** Absent on a line without masks. */
  masked?: string[] | undefined;
  /** The same on a call and on its result. */
  callId?: string | undefined;
  conversationId?: string | undefined;
  /** The JSON Schema of the tool's arguments, as the model was given it. */
  definition?: unknown;
  /** Its recorder keeps only some conversations. */
  sampled?: true;
}

export const OVERLONG: Unreadable = {
  reason: `is longer than the limit of ${MAX_LINE_BYTES / 2 ** 20} MiB`,
};
const NOT_JSON: Unreadable = { reason: 'is not valid JSON' };
const SKIPPED: Unreadable = { reason: 'is not a JSON object', isSkipped: true };
const NO_BODY: Unreadable = { reason: 'has no "body"' };
const ONE_A_LINE = 'Put each message on one line, as jq -c does';
const AN_ARRAY = "is a JSON array. Put each of its messages on one line, as jq -c '.[]' does";

/** The usual ways in which a file that holds messages is not JSON Lines. */
function whyNotJson(text: string): string | undefined {
  if (text.includes('\0')) return 'it holds NUL bytes, as UTF-16 text does. Save it as UTF-8';
  if (text.includes('\r')) return 'its lines end in CR alone. Save it with LF or CRLF';
  if (/^(?:\[\s*\{?|\{|[\]}]+,?)$|^"[^"]*"\s*:/.test(text)) {
    return `it is a part of an indented document. ${ONE_A_LINE}`;
  }
  if (text.startsWith("{'")) return 'it has single quotes, as Python prints a dict. Use json.dumps';
  if (!text.startsWith('{')) return undefined;
  if (text.endsWith('},')) return 'it ends in a comma, as an item of an array does';
  if (!text.endsWith('}')) return 'it breaks off before its end';
  if (/\}\s*\{/.test(text)) return `it holds several objects. ${ONE_A_LINE}`;
  return /[:,[]\s*(?:NaN|-?Infinity)\s*[,\]}]/.test(text) ? 'it holds NaN or Infinity' : undefined;
}

/** The default notes how numbers were written. */
type Parse = (text: string) => unknown;

function parseText(text: string, maxDepth: number, parse?: Parse): { value: unknown } | Unreadable {
  if (textNestsDeeperThan(text, maxDepth)) return { reason: TOO_DEEP };
  // The parser's own message would quote the text, which is production data.
  const value = jsonOrText(text, parse);
  return value === text ? NOT_JSON : { value };
}

export const redactedPlaces = (listed: unknown): string[] =>
  Array.isArray(listed) ? listed.filter((place) => typeof place === 'string') : [];

const ROUTE_KEYS = ['from', 'to', 'type'];

function toMessage(entry: Record<string, unknown>): RecordedMessage | Unreadable {
  for (const key of ROUTE_KEYS) {
    const name = entry[key];
    if (name === undefined || name === '') return { reason: `has no "${key}"` };
    if (typeof name !== 'string') return { reason: `has a "${key}" that is not a string` };
    if (name.length > MAX_NAME_LENGTH) {
      return { reason: `has a "${key}" longer than the limit of ${MAX_NAME_LENGTH} characters` };
    }
  }
  const { from, to, type, body, time, side, redacted, masked, callId } = entry as Route &
    typeof entry;
  if (body === undefined) return NO_BODY;
  return {
    from,
    to,
    type,
    body,
    time,
    callId: asText(callId),
    conversationId: asText(entry.conversationId),
    definition: entry.definition ?? undefined,
    side: typeof side === 'string' ? side.slice(0, MAX_NAME_LENGTH) : '',
    redacted: redactedPlaces(redacted),
    masked: masked === undefined ? undefined : redactedPlaces(masked),
    ...(entry.sampled === true && { sampled: true }),
  };
}

/** One line's message. Undefined for a blank line, and for a log entry that is none by its mapping. */
export type ParsedLine = RecordedMessage | Unreadable | { gap: Gap } | undefined;

export function parseLine(line: Buffer, mapping?: LogMapping): ParsedLine;
export function parseLine(line: Buffer, mapping?: LogMappings): ParsedLine | ParsedLine[];
export function parseLine(line: Buffer, mapping?: LogMappings): ParsedLine | ParsedLine[] {
  if (line.length > MAX_LINE_BYTES) return OVERLONG;
  return isUtf8(line) ? parseDecoded(line.toString(), mapping) : { reason: 'is not UTF-8 text' };
}

/** Calls `visit` for each message of these whole lines, and for each line that has none. It gives the number of lines. */
export function parseLines(
  lines: Buffer,
  mapping: LogMappings | undefined,
  visit: (line: ParsedLine, index: number) => void,
  parse?: Parse,
): number {
  const isSound = lines.length <= MAX_LINE_BYTES && isUtf8(lines);
  let count = 0;
  for (let start = 0; start < lines.length;) {
    const newline = lines.indexOf(NEWLINE, start);
    const end = newline < 0 ? lines.length : newline;
    const line = isSound
      ? parseDecoded(lines.toString('utf8', start, end), mapping, parse)
      : parseLine(lines.subarray(start, end), mapping);
    if (Array.isArray(line)) for (const each of line) visit(each, count);
    else visit(line, count);
    count++;
    start = end + 1;
  }
  return count;
}

const ENTRY_START = /^(?:\[\s*)?\{\s*(?:["'}]|$)|\0/;

function parseDecoded(
  line: string,
  mapping: LogMappings | undefined,
  parse?: Parse,
): ParsedLine | ParsedLine[] {
  // Trimming also removes a byte order mark.
  const text = line.trim();
  if (text === '') return undefined;
  const traits = mapping && traitsOf(mapping);
  const parsed = parseText(text, MAX_NESTING + (traits?.depth ?? 1), parse);
  // What begins as an entry and breaks off may be a message that is lost.
  if (traits?.isMixed && !ENTRY_START.test(text)) return SKIPPED;
  const cause = parsed === NOT_JSON && whyNotJson(text);
  if (cause) return { reason: `${NOT_JSON.reason}: ${cause}` };
  if ('reason' in parsed) return parsed;
  if (Array.isArray(parsed.value) && isObject(parsed.value[0])) return { reason: AN_ARRAY };
  if (!isObject(parsed.value)) return { reason: 'is not a JSON object' };
  const gap = gapIn(parsed.value);
  if (gap) return { gap };
  const { value } = parsed;
  if (!isMappingList(mapping)) return messageIn(value, mapping);
  const found = mapping.flatMap((each) => messageIn(value, each) ?? []);
  // A row holds a result or an error, so it need not have a body for every mapping.
  const withBody = found.filter((each) => each !== NO_BODY);
  const fault = withBody.length > 0 ? withBody.find((each) => 'reason' in each) : found[0];
  return [...withBody.filter((each) => !('reason' in each)), fault];
}

function messageIn(
  value: Record<string, unknown>,
  mapping: LogMapping | undefined,
): RecordedMessage | Unreadable | undefined {
  const entry = mapping ? mapEntry(value, mapping) : value;
  if (!entry) return undefined;
  if (!mapping?.bodyIsJsonText || typeof entry.body !== 'string') return toMessage(entry);
  const body = parseText(entry.body, MAX_NESTING);
  // The text is what its sender sent, and the diagnosis says why it is not JSON.
  if (body === NOT_JSON) return toMessage(entry);
  if ('reason' in body) return { reason: `has a body that ${body.reason}` };
  return toMessage({ ...entry, body: body.value });
}
