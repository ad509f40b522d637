import { isObject } from '../finding/json.ts';
import { canonicalJson } from './canonical.ts';
import { isMultipleOf } from './decimal.ts';
import { FORMATS } from './formats.ts';
import { namedFieldNodes } from './nodes.ts';
import { matchesPattern } from './pattern.ts';
import type { SchemaNode } from './types.ts';
import { type Accepts, meetsUnevaluated } from './unevaluated.ts';

type Test = (value: unknown) => boolean;
type TypeBoxSchema = boolean | Record<string, unknown>;

export interface TypeBoxInput {
  schema: TypeBoxSchema;
  /** The targets of its references. */
  context: Record<string, TypeBoxSchema>;
}

const UNCHANGED = [
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
  'minContains',
  'maxContains',
  'minProperties',
  'maxProperties',
] as const;
const SINGLE = ['items', 'contains', 'propertyNames', 'not'] as const;
const LISTS = ['prefixItems', 'allOf', 'anyOf', 'oneOf'] as const;

/** TypeBox finds keys with `in`, so it would see these in every object. */
const isInherited = (key: string): boolean => key in Object.prototype;

/** Its own patterns for keys could also backtrack for ever. */
const hasOddFields = ({ properties, patternProperties }: SchemaNode): boolean =>
  !!patternProperties || [...(properties?.keys() ?? [])].some(isInherited);

function meetsFields(node: SchemaNode, value: unknown, accepts: Accepts): boolean {
  if (!isObject(value)) return true;
  return Object.entries(value).every(([key, field]) => {
    const named = namedFieldNodes(node, key);
    const wanted = named.length > 0 ? named : [node.additionalProperties ?? []].flat();
    return field === undefined || wanted.every((each) => accepts(each, field));
  });
}

const refinedBy = (tests: Test[]): Record<string, unknown> =>
  tests.length === 0 ? {} : { '~refine': tests.map((check) => ({ check, error: () => '' })) };

const hasAll = (keys: readonly string[]): Test => {
  return (value) => !isObject(value) || keys.every((key) => Object.hasOwn(value, key));
};

function isOneOf(values: readonly unknown[]): Test {
  const plain = new Set(values);
  const composite = new Set(values.map((value) => canonicalJson(value)));
  return (value) =>
    typeof value === 'object' && value ? composite.has(canonicalJson(value)) : plain.has(value);
}

export function hasUniqueItems(value: unknown): boolean {
  if (!Array.isArray(value)) return true;
  return new Set(value.map((item) => canonicalJson(item))).size === value.length;
}

/** The keywords that TypeBox gets wrong, or reads from a registry that other code can change. */
function mendedTests(node: SchemaNode, accepts: Accepts): Test[] {
  const { values, multipleOf, pattern, format, uniqueItems, required, dependentRequired } = node;
  const tests: Test[] = [];
  if (values) tests.push(isOneOf(values));
  if (multipleOf) tests.push((v) => typeof v !== 'number' || isMultipleOf(v, multipleOf));
  if (pattern) tests.push((v) => typeof v !== 'string' || matchesPattern(pattern, v));
  const asserted = format && FORMATS.get(format);
  if (asserted) tests.push(asserted.test);
  if (uniqueItems) tests.push(hasUniqueItems);
  if (node.unevaluatedItems ?? node.unevaluatedProperties) {
    tests.push((value) => meetsUnevaluated(node, value, accepts));
  }
  if (hasOddFields(node)) tests.push((value) => meetsFields(node, value, accepts));
  if (required?.some(isInherited)) tests.push(hasAll(required.filter(isInherited)));
  for (const [key, needed] of dependentRequired ?? []) {
    const [hasKey, hasNeeded] = [hasAll([key]), hasAll(needed)];
    tests.push((value) => !hasKey(value) || hasNeeded(value));
  }
  return tests;
}

/** Writes the graph under `root` as a schema that TypeBox validates correctly. */
export function toTypeBox(root: SchemaNode, accepts: Accepts): TypeBoxInput {
  const referenced = new Set<SchemaNode>();

  function write(node: SchemaNode): TypeBoxSchema {
    if (!node.isReferenced) return writeInline(node);
    referenced.add(node);
    return { $ref: `node${node.id}` };
  }

  function writeFields({ properties, additionalProperties }: SchemaNode): object {
    const named = [...(properties ?? [])].map(([key, field]) => [key, write(field)]);
    return {
      ...(named.length > 0 && { properties: Object.fromEntries(named) }),
      ...(additionalProperties && { additionalProperties: write(additionalProperties) }),
    };
  }

  function writeInline(node: SchemaNode): TypeBoxSchema {
    const { types, required, condition, dependentSchemas } = node;
    if (types?.length === 0) return false;
    const schema: Record<string, unknown> = {
      ...(!hasOddFields(node) && writeFields(node)),
      ...refinedBy(mendedTests(node, accepts)),
    };
    if (types) schema.type = types.length === 1 ? types[0] : types;
    if (required) schema.required = required.filter((key) => !isInherited(key));
    for (const keyword of UNCHANGED)
      if (node[keyword] !== undefined) schema[keyword] = node[keyword];
    for (const keyword of SINGLE) if (node[keyword]) schema[keyword] = write(node[keyword]);
    for (const keyword of LISTS) if (node[keyword]) schema[keyword] = node[keyword].map(write);
    if (condition) {
      const parts = { if: condition.when, else: condition.unmet };
      for (const [keyword, part] of [...Object.entries(parts), ['then', condition.met] as const]) {
        if (part) schema[keyword] = write(part);
      }
    }
    if (dependentSchemas) {
      const conditions = [...dependentSchemas].map(([key, needed]) => ({
        if: refinedBy([(value) => !isObject(value) || !Object.hasOwn(value, key)]),
        else: write(needed),
      }));
      schema.allOf = [schema.allOf ?? [], conditions].flat();
    }
    return schema;
  }

  const schema = write(root);
  const context: Record<string, TypeBoxSchema> = {};
  for (const node of referenced) context[`node${node.id}`] = writeInline(node);
  return { schema, context };
}
