import { messageOf } from '../finding/input-error.ts';
import type { Json } from '../finding/json.ts';
import { childPointer } from '../finding/pointer.ts';
import { canonicalJson } from './canonical.ts';
import { FORMATS } from './formats.ts';
import { malformed } from './keywords.ts';
import { toUnicodePattern } from './pattern.ts';
import type { Draft } from './references.ts';
import type { JsonSchema, JsonType, SchemaNode, SchemaObject } from './types.ts';

export interface Reading {
  draft: Draft;
  formats: boolean;
  nodeFor(subschema: JsonSchema, pointer: string): SchemaNode;
}

const AFTER_DRAFT_07 = new Set([
  'dependentRequired',
  'dependentSchemas',
  'maxContains',
  'minContains',
  'unevaluatedItems',
  'unevaluatedProperties',
]);

function readPattern(pattern: string, pointer: string): string {
  try {
    return toUnicodePattern(pattern);
  } catch (error) {
    throw malformed(pointer, `${messageOf(error)}.`);
  }
}

function restrictValues(node: SchemaNode, values: Json[]): void {
  const earlier = node.values && new Set(node.values.map((value) => canonicalJson(value)));
  node.values = earlier ? values.filter((value) => earlier.has(canonicalJson(value))) : values;
}

/** Fills `node` from the keywords of one subschema, whose shapes have been checked. */
export function readKeywords(node: SchemaNode, source: SchemaObject, reading: Reading): void {
  const { draft } = reading;
  const isBefore2020 = draft === 'draft-07' || draft === '2019-09';
  const at = (keyword: string): string => `${node.pointer}/${keyword}`;
  const one = (keyword: string): SchemaNode | undefined =>
    source[keyword] === undefined
      ? undefined
      : reading.nodeFor(source[keyword] as JsonSchema, at(keyword));
  const member = (keyword: string, key: string | number, subschema: unknown): SchemaNode =>
    reading.nodeFor(subschema as JsonSchema, childPointer(at(keyword), key));
  const list = (keyword: string): SchemaNode[] =>
    (source[keyword] as unknown[]).map((subschema, index) => member(keyword, index, subschema));

  function readDependencies(keyword: string, dependencies: object): void {
    const required = new Map(node.dependentRequired);
    const schemas = new Map(node.dependentSchemas);
    for (const [key, needs] of Object.entries(dependencies)) {
      if (Array.isArray(needs)) required.set(key, [...(required.get(key) ?? []), ...needs]);
      else schemas.set(key, member(keyword, key, needs));
    }
    if (required.size > 0) node.dependentRequired = required;
    if (schemas.size > 0) node.dependentSchemas = schemas;
  }

  for (const keyword in source) {
    const value = source[keyword];
    if (value === undefined || (draft === 'draft-07' && AFTER_DRAFT_07.has(keyword))) continue;
    switch (keyword) {
      case 'type':
        // OpenAPI 3.0's `nullable` is no JSON Schema, but ignoring it would hide a sender's nulls.
        node.types = [value, source.nullable === true ? 'null' : []].flat() as JsonType[];
        break;
      case 'enum':
        restrictValues(node, value as Json[]);
        break;
      case 'const':
        restrictValues(node, [value as Json]);
        break;
      case 'minimum':
      case 'maximum':
      case 'exclusiveMinimum':
      case 'exclusiveMaximum':
      case 'multipleOf':
      case 'minLength':
      case 'maxLength':
      case 'minItems':
      case 'maxItems':
      case 'minContains':
      case 'maxContains':
      case 'minProperties':
      case 'maxProperties':
        node[keyword] = value as number;
        break;
      case 'pattern':
        node.pattern = readPattern(value as string, at(keyword));
        break;
      case 'format':
        if (reading.formats && FORMATS.has(value as string)) node.format = value as string;
        break;
      case 'uniqueItems':
        if (value) node.uniqueItems = true;
        break;
      case 'required':
        node.required = [...new Set(value as string[])];
        break;
      case 'contains':
      case 'additionalProperties':
      case 'propertyNames':
      case 'unevaluatedItems':
      case 'unevaluatedProperties':
      case 'not':
        node[keyword] = one(keyword);
        break;
      case 'allOf':
      case 'anyOf':
      case 'oneOf':
        node[keyword] = list(keyword);
        break;
      case 'prefixItems':
        if (!isBefore2020) node.prefixItems = list(keyword);
        break;
      case 'items':
        if (!Array.isArray(value)) node.items = one(keyword);
        else if (draft === '2020-12' || (!isBefore2020 && source.prefixItems)) {
          throw malformed(at(keyword), 'is a list, which 2020-12 writes as prefixItems.');
        } else [node.prefixItems, node.items] = [list(keyword), one('additionalItems')];
        break;
      case 'properties':
      case 'patternProperties':
        node[keyword] = new Map(
          Object.entries(value as object).map(([key, subschema]) => [
            keyword === 'properties' ? key : readPattern(key, childPointer(at(keyword), key)),
            member(keyword, key, subschema),
          ]),
        );
        break;
      case 'dependencies':
      case 'dependentRequired':
      case 'dependentSchemas':
        readDependencies(keyword, value as object);
        break;
      case 'if': {
        const when = reading.nodeFor(value as JsonSchema, at(keyword));
        node.condition = { when, met: one('then'), unmet: one('else') };
        break;
      }
    }
  }
}
