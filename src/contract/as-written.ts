import { MAX_NESTING } from '../finding/json.ts';

function changesWhenWritten(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return value === undefined;
  if (depth > MAX_NESTING || typeof Reflect.get(value, 'toJSON') === 'function') return true;
  const members: unknown[] = Array.isArray(value) ? value : Object.values(value);
  return members.some((member) => changesWhenWritten(member, depth + 1));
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
