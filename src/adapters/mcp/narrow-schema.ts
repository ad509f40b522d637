import { InputError } from '../../support/input-error.ts';
import { isObject } from '../../support/json.ts';
import { groupBy, mapValues } from '../../support/lists.ts';
import { pointerKeys, valueAt } from '../../support/pointer.ts';
import { didYouMean } from '../../support/resemblance.ts';
import { reachableNodes } from '../../schema/nodes.ts';
import { decodedFragment } from '../../schema/references.ts';
import { resolveSchema } from '../../schema/resolve.ts';
import type { JsonSchema, SchemaNode } from '../../schema/types.ts';
import { asList, asObject } from '../../protocols/fields.ts';

type Keywords = Record<string, unknown>;

/** Whether other subschemas speak of this node's object too, so that none of them lists it all. */
function isShared(node: SchemaNode): boolean {
  const { allOf = [], anyOf, oneOf, properties, required, minProperties } = node;
  const parts = [...allOf, anyOf, oneOf, properties ?? required ?? minProperties];
  const conditional = node.not ?? node.condition ?? node.dependentSchemas ?? node.dependentRequired;
  return parts.filter(Boolean).length > 1 || !!(conditional ?? node.unevaluatedProperties);
}

function listsAllFields({ properties, patternProperties, required }: Keywords): boolean {
  const isDeclared = (key: unknown): boolean => Object.hasOwn(asObject(properties), String(key));
  return patternProperties === undefined && asList(required).every(isDeclared);
}

/** Applies `change` to every subschema that has `properties`. */
function changeObjects(schema: unknown, change: (keywords: Keywords) => Keywords): unknown {
  if (Array.isArray(schema)) return schema.map((each) => changeObjects(each, change));
  if (!isObject(schema)) return schema;
  const inner = (each: unknown): unknown => changeObjects(each, change);
  const changed = { ...schema };
  for (const key of ['properties', '$defs', 'definitions']) {
    if (key in schema) changed[key] = mapValues(asObject(schema[key]), inner);
  }
  for (const key of ['items', 'prefixItems', 'additionalProperties', 'anyOf', 'oneOf']) {
    if (key in schema) changed[key] = inner(schema[key]);
  }
  return 'properties' in schema ? change(changed) : changed;
}

interface Picking {
  root: JsonSchema;
  keepsRequired: boolean;
}

const BESIDE_A_REFERENCE = /^(title|description|default|definitions|\$defs|\$schema)$/;

/** A copy of what a plain reference leads to, which can be narrowed for this one place. */
function inlined({ $ref, ...beside }: Keywords, root: JsonSchema): Keywords | undefined {
  if (typeof $ref !== 'string' || !$ref.startsWith('#/')) return undefined;
  const target = valueAt(root, decodedFragment($ref.slice(1)));
  const isPlain = Object.keys(beside).every((key) => BESIDE_A_REFERENCE.test(key));
  // A copy would declare an identifier a second time.
  const isCopyable =
    isObject(target) && !/"\$(id|anchor|dynamicAnchor)":/.test(JSON.stringify(target));
  return isPlain && isCopyable ? { ...target, ...beside } : undefined;
}

const isNull = (branch: unknown): boolean => asObject(branch).type === 'null';

/** Keeps the named fields. Below a union it keeps everything, unless that only adds null. */
function pick(schema: unknown, paths: string[][], picking: Picking): unknown {
  if (!isObject(schema) || paths.some((path) => path.length === 0)) return schema;
  const { root, keepsRequired } = picking;
  const target = inlined(schema, root);
  if (target) return pick(target, paths, picking);
  const branches = asList(schema.anyOf);
  if (branches.filter((branch) => !isNull(branch)).length === 1) {
    return { ...schema, anyOf: branches.map((branch) => pick(branch, paths, picking)) };
  }
  const named = groupBy(paths, ([first = '']) => first);
  const pickBelow = (key: string, inner: unknown): unknown =>
    pick(inner, named.get(key)?.map((path) => path.slice(1)) ?? [[]], picking);
  if (isObject(schema.items) && [...named.keys()].every((key) => key === '*')) {
    return { ...schema, items: pickBelow('*', schema.items) };
  }
  const { properties } = schema;
  if (!isObject(properties) || !listsAllFields(schema)) return schema;
  const unknown = [...named.keys()].find((key) => !Object.hasOwn(properties, key));
  if (unknown !== undefined) {
    throw new InputError(`has no field ${unknown}.${didYouMean(unknown, Object.keys(properties))}`);
  }
  const required = asList(schema.required).filter((key) => keepsRequired || named.has(String(key)));
  const kept = new Set([...named.keys(), ...required]);
  const fields = Object.entries(properties).filter(([key]) => kept.has(key));
  return {
    ...schema,
    properties: mapValues(Object.fromEntries(fields), (field, key) => pickBelow(key, field)),
    required,
    // The fields that were left out must not fall under the rule for undeclared ones.
    additionalProperties: !keepsRequired,
  };
}

/** Some generators refer from one field to another, which may then be left out. */
function withStableReferences(schema: JsonSchema): JsonSchema {
  const text = JSON.stringify(schema);
  const moved = text.replaceAll('"$ref":"#/properties/', '"$ref":"#/$defs/listed/properties/');
  if (moved === text) return schema;
  const copy = JSON.parse(moved) as Keywords;
  return { ...copy, $defs: { ...asObject(copy.$defs), listed: { properties: copy.properties } } };
}

/** A schema that cannot be narrowed safely stays whole, which asks more of the server, never less. */
function narrow(
  schema: JsonSchema,
  fields: readonly string[] | undefined,
  isRequest: boolean,
  change: (keywords: Keywords) => Keywords,
): JsonSchema {
  const root = resolveSchema(schema);
  if ([...reachableNodes(root)].some(isShared)) return schema;
  const paths = fields?.map((field) => (field.startsWith('/') ? pointerKeys(field) : [field]));
  if (!paths || root.isReferenced) return changeObjects(schema, change) as JsonSchema;
  const stable = withStableReferences(schema);
  const picked = pick(stable, paths, { root: stable, keepsRequired: isRequest });
  return changeObjects(picked, change) as JsonSchema;
}

/** What a client may send: these fields, the required ones, and none that the tool does not declare. */
export function sentArguments(input: JsonSchema, fields?: readonly string[]): JsonSchema {
  const { properties, additionalProperties } = asObject(input);
  const takesNone = Object.keys(asObject(properties)).length === 0 && !additionalProperties;
  return narrow(input, fields ?? (takesNone ? [] : undefined), true, (keywords) =>
    // An argument that declares no field is one of free form.
    listsAllFields(keywords) && Object.keys(asObject(keywords.properties)).length > 0
      ? { additionalProperties: false, ...keywords }
      : keywords,
  );
}

/** What a client needs back: these fields as the tool describes them. Others may come and go. */
export function neededResult(output: JsonSchema, fields?: readonly string[]): JsonSchema {
  return narrow(output, fields, false, ({ additionalProperties, ...keywords }) =>
    isObject(additionalProperties) ? { ...keywords, additionalProperties } : keywords,
  );
}
