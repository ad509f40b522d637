// The types of a rule's expressions, as far as the schemas tell them, and the mistakes that they show.

import type { ASTNode } from '@marcbachmann/cel-js';
import { InputError } from '../../support/input-error.ts';
import { didYouMean, nearest } from '../../support/resemblance.ts';
import {
  isUnconstrained,
  listedValues,
  mentionedFields,
  namedFieldNodes,
  possibleTypes,
  withInPlace,
} from '../nodes.ts';
import type { SchemaNode } from '../types.ts';
import { sourceOf } from './syntax.ts';

/** JSON Pointers, with `*` for any item or key. A rule may read all that lies below each. */
export interface Places {
  self: string[];
  request: string[];
}

/** What is known of an expression before there is a message. */
export interface StaticType {
  /** The types that it may have, in CEL's words. Absent if it may have any. */
  types?: readonly string[] | undefined;
  /** The schemas that describe it, any of which may apply. */
  nodes?: readonly SchemaNode[];
  place?: [root: keyof Places, pointer: string] | undefined;
  /** Of a list that the rule itself makes. */
  item?: StaticType;
}

export const BOOL: StaticType = { types: ['bool'] };

const CEL_TYPES: Record<string, string> = {
  boolean: 'bool',
  integer: 'number',
  int: 'number',
  uint: 'number',
  bigint: 'number',
  double: 'number',
  array: 'list',
  object: 'map',
};

export const inCel = (type: string): string => CEL_TYPES[type] ?? type;

export function typeOfNodes(nodes: readonly SchemaNode[]): StaticType {
  const types = [...new Set(nodes.flatMap(possibleTypes).map(inCel))];
  return { nodes, types: types.length > 0 ? types : undefined };
}

export const mayBe = ({ types }: StaticType, ...wanted: string[]): boolean =>
  !types || wanted.some((type) => types.includes(type));

export const typeNames = ({ types = [] }: StaticType): string =>
  types.filter((type) => type !== 'null' || types.length === 1).join(' or ');

export function requireType(node: ASTNode, known: StaticType, ...wanted: string[]): void {
  if (mayBe(known, ...wanted)) return;
  throw new InputError(
    `${sourceOf(node)} is a ${typeNames(known)}, where a ${wanted[0]} is needed.`,
  );
}

export function fieldOf(holder: StaticType, key: string, source: string): StaticType {
  const nodes = withInPlace(holder.nodes ?? []);
  const declared = nodes.flatMap((node) => namedFieldNodes(node, key));
  if (declared.length > 0) return typeOfNodes(declared);
  const names = mentionedFields(nodes);
  const others = nodes
    .flatMap((node) => node.additionalProperties ?? node.unevaluatedProperties ?? [])
    .filter((node) => possibleTypes(node).length > 0);
  const hint = didYouMean(key, names);
  const takesOthers = others.length > 0 && !(hint && others.every(isUnconstrained));
  if (names.length === 0 || names.includes(key) || takesOthers) return typeOfNodes(others);
  const listed = [...new Set(names)].slice(0, 12).join(', ');
  throw new InputError(`${source} has no field ${key}.${hint || ` It has ${listed}.`}`);
}

export function itemOf(list: StaticType): StaticType {
  const place: StaticType['place'] = list.place && [list.place[0], `${list.place[1]}/*`];
  if (list.item || mayBe(list, 'map')) return { ...list.item, place };
  const nodes = withInPlace(list.nodes ?? []);
  const isDescribed = nodes.some(({ items }) => items);
  const items = nodes.flatMap(({ prefixItems = [], items: rest }) =>
    prefixItems.concat(rest ?? []),
  );
  return { ...(isDescribed && typeOfNodes(items)), place };
}

/** A comparison with a misspelt member of an enum would never be true. */
export function refuseMisspeltValue(field: StaticType, literal: ASTNode): void {
  if (literal.op === 'list') for (const item of literal.args) refuseMisspeltValue(field, item);
  if (literal.op !== 'value' || typeof literal.args !== 'string') return;
  const lists = field.nodes?.map(listedValues) ?? [];
  if (lists.includes(undefined) || lists.flat().includes(literal.args)) return;
  const texts = lists.flat().filter((value) => typeof value === 'string');
  const meant = /\d/.test(literal.args) ? undefined : nearest(literal.args, texts);
  if (meant)
    throw new InputError(`${sourceOf(literal)} is not in the enum. Did you mean ${meant}?`);
}

export function refuseMismatch(node: ASTNode, a: StaticType, b: StaticType): void {
  // Text may be a time, and anything may be null.
  const comparable = ({ types }: StaticType): string[] | undefined =>
    types
      ?.filter((type) => type !== 'null')
      .map((type) => (type === 'timestamp' ? 'string' : type));
  const [first, second] = [comparable(a), comparable(b)];
  if (!first?.length || !second?.length || first.some((type) => second.includes(type))) return;
  throw new InputError(`${sourceOf(node)} sets a ${typeNames(a)} against a ${typeNames(b)}.`);
}
