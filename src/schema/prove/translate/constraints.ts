import type { SchemaNode } from '../../types.ts';
import {
  ANYTHING,
  type Kind,
  not,
  NOTHING,
  type Term,
  type Terms,
  UNIQUE,
} from '../logic/terms.ts';
import type { Translator } from './types.ts';

function sizeBounds(terms: Terms, least?: number, most?: number): Term[] {
  const bounds = least ? [terms.size(least)] : [];
  if (most !== undefined) bounds.push(not(terms.size(most + 1)));
  return bounds;
}

const NUMBER_FORMATS = new Set(['int32', 'int64', 'float', 'double']);

function numberConstraints({ terms }: Translator, node: SchemaNode): Term[] {
  const { types, minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf, format } = node;
  const found: Term[] = [];
  const isWhole = (types && !types.includes('number')) || format === 'int32' || format === 'int64';
  if (isWhole) found.push(terms.number('multipleOf', 1));
  if (minimum !== undefined) found.push(terms.number('atLeast', minimum));
  if (maximum !== undefined) found.push(terms.number('atMost', maximum));
  if (exclusiveMinimum !== undefined) found.push(not(terms.number('atMost', exclusiveMinimum)));
  if (exclusiveMaximum !== undefined) found.push(not(terms.number('atLeast', exclusiveMaximum)));
  if (multipleOf !== undefined) found.push(terms.number('multipleOf', multipleOf));
  if (format === 'int32') {
    found.push(terms.number('atLeast', -(2 ** 31)), terms.number('atMost', 2 ** 31 - 1));
  }
  return found;
}

function stringConstraints({ terms }: Translator, node: SchemaNode): Term[] {
  const { minLength, maxLength, pattern, format } = node;
  const found = sizeBounds(terms, minLength, maxLength);
  if (format && !NUMBER_FORMATS.has(format)) found.push(terms.string('format', format));
  if (pattern) found.push(terms.string('pattern', pattern));
  return found;
}

function arrayConstraints(translator: Translator, node: SchemaNode): Term[] {
  const { terms, opposite } = translator;
  const { prefixItems = [], items, contains, minContains = 1, maxContains } = node;
  const found = sizeBounds(terms, node.minItems, node.maxItems);
  for (const [index, item] of prefixItems.entries()) {
    found.push(not(terms.item(index, not(translator.termOf(item)))));
  }
  if (items) found.push(not(terms.items(prefixItems.length, not(translator.termOf(items)))));
  if (contains) found.push(terms.items(0, translator.termOf(contains), minContains));
  if (contains && maxContains !== undefined) {
    found.push(not(terms.items(0, opposite.termOf(contains), maxContains + 1)));
  }
  if (node.uniqueItems) found.push(UNIQUE);
  return found;
}

/** True of the keys to which the node's `additionalProperties` applies. */
export function otherKeys(terms: Terms, { properties, patternProperties }: SchemaNode): Term {
  const patterns = [...(patternProperties?.keys() ?? [])].map((text) =>
    terms.string('pattern', text),
  );
  return not(terms.or([terms.among([...(properties?.keys() ?? [])]), ...patterns]));
}

function objectConstraints(translator: Translator, node: SchemaNode): Term[] {
  const { terms } = translator;
  const { additionalProperties, propertyNames } = node;
  const breaking = (inner: SchemaNode): Term => not(translator.termOf(inner));
  const found = sizeBounds(terms, node.minProperties, node.maxProperties);
  // The search fails demands in this order, and a missing field makes the smaller message.
  for (const key of node.required ?? []) found.push(terms.field(key));
  node.properties?.forEach((field, key) => found.push(not(terms.field(key, breaking(field)))));
  for (const [pattern, field] of node.patternProperties ?? []) {
    found.push(not(terms.fields(terms.string('pattern', pattern), breaking(field))));
  }
  if (additionalProperties) {
    found.push(not(terms.fields(otherKeys(terms, node), breaking(additionalProperties))));
  }
  if (propertyNames) found.push(not(terms.fields(breaking(propertyNames), ANYTHING)));
  for (const [key, needed] of node.dependentRequired ?? []) {
    found.push(
      terms.implies(terms.field(key), terms.and(needed.map((other) => terms.field(other)))),
    );
  }
  for (const [key, needed] of node.dependentSchemas ?? []) {
    found.push(terms.implies(terms.field(key), translator.termOf(needed)));
  }
  return found;
}

/** What a node's Zod rule asks, of a value of any kind. */
function zodConstraints(translator: Translator, { zod }: SchemaNode): Term[] {
  if (!zod) return [];
  const { terms } = translator;
  const { surely, parser } = zod;
  const plain = surely ? translator.termOf(surely) : NOTHING;
  const parsed = parser
    ? terms.passes(parser.text, (value) => !parser.refusalOf(value), parser.includes)
    : NOTHING;
  return [terms.or([plain, parsed])];
}

type Constraints = (translator: Translator, node: SchemaNode) => Term[];

const withZod =
  (standard: Constraints): Constraints =>
  (translator, node) => [...standard(translator, node), ...zodConstraints(translator, node)];

/** What a node's own keywords ask of a value of each kind, one term for each demand. */
export const CONSTRAINTS: Record<Kind, Constraints> = {
  string: withZod(stringConstraints),
  number: withZod(numberConstraints),
  boolean: zodConstraints,
  object: withZod(objectConstraints),
  array: withZod(arrayConstraints),
  null: zodConstraints,
};
