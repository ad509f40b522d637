import type { Json } from '../support/json.ts';
import { append } from '../support/lists.ts';
import { JSON_TYPES } from './keywords.ts';
import { matchesPattern } from './pattern.ts';
import type { JsonSchema, JsonType, SchemaNode } from './types.ts';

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

let nextId = 0;

/** A node whose keywords are still to be filled in. */
export function createNode(pointer: string, source: JsonSchema): SchemaNode {
  return { id: nextId++, pointer, source };
}

const NO_NODES: readonly SchemaNode[] = [];

/** The subschemas that apply to the same value as `node`. */
export function inPlaceNodes(node: SchemaNode): SchemaNode[] {
  const { allOf = NO_NODES, anyOf = NO_NODES, oneOf = NO_NODES, not, condition } = node;
  const found = allOf.concat(anyOf, oneOf);
  if (not) found.push(not);
  if (condition) found.push(condition.when);
  if (condition?.met) found.push(condition.met);
  if (condition?.unmet) found.push(condition.unmet);
  node.dependentSchemas?.forEach((needed) => found.push(needed));
  return found;
}

/** `nodes`, and all subschemas that may be applied to the same value, whichever branches it takes. */
export function withInPlace(nodes: readonly (SchemaNode | undefined)[]): SchemaNode[] {
  const found = new Set(nodes.filter((node) => node !== undefined));
  for (const node of found) for (const inner of inPlaceNodes(node)) found.add(inner);
  return [...found];
}

/** The subschemas that apply to the items, fields and keys of `node`'s value. */
export function innerNodes(node: SchemaNode): SchemaNode[] {
  const found: SchemaNode[] = [];
  const add = (inner: SchemaNode | undefined): void => {
    if (inner) found.push(inner);
  };
  node.prefixItems?.forEach(add);
  add(node.items);
  add(node.contains);
  add(node.unevaluatedItems);
  node.properties?.forEach(add);
  node.patternProperties?.forEach(add);
  add(node.additionalProperties);
  add(node.unevaluatedProperties);
  add(node.propertyNames);
  return found;
}

/** Every subschema directly inside `node`, and what it refers to. */
export function childNodes(node: SchemaNode): SchemaNode[] {
  return inPlaceNodes(node).concat(innerNodes(node));
}

/** `root` and every node that can be reached from it. */
export function reachableNodes(root: SchemaNode): Set<SchemaNode> {
  const found = new Set([root]);
  for (const node of found) for (const child of childNodes(node)) found.add(child);
  return found;
}

/** The `wanted` nodes, and those of `nodes` from which one of them can be reached. */
export function nodesLeadingTo(
  wanted: Iterable<SchemaNode>,
  nodes: Iterable<SchemaNode>,
): Set<SchemaNode> {
  const found = new Set(wanted);
  if (found.size === 0) return found;
  const parents = new Map<SchemaNode, SchemaNode[]>();
  for (const node of nodes) for (const child of childNodes(node)) append(parents, child, node);
  for (const node of found) for (const parent of parents.get(node) ?? NO_NODES) found.add(parent);
  return found;
}

/** `node` and all that it refers to or lists under `allOf`: the nodes that must all hold. */
export const conjuncts = memoized((node: SchemaNode): readonly SchemaNode[] => {
  if (!node.allOf) return [node];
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
  const listed = values && new Set(values.map(typeOf));
  const mayBe = (type: JsonType): boolean => {
    const allows = (other: SchemaNode): boolean => possibleTypes(other).includes(type);
    return (
      (!types || types.includes(type) || (type === 'integer' && types.includes('number'))) &&
      (!listed || listed.has(type)) &&
      allOf.every(allows) &&
      (!anyOf || anyOf.some(allows)) &&
      (!oneOf || oneOf.some(allows))
    );
  };
  return JSON_TYPES.filter(mayBe);
});

/** Without `integer` where `number` covers it, and with `null` last. */
export function typesToName(types: readonly JsonType[]): JsonType[] {
  const distinct = types.filter((type) => type !== 'integer' || !types.includes('number'));
  return distinct.toSorted((a, b) => Number(a === 'null') - Number(b === 'null'));
}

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
  node.patternProperties?.forEach((field, pattern) => {
    if (matchesPattern(pattern, key)) found.push(field);
  });
  return found;
}

/** What `node` itself asks of the field `key`, leaving `unevaluatedProperties` aside. */
export function fieldNodes(node: SchemaNode, key: string): SchemaNode[] {
  const named = namedFieldNodes(node, key);
  return named.length === 0 && node.additionalProperties ? [node.additionalProperties] : named;
}

/** The keys under `properties` of these nodes. One that several declare stands several times. */
export const declaredFields = (nodes: Iterable<SchemaNode>): string[] =>
  [...nodes].flatMap(({ properties }) => [...(properties?.keys() ?? [])]);

/** The same, and the keys that are required without being declared. */
export const mentionedFields = (nodes: readonly SchemaNode[]): string[] =>
  nodes.flatMap((node) => [...declaredFields([node]), ...(node.required ?? [])]);
