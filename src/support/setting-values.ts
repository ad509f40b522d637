// Values that a flag, an option and the configuration all spell alike.

import { InputError } from './input-error.ts';
import { requireList, wrongOption } from './options.ts';
import { parseDuration } from './time.ts';

const MAX_TIMEOUT_HOURS = 24;

export function toMilliseconds(timeout: number | string, name = 'timeout'): number {
  const ms = typeof timeout === 'number' ? timeout : parseDuration(String(timeout), 's');
  if (ms >= 1 && ms <= MAX_TIMEOUT_HOURS * 3_600_000) return Math.round(ms);
  throw wrongOption(name, timeout, `a time from 1ms to ${MAX_TIMEOUT_HOURS}h, such as 90s`);
}

export const isPointer = (place: string): boolean => place === '' || place.startsWith('/');

/** The bare names among the places to redact or keep. */
export function namesAmong(places: readonly string[]): string[] {
  requireList('The places to redact or keep', places);
  const names = places.filter((place) => !isPointer(place));
  const odd = names.find((name) => /[./*[]/.test(name));
  if (odd !== undefined) {
    const meant = ['', ...odd.split(/[./[\]]+/).filter((key) => key && key !== '$')].join('/');
    throw new InputError(`"${odd}" is not a field's name or a JSON Pointer. Write ${meant}.`);
  }
  return names;
}

/** Without a method, a route takes any. */
export function parseRoute(route: string): { method: string | undefined; path: string } {
  const [, method, path] = /^(?:([a-z]+) +)?(\/[^?]*)$/i.exec(route.trim()) ?? [];
  if (path === undefined) {
    throw new InputError(`The route "${route}" is not a method and a path, like "GET /a/:id".`);
  }
  return { method, path };
}
