import { isObject, type Json } from '../../../support/json.ts';
import { fieldNodes } from '../../nodes.ts';
import { hasField } from '../../values.ts';
import { holds } from './holds.ts';
import type { Term, Terms } from './terms.ts';
import type { SchemaNode } from '../../types.ts';

/** The way from a value to some of its members. */
export interface MemberStep {
  /** A key, an index, or `*` for the many that are judged alike. */
  name: string | number;
  lift: (term: Term) => Term;
  membersOf: (value: Json) => [key: string | number, value: Json][];
  /** What a subschema of the sender says about those members. */
  describedBy: (node: SchemaNode) => (SchemaNode | undefined)[];
}

export function toField(terms: Terms, key: string): MemberStep {
  return {
    name: key,
    lift: (term) => terms.field(key, term),
    membersOf: (value) =>
      isObject(value) && hasField(value, key) ? [[key, value[key] as Json]] : [],
    describedBy: (node) => fieldNodes(node, key),
  };
}

export function toEntries(terms: Terms, keys: Term): MemberStep {
  return {
    name: '*',
    lift: (term) => terms.fields(keys, term),
    membersOf: (value) =>
      Object.entries(isObject(value) ? value : {}).filter(([key]) =>
        holds(keys, key, terms.budget),
      ),
    describedBy: (node) => [node.additionalProperties, ...(node.patternProperties?.values() ?? [])],
  };
}

export function toItem(terms: Terms, index: number): MemberStep {
  return {
    name: index,
    lift: (term) => terms.item(index, term),
    membersOf: (value) =>
      Array.isArray(value) && index < value.length ? [[index, value[index] as Json]] : [],
    describedBy: (node) => [node.prefixItems?.[index] ?? node.items],
  };
}

export function toItems(terms: Terms, from: number): MemberStep {
  return {
    name: '*',
    lift: (term) => terms.items(from, term),
    membersOf: (value) => (Array.isArray(value) ? [...value.entries()].slice(from) : []),
    describedBy: (node) => [node.items],
  };
}
