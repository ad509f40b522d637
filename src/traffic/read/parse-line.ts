import { isUtf8 } from 'node:buffer';
import type { Route } from '../../finding/finding.ts';
import { isObject, MAX_NESTING } from '../../finding/json.ts';
import { type LogMapping, mapEntry } from './log-mapping.ts';

export const MAX_LINE_BYTES = 16 * 2 ** 20;
export const MAX_NAME_LENGTH = 512;

/** Why a line is no message. Reads on from its place, and never quotes it. */
export interface Unreadable {
  reason: string;
}

export interface RecordedMessage extends Route {
  body: unknown;
  /** As it was written. `parseTime` reads it. */
  time: unknown;
  /** Who recorded it, or nothing. */
  side: string;
  redacted: string[];
  /** The same on a call and on its result. */
  callId?: string | undefined;
}

export const OVERLONG: Unreadable = {
  reason: `is longer than the limit of ${MAX_LINE_BYTES / 2 ** 20} MiB`,
};
const OVER_NESTED: Unreadable = { reason: `nests deeper than the limit of ${MAX_NESTING} levels` };

/** A native search, which spares most lines the walk through every character. */
function hasMoreBrackets(text: string, limit: number): boolean {
  let brackets = 0;
  for (const bracket of '[{') {
    for (let at = text.indexOf(bracket); at >= 0; at = text.indexOf(bracket, at + 1)) {
      if (++brackets > limit) return true;
    }
  }
  return false;
}

/** Goes by the text, because parsing millions of open brackets would take gigabytes. */
function nestsDeeperThan(text: string, limit: number): boolean {
  if (text.length <= limit || !hasMoreBrackets(text, limit)) return false;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') {
      for (at++; at < text.length && text[at] !== '"'; at++) if (text[at] === '\\') at++;
    } else if (character === '}' || character === ']') depth--;
    else if ((character === '{' || character === '[') && ++depth > limit) return true;
  }
  return false;
}

function parseText(text: string, maxDepth: number): { value: unknown } | Unreadable {
  if (nestsDeeperThan(text, maxDepth)) return OVER_NESTED;
  try {
    return { value: JSON.parse(text) };
  } catch {
    // The parser's own message quotes the text, which is production data.
    return { reason: 'is not valid JSON' };
  }
}

function toMessage(entry: Record<string, unknown>): RecordedMessage | Unreadable {
  for (const key of ['from', 'to', 'type']) {
    const name = entry[key];
    if (name === undefined || name === '') return { reason: `has no "${key}"` };
    if (typeof name !== 'string') return { reason: `has a "${key}" that is not a string` };
    if (name.length > MAX_NAME_LENGTH) {
      return { reason: `has a "${key}" longer than the limit of ${MAX_NAME_LENGTH} characters` };
    }
  }
  const { from, to, type, body, time, side, redacted, callId } = entry as Route & typeof entry;
  if (body === undefined) return { reason: 'has no "body"' };
  return {
    from,
    to,
    type,
    body,
    time,
    callId: typeof callId === 'string' ? callId : undefined,
    side: typeof side === 'string' ? side.slice(0, MAX_NAME_LENGTH) : '',
    redacted: Array.isArray(redacted) ? redacted.filter((path) => typeof path === 'string') : [],
  };
}

/** One line's message. Undefined for a blank line, and for a log entry that is none by its mapping. */
export function parseLine(
  line: Buffer,
  mapping?: LogMapping,
): RecordedMessage | Unreadable | undefined {
  if (line.length > MAX_LINE_BYTES) return OVERLONG;
  if (!isUtf8(line)) return { reason: 'is not UTF-8 text' };
  // Trimming also removes a byte order mark.
  const text = line.toString().trim();
  if (text === '') return undefined;
  const parsed = parseText(text, MAX_NESTING + 1);
  if ('reason' in parsed) return parsed;
  if (!isObject(parsed.value)) return { reason: 'is not a JSON object' };
  const entry = mapping ? mapEntry(parsed.value, mapping) : parsed.value;
  if (!entry) return undefined;
  if (!mapping?.bodyIsJsonText || typeof entry.body !== 'string') return toMessage(entry);
  const body = parseText(entry.body, MAX_NESTING);
  if ('reason' in body) return { reason: `has a body that ${body.reason}` };
  return toMessage({ ...entry, body: body.value });
}
