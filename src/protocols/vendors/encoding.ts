import { isObject, jsonOrText } from '../../support/json.ts';
import { mapSubschemas } from '../../schema/keywords.ts';
import type { JsonSchema, SchemaNode } from '../../schema/types.ts';
import { branchesTaken } from '../../schema/union-branch.ts';

/** How a derived subschema stands for a value that the vendor cannot describe as it is. */
type Encoding = 'json-text' | 'entries' | 'tuple' | 'wrapped' | 'null-for-absent';

export interface Derived {
  [keyword: string]: unknown;
  description?: string | undefined;
  /** Read by `decode`, and never shown to the vendor. */
  encoding?: Encoding;
}

export function withoutEncodings(schema: JsonSchema): JsonSchema {
  if (!isObject(schema)) return schema;
  const entries = Object.entries(mapSubschemas(schema, '', withoutEncodings));
  return Object.fromEntries(
    entries.filter(([key, value]) => key !== 'encoding' && value !== undefined),
  );
}

const ABSENT = Symbol('absent');

function decodeInside(node: SchemaNode, value: unknown): unknown {
  const { allOf, anyOf, prefixItems, items, properties, additionalProperties } = node;
  const target = allOf?.[0] ?? (anyOf && branchesTaken(anyOf, value)[0]);
  if (target) return decode(target, value);
  if (Array.isArray(value))
    return value.map((item, index) => decode(prefixItems?.[index] ?? items, item));
  if (!isObject(value)) return value;
  let fields: Record<string, unknown> = {};
  for (const key of Object.keys(value)) {
    const field = decode(properties?.get(key) ?? additionalProperties, value[key]);
    if (field === ABSENT) continue;
    // Assigning to this key would set the prototype.
    if (key === '__proto__') fields = { ...fields, [key]: field };
    else fields[key] = field;
  }
  return fields;
}

const isEntry = (entry: unknown): entry is { key: string; value: unknown } =>
  isObject(entry) && typeof entry.key === 'string' && 'value' in entry;

/** Undoes the encodings of a derived schema. What does not fit is left for the contract to refuse. */
export function decode(node: SchemaNode | undefined, answer: unknown): unknown {
  if (!node) return answer;
  const { encoding } = node.source as Derived;
  if (encoding === 'null-for-absent' && answer === null) return ABSENT;
  // A model that means a plain string often leaves out the inner quotes.
  if (encoding === 'json-text') return typeof answer === 'string' ? jsonOrText(answer) : answer;
  const value = decodeInside(node, answer);
  if (encoding === 'entries' && Array.isArray(value) && value.every(isEntry)) {
    return Object.fromEntries(value.map((entry) => [entry.key, entry.value]));
  }
  if (!isObject(value)) return value;
  if (encoding === 'wrapped' && 'value' in value) return value.value;
  if (encoding !== 'tuple') return value;
  const { rest = [], ...positions } = value;
  const hasGap = Object.keys(positions).some((key, index) => key !== String(index));
  return hasGap || !Array.isArray(rest) ? value : [...Object.values(positions), ...rest];
}
