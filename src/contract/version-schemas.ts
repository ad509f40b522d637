import { isObject } from '../finding/json.ts';
import { childPointer, valueAt } from '../finding/pointer.ts';
import { canonicalHash } from '../schema/canonical.ts';
import { schemaNotes } from '../schema/extension.ts';
import { conjuncts, listedValues } from '../schema/nodes.ts';
import { resolveSchema } from '../schema/resolve.ts';
import type { JsonSchema, MessageSchema, SchemaNode, SchemaObject } from '../schema/types.ts';
import { DRAFT_2020 } from './export/export-zod.ts';

/** How the messages of one version are told from the others. */
export interface VersionTag {
  key: string;
  values: readonly unknown[];
  /** Whether a message without the field is of this version. */
  isDefault: boolean;
}

/** The subschemas that describe the message itself, in any branch of a union. */
function topNodes(root: SchemaNode): SchemaNode[] {
  return conjuncts(root).flatMap((node) => [
    node,
    ...[...(node.anyOf ?? []), ...(node.oneOf ?? [])].flatMap(topNodes),
  ]);
}

/** The values that a schema lists for its field `key`, or undefined when it has no such field. */
export function listedTags(schema: JsonSchema, key: string): unknown[] | undefined {
  const fields = topNodes(resolveSchema(schema)).flatMap(
    ({ properties }) => properties?.get(key) ?? [],
  );
  if (fields.length === 0) return undefined;
  return [...new Set(fields.flatMap(topNodes).flatMap((node) => listedValues(node) ?? []))];
}

const isPortable = (schema: SchemaObject): boolean =>
  !/"\$(ref|id|\w*[aA]nchor|\w+Ref)":/.test(JSON.stringify(schema));

/** A schema with references needs an address of its own once it stands inside another. */
function embedded(schema: SchemaObject): SchemaObject {
  const { $schema, $ref, ...rest } = schema;
  if (isPortable(schema) && ($schema ?? DRAFT_2020) === DRAFT_2020) return rest;
  const $id = `urn:agent-pact:${canonicalHash(schema).slice(0, 16)}`;
  // In draft-07 a `$ref` would hide the `$id` beside it.
  const allOf =
    $ref === undefined ? rest.allOf : [...((rest.allOf as unknown[] | undefined) ?? []), { $ref }];
  return {
    ...($schema !== undefined && { $schema }),
    ...rest,
    ...(allOf !== undefined && { allOf }),
    $id,
  };
}

function movedLosses({ losses = [] }: MessageSchema, pointer: string): MessageSchema['losses'] {
  return losses.map((loss) => ({ ...loss, path: pointer + loss.path }));
}

function withoutRequired(schema: JsonSchema, key: string): JsonSchema {
  const copy = structuredClone(schema);
  for (const { pointer, required } of topNodes(resolveSchema(schema))) {
    if (!required?.includes(key)) continue;
    Object.assign(valueAt(copy, pointer) as object, {
      required: required.filter((other) => other !== key),
    });
  }
  return copy;
}

/** One version's schema, allowing just the messages that are read as that version. */
export function taggedSchema(
  version: MessageSchema,
  { key, values, isDefault }: VersionTag,
): MessageSchema {
  const schema = isDefault ? withoutRequired(version.schema, key) : version.schema;
  const root = resolveSchema(schema);
  const objects = topNodes(root).filter(({ properties }) => properties);
  const isListed = ({ properties }: SchemaNode): boolean => {
    const field = properties?.get(key);
    return !!field && !!listedValues(field);
  };
  const isTagged = (node: SchemaNode): boolean =>
    isListed(node) && (isDefault || !!node.required?.includes(key));
  if (!isObject(schema) || (objects.length > 0 && objects.every(isTagged)))
    return { ...version, schema };

  const isUndeclared = !objects.some(({ properties }) => properties?.has(key));
  const isClosed = root.additionalProperties?.types?.length === 0;
  const properties = { [key]: values.length === 1 ? { const: values[0] } : { enum: values } };
  if (root.properties && isPortable(schema) && !root.not && (isUndeclared || isListed(root))) {
    // A closed object refuses the field already. Saying so lets the diagnosis see the tag.
    const added = !isUndeclared
      ? { required: [key, ...(root.required ?? [])] }
      : isClosed
        ? { not: { required: [key] } }
        : { properties: { ...properties, ...(schema.properties as object) } };
    return { ...version, schema: { ...schema, ...added } };
  }
  const tag = { type: 'object', properties, ...(!isDefault && { required: [key] }) };
  const losses = movedLosses(version, '/allOf/0');
  return {
    ...version,
    ...(losses?.length && { losses }),
    schema: { $schema: DRAFT_2020, allOf: [embedded(schema), tag] },
  };
}

export function unionOfVersions(versions: readonly MessageSchema[]): MessageSchema {
  const [first] = versions;
  if (first && versions.length === 1) return first;
  const anyOf = versions.map(({ schema }) => (isObject(schema) ? embedded(schema) : schema));
  const losses = versions.flatMap(
    (each, index) => movedLosses(each, childPointer('/anyOf', index)) ?? [],
  );
  const allow = [...new Set(versions.flatMap((each) => each.allow ?? []))];
  return { schema: { $schema: DRAFT_2020, anyOf }, ...schemaNotes({ losses, allow }) };
}
