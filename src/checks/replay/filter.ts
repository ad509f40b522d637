import { InputError } from '../../support/input-error.ts';
import { parseDuration, parseTime } from '../../support/time.ts';
import type { Route } from '../../model/route.ts';
import { fitsWildcards } from '../../support/wildcards.ts';

type Names = string | readonly string[];

/** Which messages count. A name may hold `*` for any text, and a time may be an age such as `24h`. */
export interface FilterOptions {
  from?: Names;
  to?: Names;
  type?: Names;
  since?: string | Date;
  until?: string | Date;
}

export interface Filter extends Record<keyof Route, readonly string[]> {
  /** In milliseconds. */
  since?: number;
  until?: number;
  /** Both as they were given, since an age means another moment on each machine. */
  period: unknown;
}

/** A part that `route` leaves open passes. */
export function passesRoute(filter: Filter, route: Partial<Route>): boolean {
  return (['from', 'to', 'type'] as const).every((part) => {
    const [wanted, name] = [filter[part], route[part]];
    return (
      wanted.length === 0 || name === undefined || wanted.some((one) => fitsWildcards(one, name))
    );
  });
}

export function filtersByTime({ since, until }: Filter): boolean {
  return (since ?? until) !== undefined;
}

/** Whether any moment from `start` to `end` passes. An end that is not known may be anywhere. */
export function passesSpan(
  { since = -Infinity, until = Infinity }: Filter,
  start = -Infinity,
  end = Infinity,
): boolean {
  return end >= since && start < until;
}

/** The moment that a user means by a time, or by an age such as `24h`. */
function toMoment(given: string | Date | undefined): number | undefined {
  if (typeof given !== 'string') return given?.getTime();
  const age = parseDuration(given);
  const moment = age >= 0 ? Date.now() - age : parseTime(given);
  if (moment !== undefined) return moment;
  throw new InputError(
    `"${given}" is no time that can be read without doubt. Write it as 2027-01-31, 2027-01-31T09:30:00Z or an age such as 24h.`,
  );
}

export function toFilter({ from = [], to = [], type = [], since, until }: FilterOptions): Filter {
  return {
    from: [from].flat(),
    to: [to].flat(),
    type: [type].flat(),
    since: toMoment(since),
    until: toMoment(until),
    period: { since, until },
  };
}
