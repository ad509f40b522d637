import type { Json } from '../finding/json.ts';
import { JSON_TYPES } from './keywords.ts';
import { matchesPattern } from './pattern.ts';
import type { JsonType, SchemaNode } from './types.ts';

/** Remembers `compute`'s answer for as long as its argument lives. */
export function memoized<Key extends object, Value>(
  compute: (key: Key) => Value,
): (key: Key) => Value {
  const answers = new WeakMap<Key, Value>();
  return (key) => {
    const known = answers.get(key);
    if (known !== undefined || answers.has(key)) return known as Value;
    const answer = compute(key);
    answers.set(key, answer);
    return answer;
  };
}

const present = (nodes: (SchemaNode | undefined)[]): SchemaNode[] =>
  nodes.filter((node) => node !== undefined);

/** The subschemas that apply to the same value as `node`. */
export function inPlaceNodes(node: SchemaNode): SchemaNode[] {
  const { allOf = [], anyOf = [], oneOf = [], not, condition, dependentSchemas } = node;
  const conditional = [condition?.when, condition?.met, condition?.unmet];
  return present(
    [allOf, anyOf, oneOf, not, conditional, [...(dependentSchemas?.values() ?? [])]].flat(),
  );
}

/** The subschemas that apply to the items, fields and keys of `node`'s value. */
export function innerNodes(node: SchemaNode): SchemaNode[] {
  return present([
    ...(node.prefixItems ?? []),
    node.items,
    node.contains,
    node.unevaluatedItems,
    ...(node.properties?.values() ?? []),
    ...(node.patternProperties?.values() ?? []),
    node.additionalProperties,
    node.unevaluatedProperties,
    node.propertyNames,
  ]);
}

/** `root` and every node that can be reached from it. */
export function reachableNodes(root: SchemaNode): Set<SchemaNode> {
  const found = new Set([root]);
  for (const node of found) {
    for (const next of [...inPlaceNodes(node), ...innerNodes(node)]) found.add(next);
  }
  return found;
}

/** `node` and all that it refers to or lists under `allOf`: the nodes that must all hold. */
export const conjuncts = memoized((node: SchemaNode): readonly SchemaNode[] => {
  const found = new Set([node]);
  for (const { allOf = [] } of found) for (const member of allOf) found.add(member);
  return [...found];
});

const NOT_CONSTRAINTS = new Set(['id', 'pointer', 'source', 'isReferenced', 'allOf']);

/** Whether `node` plainly accepts everything, as `true` and `{}` do. */
export const isUnconstrained = memoized((node: SchemaNode): boolean =>
  conjuncts(node).every((part) => Object.keys(part).every((key) => NOT_CONSTRAINTS.has(key))),
);

/** The narrowest type of a value: a whole number is an `integer`. Undefined for what is not JSON. */
export function typeOf(value: unknown): JsonType | undefined {
  const type = typeof value;
  if (type === 'string' || type === 'boolean') return type;
  if (type === 'object') return value === null ? 'null' : Array.isArray(value) ? 'array' : type;
  return Number.isInteger(value) ? 'integer' : Number.isFinite(value) ? 'number' : undefined;
}

/** The types that `typeOf` may give for a value of `node`. It may list too many, never too few. */
export const possibleTypes = memoized((node: SchemaNode): readonly JsonType[] => {
  const { types, values, allOf = [], anyOf, oneOf } = node;
  const mayBe = (type: JsonType): boolean => {
    const allows = (other: SchemaNode): boolean => possibleTypes(other).includes(type);
    return (
      (!types || types.includes(type) || (type === 'integer' && types.includes('number'))) &&
      (!values || values.some((value) => typeOf(value) === type)) &&
      allOf.every(allows) &&
      (!anyOf || anyOf.some(allows)) &&
      (!oneOf || oneOf.some(allows))
    );
  };
  return JSON_TYPES.filter(mayBe);
});

/** A list that holds every value of `node`, where it is an enum or a union of enums. */
export const listedValues = memoized((node: SchemaNode): readonly Json[] | undefined => {
  for (const { values, types, anyOf, oneOf } of conjuncts(node)) {
    if (values) return values;
    if (types?.every((type) => type === 'null')) return types.map(() => null);
    const lists = (anyOf ?? oneOf)?.map(listedValues);
    if (lists?.every((list) => list !== undefined)) return [...new Set(lists.flat())];
  }
  return undefined;
});

/** The subschemas by which `node` itself names the field `key`: as a property, or by a pattern. */
export function namedFieldNodes(node: SchemaNode, key: string): SchemaNode[] {
  const declared = node.properties?.get(key);
  const found = declared ? [declared] : [];
  for (const [pattern, field] of node.patternProperties ?? []) {
    if (matchesPattern(pattern, key)) found.push(field);
  }
  return found;
}
