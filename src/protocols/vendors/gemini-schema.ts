import { isObject } from '../../support/json.ts';
import { mapSubschemas } from '../../schema/keywords.ts';
import type { JsonSchema } from '../../schema/types.ts';
import { asList, asObject } from '../fields.ts';

const GEMINI_TYPE = /^(STRING|NUMBER|INTEGER|BOOLEAN|ARRAY|OBJECT|NULL|TYPE_UNSPECIFIED)$/;
/** Protobuf's JSON writes these 64-bit numbers as strings. */
const SIZE = /^(min|max)(Items|Length|Properties)$/;

/** Whether a schema is in Gemini's own dialect, which an upper-case type or a size in quotes gives away. */
export function isGeminiSchema(schema: unknown): boolean {
  const seen = new Set([schema]);
  for (const each of seen) {
    if (!isObject(each)) continue;
    if (typeof each.type === 'string' && GEMINI_TYPE.test(each.type)) return true;
    if (Object.keys(each).some((key) => SIZE.test(key) && typeof each[key] === 'string'))
      return true;
    const { properties, items, anyOf, any_of: alternatives = anyOf } = each;
    for (const inner of [...Object.values(asObject(properties)), items, ...asList(alternatives)])
      seen.add(inner);
  }
  return false;
}

/** The Python SDK writes keywords in snake case, and the API leaves the `$` out of two. */
function keywordFor(key: string): string {
  if (key === 'ref' || key === 'defs') return `$${key}`;
  return key.replaceAll(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
}

/** A schema of Gemini's dialect as JSON Schema. */
export function fromGeminiSchema(given: JsonSchema): JsonSchema {
  if (!isObject(given)) return given;
  const entries = Object.entries(given)
    .filter(([, value]) => value !== null && value !== undefined)
    .map(([key, value]) => [keywordFor(key), SIZE.test(keywordFor(key)) ? Number(value) : value]);
  const { nullable, ...schema } = mapSubschemas(Object.fromEntries(entries), '', fromGeminiSchema);
  if (schema.type === 'TYPE_UNSPECIFIED') delete schema.type;
  if (typeof schema.type === 'string') schema.type = schema.type.toLowerCase();
  if (typeof schema.$ref === 'string') schema.$ref = schema.$ref.replace('#/defs/', '#/$defs/');
  if (schema.format === 'enum') delete schema.format;
  // An enum lists even numbers as strings.
  if (Array.isArray(schema.enum) && (schema.type === 'integer' || schema.type === 'number')) {
    schema.enum = schema.enum.map(Number);
  }
  return nullable === true ? { anyOf: [schema, { type: 'null' }] } : schema;
}
