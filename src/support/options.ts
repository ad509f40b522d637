// The checks of a function's options. Each throws an InputError that names the option.

import { InputError } from './input-error.ts';
import { isObject } from './json.ts';
import { didYouMean } from './resemblance.ts';

/** A misspelt option would otherwise leave a check weaker than its author believes. */
export function refuseUnknownOptions(
  method: string,
  options: object | undefined,
  known: readonly string[],
): void {
  if (options !== undefined && !isObject(options)) {
    throw new InputError(`${method} takes its options as an object, with ${known.join(', ')}.`);
  }
  const unknown = Object.keys(options ?? {}).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const hint = didYouMean(unknown, known) || ` It has ${known.join(', ')}.`;
  throw new InputError(`${method} has no option ${unknown}.${hint}`);
}

/** More names than this are too many to list in an error. */
const MAX_LISTED = 10;

/** Refuses the first of `given` that names no `what`, such as no rule. */
export function refuseUnknown(
  what: string,
  given: readonly string[],
  known: readonly string[],
): void {
  const stray = given.findIndex((name) => !known.includes(name));
  if (stray < 0) return;
  const name = String(given[stray]);
  const listed = known.length > MAX_LISTED ? '' : ` Use one of ${known.join(', ')}.`;
  throw new InputError(`${name} is not a ${what}.${didYouMean(name, known) || listed}`);
}

export const wrongOption = (name: string, value: number | string, wanted: string): InputError =>
  new InputError(`${name} is ${value}. Give ${wanted}.`);

export function wholeNumber(name: string, value: number, least = 1, most = Infinity): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw wrongOption(
    name,
    value,
    `a whole number from ${least}${most < Infinity ? ` to ${most}` : ''}`,
  );
}

export function requirePositive(name: string, value: number): void {
  if (!(value > 0)) throw wrongOption(name, value, 'a number above 0');
}

export function requireChoice(name: string, value: string, choices: readonly string[]): void {
  if (!choices.includes(value)) throw wrongOption(name, value, `one of ${choices.join(', ')}`);
}

export function requireList(name: string, value: unknown): void {
  if (!Array.isArray(value)) throw new InputError(`${name} must be a list.`);
}

export function requireFunction(name: string, value: unknown): void {
  if (typeof value !== 'function') throw new InputError(`${name} must be a function.`);
}
