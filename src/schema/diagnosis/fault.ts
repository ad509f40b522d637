import type { Finding } from '../../model/finding.ts';
import { memoized, typesToName } from '../nodes.ts';
import type { JsonType } from '../types.ts';
import type { FindingCode } from '../../model/codes.ts';
import { shorten } from '../../support/text.ts';
import { stringifyAsRead } from '../../support/numerals.ts';

/** A finding that does not know its place yet. Its words come from the schema, never the value. */
export type Fault = Pick<Finding, 'code' | 'message' | 'fix'>;

export function fault(code: FindingCode, message: string, fix: string): Fault {
  return { code, message, fix };
}

const MAX_LISTED = 12;

export function show(value: unknown): string {
  if (typeof value === 'bigint') return shorten(String(value));
  try {
    return shorten(stringifyAsRead(value) ?? String(value));
  } catch {
    return 'a value that is not JSON';
  }
}

function either(choices: string[]): string {
  return choices.length < 2
    ? choices.join('')
    : `${choices.slice(0, -1).join(', ')} or ${choices.at(-1)}`;
}

/** `"EUR", "USD" or "GBP"`. */
export const describeValues = memoized((values: readonly unknown[]): string => {
  const shown = values.slice(0, MAX_LISTED).map(show);
  const hidden = values.length - shown.length;
  return either(hidden > 0 ? [...shown, `one of ${hidden} more`] : shown);
});

const TYPE_NAMES: Record<JsonType, string> = {
  null: 'null',
  boolean: 'a boolean',
  integer: 'a whole number',
  number: 'a number',
  string: 'a string',
  array: 'a list',
  object: 'an object',
};

/** `a number or null`. */
export function describeTypes(types: readonly JsonType[]): string {
  return either(typesToName(types).map((type) => TYPE_NAMES[type]));
}
