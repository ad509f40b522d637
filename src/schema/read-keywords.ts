import { messageOf } from '../support/input-error.ts';
import type { Json } from '../support/json.ts';
import { childPointer } from '../support/pointer.ts';
import { type Draft, isBefore2019 } from './drafts.ts';
import { FORMATS } from './formats.ts';
import { BOUNDS, malformed } from './keywords.ts';
import { createNode } from './nodes.ts';
import { toUnicodePattern } from './pattern.ts';
import { PYDANTIC_KEYWORD } from './pydantic-rule/definition.ts';
import { readPydanticRule } from './pydantic-rule/pydantic-rule.ts';
import type { JsonSchema, JsonType, SchemaNode, SchemaObject } from './types.ts';
import { isListed } from './values.ts';
import { ZOD_KEYWORD } from './zod-rule/definition.ts';
import { readZodRule } from './zod-rule/zod-rule.ts';

interface KeywordContext {
  draft: Draft;
  formats: boolean;
  isLeftOut(keyword: string): boolean;
  nodeFor(subschema: JsonSchema, pointer: string): SchemaNode;
  /** Reads a schema as a document of its own. */
  resolve: (schema: JsonSchema) => SchemaNode;
}

const AFTER_DRAFT_07 = new Set([
  'dependentRequired',
  'dependentSchemas',
  'maxContains',
  'minContains',
  'unevaluatedItems',
  'unevaluatedProperties',
]);

const isBound = (keyword: string): keyword is (typeof BOUNDS)[number] =>
  (BOUNDS as readonly string[]).includes(keyword);

function readPattern(pattern: string, pointer: string): string {
  try {
    return toUnicodePattern(pattern);
  } catch (error) {
    throw malformed(pointer, `${messageOf(error)}.`);
  }
}

/** Two spellings may give one key, as `dependencies` and `dependentSchemas` do. Both schemas then apply. */
function addMember(members: Map<string, SchemaNode>, key: string, node: SchemaNode): void {
  const other = members.get(key);
  members.set(key, other ? { ...createNode(node.pointer, true), allOf: [other, node] } : node);
}

/** Reads the keywords that hold no subschema. False for any other. */
function readPlain(
  node: SchemaNode,
  source: SchemaObject,
  keyword: string,
  reading: KeywordContext,
): boolean {
  const value = source[keyword];
  switch (keyword) {
    case 'type':
      node.types = (Array.isArray(value) ? value : [value]) as JsonType[];
      // OpenAPI 3.0's `nullable` is no JSON Schema, but ignoring it would hide a sender's nulls.
      if (source.nullable === true) node.types = [...node.types, 'null'];
      return true;
    case 'enum':
    case 'const': {
      const values = (keyword === 'enum' ? value : [value]) as Json[];
      node.values = node.values ? values.filter(isListed(node.values)) : values;
      return true;
    }
    case 'pattern':
      node.pattern = readPattern(value as string, `${node.pointer}/pattern`);
      return true;
    case 'format':
      if (reading.formats && FORMATS.has(value as string)) node.format = value as string;
      return true;
    case ZOD_KEYWORD:
      node.zod = readZodRule(value, node.pointer, reading.resolve);
      return true;
    case PYDANTIC_KEYWORD:
      node.zod = readPydanticRule(value, node.pointer, reading.resolve);
      return true;
    case 'uniqueItems':
      if (value) node.uniqueItems = true;
      return true;
    case 'minimum':
    case 'maximum': {
      // Draft-04 marks a bound as exclusive with a boolean beside it.
      const exclusive = keyword === 'minimum' ? 'exclusiveMinimum' : 'exclusiveMaximum';
      node[source[exclusive] === true ? exclusive : keyword] = value as number;
      return true;
    }
    case 'required':
      node.required = [...new Set(value as string[])];
      return true;
    default:
      if (keyword !== 'multipleOf' && !isBound(keyword)) return false;
      if (typeof value === 'number') node[keyword] = value;
      return true;
  }
}

function readSubschemas(
  node: SchemaNode,
  source: SchemaObject,
  keyword: string,
  reading: KeywordContext,
): void {
  const value = source[keyword];
  const { draft } = reading;
  const isBefore2020 = isBefore2019(draft) || draft === '2019-09';
  const at = `${node.pointer}/${keyword}`;
  const beside = (name: string): SchemaNode | undefined =>
    source[name] === undefined
      ? undefined
      : reading.nodeFor(source[name] as JsonSchema, `${node.pointer}/${name}`);
  const member = (subschema: unknown, key: string | number): SchemaNode =>
    reading.nodeFor(subschema as JsonSchema, childPointer(at, key));

  switch (keyword) {
    case 'additionalProperties':
    case 'propertyNames':
    case 'unevaluatedItems':
    case 'unevaluatedProperties':
    case 'not':
      node[keyword] = beside(keyword);
      break;
    case 'contains':
      node.contains = beside(keyword);
      if (!isBefore2020) node.containsEvaluates = true;
      break;
    case 'allOf':
    case 'anyOf':
    case 'oneOf':
      node[keyword] = (value as unknown[]).map(member);
      break;
    case 'prefixItems':
      if (!isBefore2020) node.prefixItems = (value as unknown[]).map(member);
      break;
    case 'items':
      if (!Array.isArray(value)) node.items = beside(keyword);
      else if (draft === '2020-12' || (!isBefore2020 && source.prefixItems)) {
        throw malformed(at, 'is a list, which 2020-12 writes as prefixItems.');
      } else [node.prefixItems, node.items] = [value.map(member), beside('additionalItems')];
      break;
    case 'properties':
    case 'patternProperties': {
      const members = (node[keyword] = new Map());
      for (const [key, subschema] of Object.entries(value as object)) {
        const name = keyword === 'properties' ? key : readPattern(key, childPointer(at, key));
        addMember(members, name, member(subschema, key));
      }
      break;
    }
    case 'dependencies':
    case 'dependentRequired':
    case 'dependentSchemas':
      readDependencies(node, value as object, member);
      break;
    case 'if':
      node.condition = {
        when: reading.nodeFor(value as JsonSchema, at),
        met: beside('then'),
        unmet: beside('else'),
      };
  }
}

function readDependencies(
  node: SchemaNode,
  dependencies: object,
  member: (subschema: unknown, key: string) => SchemaNode,
): void {
  const required = new Map(node.dependentRequired);
  const schemas = new Map(node.dependentSchemas);
  for (const [key, needs] of Object.entries(dependencies)) {
    if (Array.isArray(needs)) required.set(key, [...(required.get(key) ?? []), ...needs]);
    else addMember(schemas, key, member(needs, key));
  }
  if (required.size > 0) node.dependentRequired = required;
  if (schemas.size > 0) node.dependentSchemas = schemas;
}

/** Fills `node` from the keywords of one subschema, whose shapes have been checked. */
export function readKeywords(
  node: SchemaNode,
  source: SchemaObject,
  reading: KeywordContext,
): void {
  for (const keyword in source) {
    if (source[keyword] === undefined || reading.isLeftOut(keyword)) continue;
    if (isBefore2019(reading.draft) && AFTER_DRAFT_07.has(keyword)) continue;
    if (!readPlain(node, source, keyword, reading)) readSubschemas(node, source, keyword, reading);
  }
}
