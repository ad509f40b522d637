import { conjuncts, listedValues, possibleTypes } from '../../schema/nodes.ts';
import type { JsonType, SchemaNode } from '../../schema/types.ts';
import {
  type Check,
  fieldFixtures,
  type Hit,
  NUMBER,
  type Rule,
  strictObject,
  TEXT,
} from '../rule.ts';
import { openObjects, rootNotObject } from './shared-checks.ts';

const error = { profile: 'flat', severity: 'error', source: 'agent-pact' } as const;

/** The types of a value, apart from null, with whole numbers counted as numbers. */
function kindsOf(node: SchemaNode): JsonType[] {
  return [
    ...new Set(possibleTypes(node).map((type) => (type === 'integer' ? 'number' : type))),
  ].filter((type) => type !== 'null');
}

const itemsOf = (node: SchemaNode): SchemaNode[] =>
  conjuncts(node).flatMap(({ items, prefixItems = [], anyOf = [], oneOf = [] }) => [
    ...prefixItems,
    ...(items ? [items] : []),
    ...[...anyOf, ...oneOf].flatMap(itemsOf),
  ]);

const eachField =
  (check: (field: SchemaNode) => Hit[]): Check =>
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
    check: eachField((field) => {
      if (kindsOf(field).includes('object')) {
        return [
          [
            field.pointer,
            'can hold an object.',
            'Give it a plain type, or move its fields to the top level with a prefix.',
          ],
        ];
      }
      const items = itemsOf(field);
      const isNested =
        items.length === 0 ||
        items.flatMap(kindsOf).some((kind) => kind === 'object' || kind === 'array');
      const fix =
        'Make its items strings, numbers or booleans, or ask for one message for each item.';
      return kindsOf(field).includes('array') && isNested
        ? [[field.pointer, 'can hold objects or lists in a list.', fix]]
        : [];
    }),
  },
  {
    ...error,
    id: 'flat-union',
    summary: 'A field has one type, or that and null.',
    ...fieldFixtures({ anyOf: [TEXT, NUMBER] }, { type: ['string', 'null'] }),
    check: eachField((field) => {
      const kinds = kindsOf(field);
      const isUnion = kinds.length > 1 && !kinds.includes('object') && !listedValues(field);
      return isUnion
        ? [[field.pointer, 'has several types.', 'Choose one, or use a field for each.']]
        : [];
    }),
  },
];
