import { MergedSchema } from '../../schema/diagnosis/merged-schema.ts';
import { possibleTypes } from '../../schema/nodes.ts';
import type { SchemaNode } from '../../schema/types.ts';
import { constraintsOf, described } from './constraints.ts';
import type { Derived } from './encoding.ts';
import type { VendorMode } from './vendors.ts';

export interface DerivedField {
  key: string;
  nodes: readonly SchemaNode[];
  isRequired: boolean;
}

export interface ClosedObject extends Derived {
  properties: Record<string, Derived>;
  required: string[];
}

/** One derivation in progress. */
export interface Deriving {
  mode: VendorMode;
  /** The schema for a value that must meet all of `nodes`. */
  value(nodes: readonly SchemaNode[]): Derived;
  closedObject(fields: readonly DerivedField[]): ClosedObject;
}

const isPossible = (nodes: readonly SchemaNode[]): boolean =>
  nodes.every((node) => possibleTypes(node).length > 0);
const inWords = (): boolean => false;

export function closed(
  properties: Record<string, Derived>,
  required = Object.keys(properties),
): ClosedObject {
  return { type: 'object', properties, required, additionalProperties: false };
}

function deriveRecord(
  parts: readonly SchemaNode[],
  values: SchemaNode[],
  deriving: Deriving,
): Derived {
  const value = deriving.value(values);
  const names = parts.flatMap(({ propertyNames }) => propertyNames ?? []);
  const patterns = parts.flatMap(({ patternProperties }) => [...(patternProperties?.keys() ?? [])]);
  const hint = patterns.length > 0 && `Keys match ${patterns.join(' or ')}`;
  const size = constraintsOf(parts, 'object', inWords);
  if (deriving.mode.takesAnyShape) {
    const keys = constraintsOf(names, 'string', inWords).description;
    return described(
      { type: 'object', additionalProperties: value, ...size },
      hint,
      keys && `Keys: ${keys}`,
    );
  }
  const listed = names
    .find((name) => name.values)
    ?.values?.filter((name) => typeof name === 'string');
  const key = {
    type: 'string',
    enum: listed?.length ? listed : undefined,
    ...constraintsOf(names, 'string', deriving.mode.takes),
  };
  const entries: Derived = {
    type: 'array',
    items: closed({ key, value }),
    ...size,
    encoding: 'entries',
  };
  return described(entries, 'One item for each key.', hint);
}

export function deriveObject(parts: readonly SchemaNode[], deriving: Deriving): Derived {
  const demands = parts.reduce((all, part) => all.and(part), MergedSchema.NONE);
  const fields = [...demands.fields]
    .map(([key, field]) => ({ key, nodes: field.parts, isRequired: demands.required.has(key) }))
    .filter(({ nodes }) => isPossible(nodes));
  const others = parts.flatMap(
    ({ additionalProperties, unevaluatedProperties }) =>
      additionalProperties ?? unevaluatedProperties ?? [],
  );
  const patterned = parts.flatMap(({ patternProperties }) => [
    ...(patternProperties?.values() ?? []),
  ]);
  if (fields.length === 0 && patterned.length > 0) {
    return deriveRecord(
      parts,
      patterned.length === 1 && !isPossible(others) ? patterned : [],
      deriving,
    );
  }
  // An object that lists no fields, as a tool without arguments does, is not meant as a record.
  const isEmptyList = parts.some(({ properties }) => properties) && others.length === 0;
  if (fields.length === 0 && isPossible(others) && !isEmptyList)
    return deriveRecord(parts, others, deriving);
  return { ...deriving.closedObject(fields), ...constraintsOf(parts, 'object', inWords) };
}

export function deriveArray(parts: readonly SchemaNode[], deriving: Deriving): Derived {
  const { takes, takesAnyShape } = deriving.mode;
  const rest = parts.flatMap(({ items }) => items ?? []);
  const length = Math.max(0, ...parts.map(({ prefixItems }) => prefixItems?.length ?? 0));
  if (length === 0 && isPossible(rest)) {
    return { type: 'array', items: deriving.value(rest), ...constraintsOf(parts, 'array', takes) };
  }
  const least = Math.max(0, ...parts.map(({ minItems = 0 }) => minItems));
  const most = Math.min(...parts.map(({ maxItems = Infinity }) => maxItems));
  const positions = Array.from({ length }, (_, index) => ({
    key: String(index),
    nodes: parts.flatMap(({ prefixItems, items }) => prefixItems?.[index] ?? items ?? []),
    isRequired: index < least,
  }));
  const items = isPossible(rest) && most > length ? deriving.value(rest) : undefined;
  if (takesAnyShape) {
    const prefixItems = positions.map(({ nodes }) => deriving.value(nodes));
    return {
      type: 'array',
      prefixItems,
      items,
      ...constraintsOf(parts, 'array', takes),
      ...(!items && { maxItems: Math.min(most, length) }),
    };
  }
  const { properties, required } = deriving.closedObject(positions);
  const object = items
    ? closed({ ...properties, rest: { type: 'array', items } }, [...required, 'rest'])
    : closed(properties, required);
  return {
    ...object,
    description: 'A list, with each item under its position.',
    encoding: 'tuple',
  };
}
