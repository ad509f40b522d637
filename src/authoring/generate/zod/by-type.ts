import { JSON_TYPES } from '../../../schema/keywords.ts';
import { isUnconstrained, listedValues, possibleTypes } from '../../../schema/nodes.ts';
import type { JsonType, SchemaNode } from '../../../schema/types.ts';
import {
  checks,
  enclosed,
  enclosedAll,
  type ZodSource,
  field,
  literal,
  regexCheck,
  UNKNOWN,
} from './expression.ts';

export interface ZodTranslator {
  expression(node: SchemaNode): ZodSource;
  /** Notes a keyword that Zod has no equal for. */
  skip(node: SchemaNode, keyword: string): void;
  /** Notes that the module imports this from `agent-pact`. */
  use(name: string): void;
  /** Notes a rule that Zod has, but judges slightly otherwise. */
  approximate(): void;
}

function skipAny(zod: ZodTranslator, node: SchemaNode, keywords: (keyof SchemaNode)[]): void {
  for (const keyword of keywords) if (node[keyword] !== undefined) zod.skip(node, keyword);
}

function stringOf(zod: ZodTranslator, node: SchemaNode): ZodSource {
  const { format, pattern, minLength, maxLength } = node;
  let code = 'z.string()';
  if (format !== undefined) {
    // Zod's own formats accept other strings than JSON Schema's do.
    code = `z.stringFormat(${literal(format)}, hasFormat(${literal(format)}))`;
    zod.use('hasFormat');
    zod.approximate();
  }
  code += checks({ min: minLength, max: maxLength });
  if (pattern !== undefined) code += regexCheck(pattern);
  // With a pattern beside it, Zod's export would leave the format out.
  if (format !== undefined && pattern !== undefined)
    code += `.meta({ format: ${literal(format)} })`;
  return { code, type: 'string' };
}

function numberOf(zod: ZodTranslator, node: SchemaNode, isWhole: boolean): ZodSource {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf } = node;
  const safe = Number.MAX_SAFE_INTEGER;
  const isSafe =
    Math.max(minimum ?? -Infinity, exclusiveMinimum ?? -Infinity) >= -safe &&
    Math.min(maximum ?? Infinity, exclusiveMaximum ?? Infinity) <= safe;
  // z.int() would refuse what lies beyond 2^53.
  const isInt = isWhole && isSafe;
  const needsStep = isWhole && !isSafe && !Number.isInteger(multipleOf);
  if (needsStep && multipleOf !== undefined) zod.skip(node, 'multipleOf');
  if (multipleOf !== undefined && !Number.isInteger(multipleOf)) zod.approximate();
  if (node.format?.startsWith('int')) zod.skip(node, 'format');
  const bounds = checks({
    min: isInt && minimum === -safe ? undefined : minimum,
    gt: exclusiveMinimum,
    max: isInt && maximum === safe ? undefined : maximum,
    lt: exclusiveMaximum,
    multipleOf: needsStep ? 1 : multipleOf,
  });
  return { code: `${isInt ? 'z.int()' : 'z.number()'}${bounds}`, type: 'number' };
}

function arrayOf(zod: ZodTranslator, node: SchemaNode): ZodSource {
  const { prefixItems = [], items, minItems = 0, maxItems } = node;
  skipAny(zod, node, ['contains', 'uniqueItems', 'unevaluatedItems']);
  const rest = items ? zod.expression(items) : UNKNOWN;
  if (prefixItems.length === 0) {
    const bounds = checks({ min: node.minItems, max: maxItems });
    return { code: `z.array(${rest.code})${bounds}`, type: `${rest.type}[]` };
  }
  const isClosed = rest.type === 'never' || (maxItems ?? Infinity) <= prefixItems.length;
  if (minItems > Math.min(prefixItems.length, maxItems ?? Infinity)) zod.skip(node, 'minItems');
  if (!isClosed && maxItems !== undefined) zod.skip(node, 'maxItems');
  const members = prefixItems.slice(0, maxItems).map((item, index) => {
    const { code, type } = zod.expression(item);
    if (index >= minItems) return { code: `${code}.optional()`, type: `${type}?` };
    // Before a rest, Zod lets an item that may be anything be missing.
    const mayBeMissing = !isClosed && possibleTypes(item).length === JSON_TYPES.length;
    return { code: mayBeMissing ? `${code}.nonoptional()` : code, type };
  });
  const codes = members.map(({ code }) => code);
  const types = [...members.map(({ type }) => type), ...(isClosed ? [] : [`...${rest.type}[]`])];
  return {
    code: `z.tuple(${enclosed('[', codes, ']')}${isClosed ? '' : `, ${rest.code}`})`,
    type: `[${types.join(', ')}]`,
  };
}

function recordOf(zod: ZodTranslator, names: SchemaNode | undefined, value: ZodSource): ZodSource {
  const types = names && possibleTypes(names).filter((type) => type === 'string');
  const key = names
    ? zod.expression({ ...names, types, isReferenced: undefined }).code
    : 'z.string()';
  // With listed keys, z.record() would demand every one of them.
  const isPartial = names && listedValues(names);
  return {
    code: `z.${isPartial ? 'partialRecord' : 'record'}(${key}, ${value.code})`,
    type: `{ [key: string]: ${value.type}${isPartial ? ' | undefined' : ''} }`,
  };
}

/** A closed object whose keys all have one pattern is a record. */
function patternedRecord(zod: ZodTranslator, node: SchemaNode): ZodSource | undefined {
  const {
    properties,
    required,
    propertyNames,
    patternProperties = [],
    additionalProperties,
  } = node;
  const [only, second] = patternProperties;
  const isClosed = additionalProperties?.source === false;
  if (!only || second || !isClosed || properties?.size || required?.length || propertyNames)
    return undefined;
  const { code, type } = zod.expression(only[1]);
  return {
    code: `z.record(z.string()${regexCheck(only[0])}, ${code})`,
    type: `{ [key: string]: ${type} }`,
  };
}

function objectOf(zod: ZodTranslator, node: SchemaNode): ZodSource {
  const { properties, patternProperties, propertyNames } = node;
  skipAny(zod, node, ['minProperties', 'maxProperties']);
  skipAny(zod, node, ['dependentRequired', 'dependentSchemas', 'unevaluatedProperties']);
  const record = patternedRecord(zod, node);
  if (record) return record;
  skipAny(zod, node, ['patternProperties']);
  const required = new Set(node.required);
  // Without its patterns, it is not known which keys are the additional ones.
  const additional = patternProperties ? undefined : node.additionalProperties;
  const others = additional && !isUnconstrained(additional) ? zod.expression(additional) : UNKNOWN;
  const keys = new Set([...(properties?.keys() ?? []), ...required]);
  if (keys.size === 0 && others.type !== 'never') return recordOf(zod, propertyNames, others);
  skipAny(zod, node, ['propertyNames']);
  if (keys.delete('__proto__')) zod.skip(node, 'properties/__proto__');

  const fields = [...keys].map((key) => {
    const declared = properties?.get(key);
    return field(key, declared ? zod.expression(declared) : others, required.has(key));
  });
  const { code: shape, type } = enclosedAll('{', fields, '}');
  if (others.type === 'never' && !properties?.has('__proto__')) {
    return { code: `z.strictObject(${shape})`, type };
  }
  const isOpen = others === UNKNOWN || others.type === 'never';
  const code = isOpen ? `z.looseObject(${shape})` : `z.object(${shape}).catchall(${others.code})`;
  return { code, type: `(${type} & { [key: string]: unknown })` };
}

/** The values of one type that the node's own keywords allow. */
export function ofType(zod: ZodTranslator, node: SchemaNode, type: JsonType): ZodSource {
  if (type === 'null' || type === 'boolean') return { code: `z.${type}()`, type };
  if (type === 'string') return stringOf(zod, node);
  if (type === 'array') return arrayOf(zod, node);
  if (type === 'object') return objectOf(zod, node);
  return numberOf(zod, node, type === 'integer');
}
