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
