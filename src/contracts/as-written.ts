import { MAX_NESTING } from '../support/json.ts';
import { valueAt } from '../support/pointer.ts';
import type { Checker, CheckOptions } from '../schema/checker.ts';
import { JSON_TYPES } from '../schema/keywords.ts';
import { possibleTypes, reachableNodes } from '../schema/nodes.ts';
import type { SchemaNode } from '../schema/types.ts';
import type { Parsed } from './types.ts';

const isUndefined = (leaf: unknown): boolean => leaf === undefined;
const isInfinite = (leaf: unknown): boolean => leaf === Infinity || leaf === -Infinity;
const isLost = (leaf: unknown): boolean => leaf === undefined || isInfinite(leaf);

/** Whether a value holds such a leaf, or an object that says itself how it is written. */
function holds(value: unknown, is: (leaf: unknown) => boolean, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return is(value);
  if (depth > MAX_NESTING || typeof (value as Partial<Date>).toJSON === 'function') return true;
  if (Array.isArray(value)) {
    for (const item of value) if (holds(item, is, depth + 1)) return true;
    return false;
  }
  for (const key in value) if (holds(value[key as never], is, depth + 1)) return true;
  return false;
}

/** A message as JSON writes it, with dates as text and no undefined field. Most need no copy. */
export function asWritten(message: unknown): unknown {
  if (!holds(message, isUndefined)) return message;
  try {
    return JSON.parse(JSON.stringify(message));
  } catch {
    // It is no JSON at all, which is for the validator to say.
    return message;
  }
}

/** Whether a required field takes any value. A library then takes `undefined` too, which JSON leaves out. */
export function requiresAnyValue(root: SchemaNode): boolean {
  return [...reachableNodes(root)].some(({ required = [], properties }) =>
    required.some((key) => {
      const field = properties?.get(key);
      return field && possibleTypes(field).length === JSON_TYPES.length;
    }),
  );
}

/** Refuses a parsed message that would lack a required field or a number once it is written. */
export function refuseVanishing(parsed: Parsed, sent: Checker, options?: CheckOptions): Parsed {
  if (!parsed.ok || !holds(parsed.value, isLost)) return parsed;
  const findings = sent
    .check(asWritten(parsed.value), options)
    .filter(
      ({ code, path }) => code === 'missing-field' || isInfinite(valueAt(parsed.value, path)),
    );
  return findings.length === 0 ? parsed : { ok: false, findings, value: parsed.value };
}
