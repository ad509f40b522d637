import type { Json } from '../../support/json.ts';
import { childPointer, pointerKeys } from '../../support/pointer.ts';
import { REDACTED } from '../../traffic/masking/credentials.ts';
import { type Marks, withEarlierMarks } from '../../traffic/masking/masked-body.ts';
import { createRedactor, type RedactionOptions } from '../../traffic/masking/redact.ts';
import type { Route } from '../../model/route.ts';
import { stringifyAsRead, withNotesOf } from '../../support/numerals.ts';

/** In a larger body, what does not lead to the finding is left out where it is bulky. */
const SMALL_BODY = 2000;
const BULKY_MEMBER = 200;
const MAX_SAMPLE = 64 * 1024;

interface MessageToSample extends Marks {
  body: unknown;
  time: number | undefined;
}

/** A line of a recording that shows the finding at `path`. Undefined if it cannot be made small. */
export type Sampler = (route: Route, message: MessageToSample, path: string) => string | undefined;

function trimmed(value: Json, pointer: string, keys: string[], leftOut: string[]): Json {
  if (typeof value !== 'object' || value === null) return value;
  const members = Object.entries(value).map(([key, member]): [string, Json] => {
    const place = childPointer(pointer, key);
    if (key === keys[0]) return [key, trimmed(member, place, keys.slice(1), leftOut)];
    if (JSON.stringify(member).length <= BULKY_MEMBER) return [key, member];
    leftOut.push(place);
    return [key, REDACTED];
  });
  const copy = Array.isArray(value)
    ? members.map(([, member]) => member)
    : Object.fromEntries(members);
  return withNotesOf(value, copy);
}

export function createSampler(options: RedactionOptions): Sampler {
  const redact = createRedactor(options);
  return (route, message, path) => {
    const clean = withEarlierMarks(redact(message.body as Json, message.masked), message);
    const whole = clean.body;
    const leftOut: string[] = [];
    const isSmall = JSON.stringify(whole).length <= SMALL_BODY;
    const body = isSmall ? whole : trimmed(whole, '', pointerKeys(path), leftOut);
    const line = stringifyAsRead({
      time: message.time === undefined ? undefined : new Date(message.time),
      ...route,
      ...withEarlierMarks({ ...clean, body }, { redacted: leftOut }),
    });
    return line.length <= MAX_SAMPLE ? line : undefined;
  };
}
