import { pointerKeys, valueAtKeys } from '../../support/pointer.ts';
import { isPointer } from '../../support/setting-values.ts';
import { memoized } from '../../schema/nodes.ts';

/** A JSON Pointer into a log entry, or a constant: `{ const }`, or text that is no pointer. */
type FieldSource = string | { const: unknown };

export const MAPPED_FIELDS = [
  'time',
  'from',
  'to',
  'type',
  'body',
  'side',
  'redacted',
  'masked',
] as const;

export type MappedField = (typeof MAPPED_FIELDS)[number];

/** Where an existing JSON Lines log keeps each part of a message. By default, under its own name. */
export interface LogMapping extends Partial<Record<MappedField, FieldSource>> {
  /** The body is logged as a string that holds JSON. */
  bodyIsJsonText?: boolean;
  /** Only entries that hold these values at these pointers are messages. */
  where?: Record<string, string | number | boolean | null>;
}

/** A mapping with its defaults filled in and its pointers split into keys. */
interface Sources {
  fields: { field: MappedField; keys?: string[]; constant?: unknown }[];
  conditions: { keys: string[]; wanted: unknown }[];
  /** The number of keys in its longest pointer. */
  depth: number;
}

export const sourcesOf = memoized((mapping: LogMapping): Sources => {
  const fields = MAPPED_FIELDS.map((field): Sources['fields'][number] => {
    const source = mapping[field] ?? `/${field}`;
    if (typeof source !== 'string') return { field, constant: source.const };
    return isPointer(source) ? { field, keys: pointerKeys(source) } : { field, constant: source };
  });
  const conditions = Object.entries(mapping.where ?? {}).map(([pointer, wanted]) => {
    return { keys: pointerKeys(pointer), wanted };
  });
  const depth = Math.max(1, ...[...fields, ...conditions].map(({ keys }) => keys?.length ?? 0));
  return { fields, conditions, depth };
});

/** A log entry under the keys of a recording's line. Undefined when `where` leaves it out. */
export function mapEntry(entry: object, mapping: LogMapping): Record<string, unknown> | undefined {
  const { fields, conditions } = sourcesOf(mapping);
  if (conditions.some(({ keys, wanted }) => valueAtKeys(entry, keys) !== wanted)) return undefined;
  const mapped: Record<string, unknown> = {};
  for (const { field, keys, constant } of fields) {
    mapped[field] = keys ? valueAtKeys(entry, keys) : constant;
  }
  return mapped;
}
