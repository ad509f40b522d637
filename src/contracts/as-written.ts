import { MAX_NESTING } from '../support/json.ts';
import type { Checker, CheckOptions } from '../schema/checker.ts';
import { JSON_TYPES } from '../schema/keywords.ts';
import { possibleTypes, reachableNodes } from '../schema/nodes.ts';
import type { SchemaNode } from '../schema/types.ts';
import type { Parsed } from './types.ts';

function changesWhenWritten(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return value === undefined;
  if (depth > MAX_NESTING || typeof (value as Partial<Date>).toJSON === 'function') return true;
  if (Array.isArray(value)) {
    for (const item of value) if (changesWhenWritten(item, depth + 1)) return true;
    return false;
  }
  for (const key in value) {
    if (changesWhenWritten((value as Record<string, unknown>)[key], depth + 1)) return true;
  }
  return false;
}

/** A message as JSON writes it, with dates as text and no undefined field. Most need no copy. */
export function asWritten(message: unknown): unknown {
  if (!changesWhenWritten(message, 0)) return message;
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

/** Refuses a parsed message that would lack a required field once it is written. */
export function refuseVanishing(parsed: Parsed, sent: Checker, options?: CheckOptions): Parsed {
  if (!parsed.ok) return parsed;
  const written = asWritten(parsed.value);
  if (written === parsed.value) return parsed;
  const findings = sent.check(written, options).filter(({ code }) => code === 'missing-field');
  return findings.length === 0 ? parsed : { ok: false, findings, value: parsed.value };
}
