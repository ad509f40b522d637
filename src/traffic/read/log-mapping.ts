import { valueAt } from '../../finding/pointer.ts';

/** A JSON Pointer into a log entry, or a constant: `{ const }`, or text that is no pointer. */
type FieldSource = string | { const: unknown };

const FIELDS = ['time', 'from', 'to', 'type', 'body', 'side', 'redacted'] as const;

/** Where an existing JSON Lines log keeps each part of a message. By default, under its own name. */
export interface LogMapping extends Partial<Record<(typeof FIELDS)[number], FieldSource>> {
  /** The body is logged as a string that holds JSON. */
  bodyIsJsonText?: boolean;
  /** Only entries that hold these values at these pointers are messages. */
  where?: Record<string, string | number | boolean | null>;
}

function read(entry: object, source: FieldSource): unknown {
  if (typeof source !== 'string') return source.const;
  return source === '' || source.startsWith('/') ? valueAt(entry, source) : source;
}

/** A log entry under the keys of a recording's line. Undefined when `where` leaves it out. */
export function mapEntry(entry: object, mapping: LogMapping): Record<string, unknown> | undefined {
  for (const [pointer, wanted] of Object.entries(mapping.where ?? {})) {
    if (valueAt(entry, pointer) !== wanted) return undefined;
  }
  const mapped: Record<string, unknown> = {};
  for (const field of FIELDS) mapped[field] = read(entry, mapping[field] ?? `/${field}`);
  return mapped;
}
