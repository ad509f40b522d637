import { conjuncts, listedValues, possibleTypes, typesToName } from '../../../schema/nodes.ts';
import type { SchemaNode } from '../../../schema/types.ts';
import {
  type RuleCheck,
  fieldFixtures,
  type RuleHit,
  NUMBER,
  type Rule,
  strictObject,
  TEXT,
} from '../rule.ts';
import { openObjects, rootNotObject } from './shared-checks.ts';

const error = { profile: 'flat', severity: 'error', source: 'agent-pact' } as const;

/** The items of a list, in whichever branch of its unions. */
function itemsOf(field: SchemaNode): SchemaNode[] {
  const parts = new Set([field]);
  for (const { allOf = [], anyOf = [], oneOf = [] } of parts) {
    for (const part of [...allOf, ...anyOf, ...oneOf]) parts.add(part);
  }
  return [...parts].flatMap(({ prefixItems = [], items }) => prefixItems.concat(items ?? []));
}

const holdsContainers = (node: SchemaNode): boolean =>
  possibleTypes(node).some((type) => type === 'object' || type === 'array');

function nesting(field: SchemaNode): RuleHit[] {
  const types = possibleTypes(field);
  if (types.includes('object')) {
    const fix = 'Give it a plain type, or move its fields to the top level with a prefix.';
    return [[field.pointer, 'can hold an object.', fix]];
  }
  if (!types.includes('array')) return [];
  const items = itemsOf(field);
  if (items.length > 0 && !items.some(holdsContainers)) return [];
  const fix = 'Make its items strings, numbers or booleans, or ask for one message for each item.';
  return [[field.pointer, 'can hold objects or lists in a list.', fix]];
}

const eachField =
  (check: (field: SchemaNode) => RuleHit[]): RuleCheck =>
  ({ nodes: [root] }) =>
    (root ? conjuncts(root) : [])
      .flatMap(({ properties }) => [...(properties?.values() ?? [])])
      .flatMap(check);

export const FLAT_RULES: Rule[] = [
  {
    ...error,
    id: 'flat-root',
    summary: 'The root is an object, and never a union.',
    failing: { anyOf: [strictObject({ a: TEXT }), strictObject({ b: TEXT })] },
    passing: strictObject({ a: TEXT }),
    check: rootNotObject,
  },
  {
    ...error,
    id: 'flat-open-object',
    summary: 'The object sets `additionalProperties` to false.',
    failing: { type: 'object', properties: { a: TEXT } },
    passing: strictObject({ a: TEXT }),
    check: openObjects,
  },
  {
    ...error,
    id: 'flat-nested',
    summary: 'A field is a string, a number, a boolean or a list of those.',
    ...fieldFixtures(strictObject({ a: TEXT }), { type: 'array', items: TEXT }),
    check: eachField(nesting),
  },
  {
    ...error,
    id: 'flat-union',
    summary: 'A field has one type, or that and null.',
    ...fieldFixtures({ anyOf: [TEXT, NUMBER] }, { type: ['string', 'null'] }),
    check: eachField((field) => {
      const kinds = typesToName(possibleTypes(field)).filter((type) => type !== 'null');
      const isUnion = kinds.length > 1 && !kinds.includes('object') && !listedValues(field);
      return isUnion
        ? [[field.pointer, 'has several types.', 'Choose one, or use a field for each.']]
        : [];
    }),
  },
];
