import { isObject } from '../support/json.ts';
import { childPointer } from '../support/pointer.ts';
import { JSON_TYPES } from './keywords.ts';
import {
  conjuncts,
  innerNodes,
  isUnconstrained,
  listedValues,
  memoized,
  possibleTypes,
  typesToName,
} from './nodes.ts';
import type { SchemaNode } from './types.ts';
import { unionTag } from './union-tag.ts';
import { count } from '../support/text.ts';

/** One place of a message, described for people. */
export interface FieldRow {
  /** A JSON Pointer with `*` for items and record keys. */
  path: string;
  /** The union branches in which it exists, such as `version = "v1"`. Empty for all messages. */
  when: string;
  /** Such as `string or null`. */
  type: string;
  isRequired: boolean;
  /** Such as `at least 1`. */
  rules: string[];
  description: string;
}

const MAX_ROWS = 2000;

const BOUND_WORDS = [
  ['minimum', 'at least'],
  ['exclusiveMinimum', 'above'],
  ['maximum', 'at most'],
  ['exclusiveMaximum', 'below'],
  ['multipleOf', 'multiple of'],
  ['minLength', 'length at least'],
  ['maxLength', 'length at most'],
  ['minItems', 'items at least'],
  ['maxItems', 'items at most'],
  ['minProperties', 'fields at least'],
  ['maxProperties', 'fields at most'],
] as const;

/** An annotation of the node, or of what it refers to. */
export function annotation(node: SchemaNode, keyword: string): unknown {
  const sources = conjuncts(node).map(({ source }) => source);
  return sources.filter(isObject).find((source) => source[keyword] !== undefined)?.[keyword];
}

function rulesOf(node: SchemaNode): string[] {
  const rules: string[] = [];
  for (const [keyword, words] of BOUND_WORDS) {
    const bound = node[keyword];
    if (bound !== undefined && Math.abs(bound) !== Number.MAX_SAFE_INTEGER) {
      rules.push(`${words} ${bound}`);
    }
  }
  const format = node.format ?? annotation(node, 'x-format');
  if (typeof format === 'string') rules.push(format);
  else if (node.pattern !== undefined) rules.push(`matches ${node.pattern}`);
  if (node.uniqueItems) rules.push('unique items');
  if (node.additionalProperties?.types?.length === 0) rules.push('no other fields');
  const { not, condition, contains, dependentRequired, dependentSchemas } = node;
  if (not ?? condition ?? contains ?? dependentRequired ?? dependentSchemas) {
    rules.push('further conditions in the schema');
  }
  return rules;
}

function typeName(node: SchemaNode): string {
  const types = possibleTypes(node);
  if (types.length === JSON_TYPES.length) return 'any';
  return typesToName(types).join(' or ') || 'none';
}

const unionsOf = (node: SchemaNode): (readonly SchemaNode[])[] =>
  conjuncts(node).flatMap(({ anyOf, oneOf }) => [anyOf ?? [], oneOf ?? []]);

const notNull = (branch: SchemaNode): boolean => possibleTypes(branch).some((t) => t !== 'null');

/** Each branch, with the words for when it applies. A value that is merely nullable needs none. */
function labelled(branches: readonly SchemaNode[]): [SchemaNode, string][] {
  if (branches.filter(notNull).length < 2) return branches.map((branch) => [branch, '']);
  const tag = unionTag(branches);
  return branches.map((branch, index) => {
    const values = tag?.valuesOf.get(branch)?.map((value) => JSON.stringify(value));
    return [branch, values?.length ? `${tag?.key} = ${values.join(' or ')}` : `form ${index + 1}`];
  });
}

/** The node's own rules, and those of the one branch that a nullable value has beside null. */
function ownParts(node: SchemaNode): SchemaNode[] {
  const sole = unionsOf(node).map((branches) => branches.filter(notNull));
  return [node, ...sole.filter(({ length }) => length === 1).flat()].flatMap(conjuncts);
}

/** What a row says of a node wherever it stands. */
const describe = memoized((node: SchemaNode): Pick<FieldRow, 'type' | 'rules' | 'description'> => {
  const values = listedValues(node)?.map((value) => JSON.stringify(value));
  const [fallback, text] = [annotation(node, 'default'), annotation(node, 'description')];
  const rules = values ? [values.join(', ')] : [...new Set(ownParts(node).flatMap(rulesOf))];
  if (fallback !== undefined) rules.push(`default ${JSON.stringify(fallback)}`);
  return { type: typeName(node), rules, description: typeof text === 'string' ? text : '' };
});

/** Names the parts of a node that describe members or branches. Empty when it has none. */
const shapeOf = memoized((node: SchemaNode): string =>
  conjuncts(node)
    .filter((part) => part.anyOf ?? part.oneOf ?? innerNodes(part).length > 0)
    .map(({ id }) => id)
    .join(),
);

type ListedMember = [node: SchemaNode, step: string | number, isRequired: boolean];

function membersOf(node: SchemaNode): ListedMember[] {
  const parts = conjuncts(node);
  const required = new Set(parts.flatMap((part) => part.required ?? []));
  return parts.flatMap((part): ListedMember[] => {
    const { properties = [], prefixItems = [], patternProperties, minItems = 0 } = part;
    const others = [part.items, part.additionalProperties, ...(patternProperties?.values() ?? [])]
      .filter((other) => other !== undefined)
      .filter((other) => !isUnconstrained(other) && notNull(other));
    return [
      ...[...properties].map(([key, field]): ListedMember => [field, key, required.has(key)]),
      ...prefixItems.map((item, index): ListedMember => [item, index, index < minItems]),
      ...others.map((other): ListedMember => [other, '*', false]),
    ];
  });
}

/** The places down to `maxDepth` levels, `room` at most on the last. It stops just past `maxRows`. */
function rowsWithin(
  root: SchemaNode,
  maxRows: number,
  maxDepth: number,
  room = Infinity,
): FieldRow[] {
  const rows: FieldRow[] = [];
  let roomLeft = room;
  /** The shapes on the way to the current place, with their paths. */
  const open = new Map<string, string>();

  function addRow(node: SchemaNode, path: string, when: string, isRequired: boolean): void {
    const isLast = path.split('/').length > maxDepth;
    if (rows.length > maxRows || (isLast && roomLeft-- <= 0)) return;
    const { type, rules, description } = describe(node);
    const row = { path, when, type, isRequired, rules: [...rules], description };
    rows.push(row);
    if (!isLast) addInside(node, row, when, new Set());
  }

  /** `barren` holds the shapes that have given this place no rows, since unions may share branches. */
  function addInside(node: SchemaNode, row: FieldRow, when: string, barren: Set<string>): void {
    const shape = shapeOf(node);
    if (shape === '' || barren.has(shape) || rows.length > maxRows) return;
    const [repeated, before] = [open.get(shape), rows.length];
    if (repeated === undefined) {
      open.set(shape, row.path);
      for (const [member, step, isRequired] of membersOf(node)) {
        addRow(member, childPointer(row.path, step), when, isRequired);
      }
      for (const [branch, label] of unionsOf(node).flatMap(labelled)) {
        addInside(branch, row, [when, label].filter(Boolean).join(', '), barren);
      }
      open.delete(shape);
    } else row.rules.push(`as ${repeated || 'the whole message'}`);
    if (rows.length === before) barren.add(shape);
  }

  addRow(root, '', '', true);
  return rows;
}

/** Every place of a message, the root first. A place that repeats an outer one refers back to it. */
export function fieldTable(root: SchemaNode, maxRows = MAX_ROWS): FieldRow[] {
  const all = rowsWithin(root, maxRows, Infinity);
  if (all.length <= maxRows) return all;
  // The outer levels tell the most, so as many of them are kept whole as there is room for.
  let [depth, whole] = [1, 1];
  for (; ; depth++) {
    const { length } = rowsWithin(root, maxRows, depth);
    if (length > maxRows) break;
    whole = length;
  }
  const rows = rowsWithin(root, maxRows, depth, maxRows - whole);
  rows[0]?.rules.push(`only ${count(rows.length, 'place')} are listed, the outermost`);
  return rows;
}
