import type { Route } from '../finding/finding.ts';
import { InputError } from '../finding/input-error.ts';
import { escapePattern, matchesPattern } from '../schema/pattern.ts';
import { parseTime } from '../finding/parse-time.ts';
import type { Filter } from './job.ts';

function matchesName(wanted: string, name: string): boolean {
  return matchesPattern(`^${wanted.split('*').map(escapePattern).join('[^]*')}$`, name);
}

/** A part that `route` leaves open passes. */
export function passesRoute(filter: Filter | undefined, route: Partial<Route>): boolean {
  return (['from', 'to', 'type'] as const).every((part) => {
    const [wanted, name] = [filter?.[part], route[part]];
    return !wanted?.length || name === undefined || wanted.some((one) => matchesName(one, name));
  });
}

export function filtersByTime(filter: Filter | undefined): boolean {
  return (filter?.since ?? filter?.until) !== undefined;
}

export function passesTime(filter: Filter | undefined, time: number): boolean {
  return time >= (filter?.since ?? -Infinity) && time < (filter?.until ?? Infinity);
}

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

/** The moment that a user means by a time, or by an age such as `24h`. */
export function toMoment(given: string | Date | undefined): number | undefined {
  if (typeof given !== 'string') return given?.getTime();
  const [, amount, unit = ''] = /^(\d+)([smhdw])$/.exec(given) ?? [];
  const seconds = UNIT_SECONDS[unit];
  const moment = seconds ? Date.now() - Number(amount) * seconds * 1000 : parseTime(given);
  if (moment !== undefined) return moment;
  throw new InputError(
    `"${given}" is no time that can be read without doubt. Write it as 2027-01-31, 2027-01-31T09:30:00Z or an age such as 24h.`,
  );
}
