import type { Json } from '../finding/json.ts';
import type { TrafficMessage } from './line.ts';
import type { Redactor } from './redact.ts';

const MAX_CACHED_NAMES = 10_000;

const quotedNames = new Map<string, string>();

/** The few names of agents and types recur on every line, so each is quoted once. */
function quoteName(name: string): string {
  let quoted = quotedNames.get(name);
  if (quoted === undefined) {
    if (typeof name !== 'string') throw new TypeError('its from, to and type must be strings');
    if (quotedNames.size >= MAX_CACHED_NAMES) quotedNames.clear();
    quoted = JSON.stringify(name);
    quotedNames.set(name, quoted);
  }
  return quoted;
}

let lastMillisecond = 0;
let lastTime = '';

function quotedNow(): string {
  const now = Date.now();
  if (now !== lastMillisecond) {
    lastMillisecond = now;
    lastTime = JSON.stringify(new Date(now));
  }
  return lastTime;
}

/** One line of a recording, with its newline. Throws if the body cannot be written as JSON. */
export function formatLine(message: TrafficMessage, redactor: Redactor): string {
  const { time, from, to, type, id, callId, side, senderVersion } = message;
  let body = (JSON.stringify(message.body) as string | undefined) ?? 'null';
  let rest = '';
  if (id) rest += `,"id":${JSON.stringify(id)}`;
  if (callId) rest += `,"callId":${JSON.stringify(callId)}`;
  if (side) rest += `,"side":${quoteName(side)}`;
  if (senderVersion) rest += `,"senderVersion":${quoteName(senderVersion)}`;
  if (redactor.mayApplyTo(body)) {
    const safe = redactor(JSON.parse(body) as Json);
    if (safe.redacted.length > 0) {
      body = JSON.stringify(safe.body);
      rest += `,"redacted":${JSON.stringify(safe.redacted)}`;
    }
  }
  const when = time ? JSON.stringify(time) : quotedNow();
  const route = `"from":${quoteName(from)},"to":${quoteName(to)},"type":${quoteName(type)}`;
  return `{"time":${when},${route},"body":${body}${rest}}\n`;
}
