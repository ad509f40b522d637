import { pointerKeys, valueAtKeys } from '../../support/pointer.ts';
import { isPointer } from '../../support/setting-values.ts';
import { memoized } from '../../schema/nodes.ts';

/** A JSON Pointer into a log entry, a template such as `{name}.result`, or a constant: `{ const }`, or other text. */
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
  'callId',
  'conversationId',
] as const;

export type MappedField = (typeof MAPPED_FIELDS)[number];

/** Where an existing JSON Lines log keeps each part of a message. By default, under its own name. */
export interface LogMapping extends Partial<Record<MappedField, FieldSource>> {
  /** The body is logged as a string that holds JSON. */
  bodyIsJsonText?: boolean;
  /** Only entries that hold these values at these pointers are messages. */
  where?: Record<string, string | number | boolean | null>;
}

/** With a list, an entry gives a message by each mapping that fits it, such as a call and its reply. */
export type LogMappings = LogMapping | readonly LogMapping[];

export const isMappingList = (
  mappings: LogMappings | undefined,
): mappings is readonly LogMapping[] => Array.isArray(mappings);

/** Text, and the keys of the places whose values stand between it. */
type Template = (string | string[])[];

function templateOf(text: string): Template | undefined {
  const parts = text.split(/\{([^{}]+)\}/);
  if (parts.length === 1) return undefined;
  return parts.map((part, index) =>
    index % 2 === 0 ? part : isPointer(part) ? pointerKeys(part) : [part],
  );
}

/** Logs write names and ids as numbers too. */
export const asText = (value: unknown): string | undefined =>
  typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;

/** Undefined if the entry lacks one of its values. */
function fill(template: Template, entry: object): string | undefined {
  const parts = template.map((part) =>
    typeof part === 'string' ? part : asText(valueAtKeys(entry, part)) || undefined,
  );
  return parts.includes(undefined) ? undefined : parts.join('');
}

/** A mapping with its defaults filled in and its pointers split into keys. */
interface Sources {
  fields: { field: MappedField; keys?: string[]; template?: Template; constant?: unknown }[];
  conditions: { keys: string[]; wanted: unknown }[];
  /** The number of keys in its longest pointer. */
  depth: number;
}

export const sourcesOf = memoized((mapping: LogMapping): Sources => {
  const fields = MAPPED_FIELDS.map((field): Sources['fields'][number] => {
    const source = mapping[field] ?? `/${field}`;
    if (typeof source !== 'string') return { field, constant: source.const };
    if (isPointer(source)) return { field, keys: pointerKeys(source) };
    const template = templateOf(source);
    return template ? { field, template } : { field, constant: source };
  });
  const conditions = Object.entries(mapping.where ?? {}).map(([pointer, wanted]) => {
    return { keys: pointerKeys(pointer), wanted };
  });
  const depth = Math.max(1, ...[...fields, ...conditions].map(({ keys }) => keys?.length ?? 0));
  return { fields, conditions, depth };
});

/** What holds for a log under all of its mappings. */
export const traitsOf = memoized((mappings: LogMappings) => {
  const all = [mappings].flat().map(sourcesOf);
  return {
    depth: Math.max(1, ...all.map(({ depth }) => depth)),
    /** Whether the log holds other things than messages. */
    isMixed: all.every(({ conditions }) => conditions.length > 0),
  };
});

/** A log entry under the keys of a recording's line. Undefined when `where` leaves it out. */
export function mapEntry(entry: object, mapping: LogMapping): Record<string, unknown> | undefined {
  const { fields, conditions } = sourcesOf(mapping);
  if (conditions.some(({ keys, wanted }) => valueAtKeys(entry, keys) !== wanted)) return undefined;
  const mapped: Record<string, unknown> = {};
  for (const { field, keys, template, constant } of fields) {
    mapped[field] = keys ? valueAtKeys(entry, keys) : template ? fill(template, entry) : constant;
  }
  return mapped;
}
