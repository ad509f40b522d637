import { isObject } from '../support/json.ts';
import type { Route } from '../model/route.ts';

/** Messages that a recorder lost. In a recording it is a line with the one key `gap`. */
export interface Gap {
  /** Absent where the recorder could not tell. */
  route?: Route | undefined;
  count: number;
  /** The times of the first and the last of them, in ISO 8601. */
  start: string;
  end: string;
  /** Holds nothing of the messages. */
  reason: string;
}

const MAX_REASON_LENGTH = 200;

const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');

export function routeIn(value: unknown): Route | undefined {
  if (!isObject(value)) return undefined;
  const { from, to, type } = value;
  const isRoute = typeof from === 'string' && typeof to === 'string' && typeof type === 'string';
  return isRoute ? { from, to, type } : undefined;
}

/** The gap that a parsed line tells of, if it is such a line. */
export function gapIn({ gap, body }: Record<string, unknown>): Gap | undefined {
  if (body !== undefined || !isObject(gap)) return undefined;
  const { count, start, end, reason } = gap;
  if (typeof count !== 'number' || !(count >= 1) || typeof reason !== 'string') return undefined;
  return {
    route: routeIn(gap.route),
    count,
    start: textOf(start),
    end: textOf(end),
    reason: reason.slice(0, MAX_REASON_LENGTH),
  };
}

/** A proxy that cannot read a body writes `[unread: why]` in its place. That is a gap of one message. */
export function gapOfUnread(message: Route & { body: unknown; time: unknown }): Gap | undefined {
  const [, why] = /^\[unread: (.*)\]$/s.exec(textOf(message.body)) ?? [];
  if (why === undefined) return undefined;
  const [start, reason] = [textOf(message.time), `a body was not read (${why})`];
  return {
    route: routeIn(message),
    count: 1,
    start,
    end: start,
    reason: reason.slice(0, MAX_REASON_LENGTH),
  };
}
