import { InputError } from '../support/input-error.ts';
import { isObject } from '../support/json.ts';
import { childPointer } from '../support/pointer.ts';
import { didYouMean } from '../support/resemblance.ts';
import type { JsonSchema, JsonType, SchemaObject } from './types.ts';

export const JSON_TYPES: readonly JsonType[] = [
  'null',
  'boolean',
  'integer',
  'number',
  'string',
  'array',
  'object',
];

/** The keywords that bound a number, a size or a count. */
export const BOUNDS = [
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

export const isSchema = (value: unknown): value is JsonSchema =>
  typeof value === 'boolean' || isObject(value);

const isText = (value: unknown): boolean => typeof value === 'string';
const isNames = (value: unknown): boolean => Array.isArray(value) && value.every(isText);
const isSchemas = (value: unknown): boolean => Array.isArray(value) && value.every(isSchema);
const isMapOf = (isEntry: (entry: unknown) => boolean) => (value: unknown) =>
  isObject(value) && Object.values(value).every(isEntry);

/** JSON text has null for Infinity and NaN, so a schema that lists one would be taken to list null. */
function isFiniteThroughout(value: unknown): boolean {
  if (typeof value === 'number') return Number.isFinite(value);
  return typeof value !== 'object' || !value || Object.values(value).every(isFiniteThroughout);
}

interface KeywordShape {
  keywords: string;
  is: (value: unknown) => boolean;
  description: string;
  /** Where subschemas stand: the value (or its items, if a list), or the value's members. */
  holds?: 'itself' | 'members';
}

/** What the meta-schemas ask of each keyword that has a meaning. */
const SHAPES: KeywordShape[] = [
  {
    keywords: `additionalItems additionalProperties contains else if not propertyNames then
      unevaluatedItems unevaluatedProperties`,
    is: isSchema,
    description: 'a schema (an object, true or false)',
    holds: 'itself',
  },
  {
    keywords: 'items',
    is: (value) => isSchema(value) || isSchemas(value),
    description: 'a schema',
    holds: 'itself',
  },
  {
    keywords: 'allOf anyOf oneOf',
    is: (value) => isSchemas(value) && (value as unknown[]).length > 0,
    description: 'a list of at least one schema',
    holds: 'itself',
  },
  { keywords: 'prefixItems', is: isSchemas, description: 'a list of schemas', holds: 'itself' },
  {
    keywords: '$defs definitions dependentSchemas patternProperties properties',
    is: isMapOf(isSchema),
    description: 'an object whose values are schemas, such as {"name": {"type": "string"}}',
    holds: 'members',
  },
  {
    keywords: 'dependencies',
    is: isMapOf((entry) => isSchema(entry) || isNames(entry)),
    description: 'an object whose values are schemas or lists of field names',
    holds: 'members',
  },
  {
    keywords: 'dependentRequired',
    is: isMapOf(isNames),
    description: 'an object whose values are lists of field names',
  },
  { keywords: 'required', is: isNames, description: 'a list of field names' },
  {
    keywords: 'enum',
    is: (value) => Array.isArray(value) && isFiniteThroughout(value),
    description: 'a list of JSON values',
  },
  { keywords: 'const', is: isFiniteThroughout, description: 'a JSON value' },
  {
    keywords: 'exclusiveMaximum exclusiveMinimum maximum minimum',
    is: Number.isFinite,
    description: 'a number',
  },
  {
    keywords: 'multipleOf',
    is: (value) => Number.isFinite(value) && (value as number) > 0,
    description: 'a number above 0',
  },
  {
    keywords: `maxContains maxItems maxLength maxProperties minContains minItems minLength
      minProperties`,
    is: (value) => Number.isInteger(value) && (value as number) >= 0,
    description: 'a whole number from 0',
  },
  {
    keywords: '$anchor $dynamicAnchor $dynamicRef $id $recursiveRef $ref $schema format pattern',
    is: isText,
    description: 'a string',
  },
  { keywords: 'uniqueItems', is: (value) => typeof value === 'boolean', description: 'a boolean' },
];

const SHAPE_OF = new Map(
  SHAPES.flatMap((shape) => shape.keywords.split(/\s+/).map((keyword) => [keyword, shape])),
);

export function malformed(pointer: string, fault: string): InputError {
  return new InputError(`is not a valid JSON Schema: ${pointer || 'its root'} ${fault}`);
}

function checkType(type: unknown, pointer: string): void {
  for (const name of Array.isArray(type) ? type : [type]) {
    if (JSON_TYPES.includes(name as JsonType)) continue;
    const hint = name === null ? ' Put "null" in quotes.' : didYouMean(String(name), JSON_TYPES);
    const fix = hint || ` Use one of ${JSON_TYPES.join(', ')}.`;
    throw malformed(`${pointer}/type`, `is ${JSON.stringify(name)}, which is no type.${fix}`);
  }
}

/** Refuses a keyword with the wrong kind of value, which a validator would skip in silence. */
export function checkKeywords(
  schema: SchemaObject,
  pointer: string,
  hasBooleanBounds = false,
): void {
  for (const keyword in schema) {
    const value = schema[keyword];
    if (value === undefined) continue;
    if (hasBooleanBounds && typeof value === 'boolean' && keyword.startsWith('exclusiveM'))
      continue;
    if (keyword === 'type') checkType(value, pointer);
    const shape = SHAPE_OF.get(keyword);
    if (shape && !shape.is(value)) {
      throw malformed(`${pointer}/${keyword}`, `must be ${shape.description}.`);
    }
  }
}

/** Whether a keyword, other than a reference, can make a value fail. */
export const isConstraint = (keyword: string): boolean =>
  keyword === 'type' || (SHAPE_OF.has(keyword) && !/^(\$|definitions$)/.test(keyword));

const ANNOTATIONS = new Set(
  `$comment $recursiveAnchor $vocabulary contentEncoding contentMediaType contentSchema default
  deprecated description example examples nullable readOnly title writeOnly`.split(/\s+/),
);

/** One of these at its root leaves no doubt that a document is meant as a schema. */
const HALLMARKS = `$schema $ref type properties patternProperties additionalProperties enum const
  allOf anyOf oneOf not if`.split(/\s+/);

/** A message, or a bare map of fields, is a valid schema too: one that accepts everything. */
export function refuseNonSchema(root: SchemaObject): void {
  if (HALLMARKS.some((keyword) => keyword in root)) return;
  const stranger = Object.keys(root).find(
    (key) => !SHAPE_OF.has(key) && !ANNOTATIONS.has(key) && !key.startsWith('x-'),
  );
  if (stranger === undefined) return;
  throw new InputError(
    `is not a JSON Schema: ${JSON.stringify(stranger)} is no keyword, and there is no type. A schema lists its fields as {"type": "object", "properties": {…}}.`,
  );
}

/** Calls `visit` for each schema directly inside `schema`, as it is written, in any draft. */
export function forEachSubschema(
  schema: SchemaObject,
  pointer: string,
  visit: (subschema: JsonSchema, pointer: string) => void,
): void {
  for (const keyword in schema) {
    const holds = SHAPE_OF.get(keyword)?.holds;
    const value = schema[keyword];
    if (!holds) continue;
    if (holds === 'itself' && isSchema(value)) visit(value, `${pointer}/${keyword}`);
    else if (typeof value === 'object' && value !== null) {
      for (const [key, member] of Object.entries(value)) {
        if (isSchema(member)) visit(member, childPointer(`${pointer}/${keyword}`, key));
      }
    }
  }
}

/** A copy of `schema` in which each schema directly inside it is replaced. */
export function mapSubschemas(
  schema: SchemaObject,
  pointer: string,
  replace: (subschema: JsonSchema, pointer: string) => JsonSchema,
): Record<string, unknown> {
  const mapped = Object.entries(schema).map(([keyword, value]): [string, unknown] => {
    const holds = SHAPE_OF.get(keyword)?.holds;
    const at = `${pointer}/${keyword}`;
    const member = (entry: unknown, key: string | number): unknown =>
      isSchema(entry) ? replace(entry, childPointer(at, key)) : entry;
    if (holds === 'itself' && isSchema(value)) return [keyword, replace(value, at)];
    if (holds === 'itself' && Array.isArray(value)) return [keyword, value.map(member)];
    if (holds !== 'members' || !isObject(value)) return [keyword, value];
    const members = Object.entries(value).map(([key, entry]) => [key, member(entry, key)]);
    return [keyword, Object.fromEntries(members)];
  });
  return Object.fromEntries(mapped);
}
