import { isObject, type Json } from '../../../support/json.ts';
import { fieldNodes } from '../../nodes.ts';
import { hasField } from '../../values.ts';
import { holds } from '../logic/holds.ts';
import type { Term, Terms } from '../logic/terms.ts';
import type { MemberStep } from './sender-place.ts';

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

const itemsOf = (value: Json): [number, Json][] =>
  Array.isArray(value) ? [...value.entries()] : [];

export function toItem(terms: Terms, index: number): MemberStep {
  return {
    name: index,
    lift: (term) => terms.item(index, term),
    membersOf: (value) => itemsOf(value).slice(index, index + 1),
    describedBy: (node) => [node.prefixItems?.[index] ?? node.items],
  };
}

export function toItems(terms: Terms, from: number): MemberStep {
  return {
    name: '*',
    lift: (term) => terms.items(from, term),
    membersOf: (value) => itemsOf(value).slice(from),
    describedBy: (node) => [node.items],
  };
}
