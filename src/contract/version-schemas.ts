import { isObject } from '../finding/json.ts';
import { mapSubschemas } from '../schema/keywords.ts';
import { conjuncts, listedValues } from '../schema/nodes.ts';
import type { JsonSchema, MessageSchema, SchemaNode } from '../schema/types.ts';

/** The schemas that a message gives to the field `key`, in any branch of a union. */
export function fieldNodes(root: SchemaNode, key: string): SchemaNode[] {
  return conjuncts(root).flatMap(({ properties, anyOf = [], oneOf = [] }) => [
    ...(properties?.has(key) ? [properties.get(key) as SchemaNode] : []),
    ...[...anyOf, ...oneOf].flatMap((branch) => fieldNodes(branch, key)),
  ]);
}

export function listedTags(fields: SchemaNode[]): unknown[] {
  return [...new Set(fields.flatMap((field) => listedValues(field) ?? []))];
}

/** `schema` as it must be written once it stands at `pointer` in another document. */
function moved(schema: JsonSchema, pointer: string): JsonSchema {
  if (!isObject(schema) || schema.$id !== undefined) return schema;
  const copy = mapSubschemas(schema, '', (inner) => moved(inner, pointer));
  const { $ref } = copy;
  if (typeof $ref === 'string' && /^#(\/|$)/.test($ref)) copy.$ref = `#${pointer}${$ref.slice(1)}`;
  return copy;
}

export function unionOfVersions(versions: readonly MessageSchema[]): MessageSchema {
  const anyOf = versions.map(({ schema }, index) => {
    if (!isObject(schema)) return schema;
    const { $schema: _, ...rest } = schema;
    return moved(rest, `/anyOf/${index}`);
  });
  return { ...versions[0], schema: { anyOf } };
}
