import { atRoot, type Finding } from '../model/finding.ts';
import type { Rule } from '../model/rule.ts';
import { groupBy } from '../support/lists.ts';
import { isObject } from '../support/json.ts';
import { childPointer, valueAt } from '../support/pointer.ts';
import { canonicalHash } from '../support/canonical.ts';
import { schemaNotes } from '../schema/extension.ts';
import { conjuncts, listedValues, possibleTypes } from '../schema/nodes.ts';
import { resolveSchema } from '../schema/resolve.ts';
import type { JsonSchema, Loss, MessageSchema, SchemaNode, SchemaObject } from '../schema/types.ts';
import { DRAFT_2020 } from './export/export-zod.ts';
import type { Message } from './types.ts';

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
function embedded(schema: JsonSchema): JsonSchema {
  if (!isObject(schema)) return schema;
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

function listsValues({ properties }: SchemaNode, key: string): boolean {
  const field = properties?.get(key);
  return !!field && !!listedValues(field);
}

/** Whether every value of `node` is an object that has one of the listed tags, or may do without. */
function isTagged(node: SchemaNode, tag: VersionTag): boolean {
  const { key, isDefault } = tag;
  const hasTag = (part: SchemaNode): boolean =>
    listsValues(part, key) && (isDefault || !!part.required?.includes(key));
  const isTaggedUnion = ({ anyOf, oneOf }: SchemaNode): boolean =>
    !!(anyOf ?? oneOf)?.every((branch) => isTagged(branch, tag));
  const parts = conjuncts(node);
  return (
    (parts.some(hasTag) && possibleTypes(node).join() === 'object') || parts.some(isTaggedUnion)
  );
}

/** One version's schema, allowing just the messages that are read as that version. */
export function taggedSchema(version: MessageSchema, tag: VersionTag): MessageSchema {
  const { key, values, isDefault } = tag;
  const schema = isDefault ? withoutRequired(version.schema, key) : version.schema;
  const root = resolveSchema(schema);
  if (isTagged(root, tag)) return { ...version, schema };

  const isUndeclared = !topNodes(root).some(({ properties }) => properties?.has(key));
  const isClosed = root.additionalProperties?.types?.length === 0;
  const properties = { [key]: values.length === 1 ? { const: values[0] } : { enum: values } };
  const isPlain = isObject(schema) && root.properties && isPortable(schema) && !root.not;
  if (isPlain && (isUndeclared || listsValues(root, key))) {
    // A closed object refuses the field already. Saying so lets the diagnosis see the tag.
    const undeclared = isClosed
      ? { not: { required: [key] } }
      : { properties: { ...properties, ...(schema.properties as object) } };
    const required = !isDefault && { required: [...new Set([key, ...(root.required ?? [])])] };
    return {
      ...version,
      schema: { ...schema, type: 'object', ...(isUndeclared ? undeclared : required) },
    };
  }
  const tagging = { type: 'object', properties, ...(!isDefault && { required: [key] }) };
  const losses = movedLosses(version, '/allOf/0');
  return {
    ...version,
    ...(losses?.length && { losses }),
    schema: { $schema: DRAFT_2020, allOf: [embedded(schema), tagging] },
  };
}

export function unionOfVersions(versions: readonly MessageSchema[]): MessageSchema {
  const [first] = versions;
  if (first && versions.length === 1) return first;
  const anyOf = versions.map(({ schema }) => embedded(schema));
  const losses = versions.flatMap(
    (each, index) => movedLosses(each, childPointer('/anyOf', index)) ?? [],
  );
  const allow = [...new Set(versions.flatMap((each) => each.allow ?? []))];
  return { schema: { $schema: DRAFT_2020, anyOf }, ...schemaNotes({ losses, allow }) };
}

export const UPGRADE: Loss = { path: '', kind: 'upgrade', direction: 'accepts-less' };

export function upgradeFailed(from: string, what: string): Finding {
  const message = `is valid as ${from}, but its upgrade ${what}`;
  const fix = `Mend upgrade.${from} in the receiver, or narrow the schema of ${from}.`;
  return atRoot('upgrade-failed', message, fix);
}

/** The rules of a union of versions. One that only some versions have starts by letting the others pass. */
export function rulesOfVersions(
  message: Message,
  schemaOf: (version: string) => MessageSchema,
): Rule[] {
  const { versions, discriminator: key = '' } = message;
  const owned = versions.flatMap((version) =>
    (schemaOf(version).rules ?? []).map((rule) => ({ version, ...rule })),
  );
  return [...groupBy(owned, ({ rule }) => rule).values()].map((owners) => {
    const { version: _, ...rule } = owners.at(-1)!;
    const others = versions.filter((name) => !owners.some(({ version }) => version === name));
    if (others.length === 0) return rule;
    const tags = others.flatMap((name) => [
      ...(listedTags(message.accepted(name).schema, key) ?? []),
      ...(message.versionOf({}) === name ? [null] : []),
    ]);
    const tag = `self[?${JSON.stringify(key)}].orValue(null)`;
    return { ...rule, rule: `${tag} in ${JSON.stringify(tags)} ? true : ${rule.rule}` };
  });
}
