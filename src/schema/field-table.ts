import { isObject } from '../finding/json.ts';
import { childPointer } from '../finding/pointer.ts';
import { typesToName } from './diagnosis/fault.ts';
import { JSON_TYPES } from './keywords.ts';
import { conjuncts, innerNodes, isUnconstrained, listedValues, possibleTypes } from './nodes.ts';
import type { SchemaNode } from './types.ts';
import { unionTag } from './union-tag.ts';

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

const BOUNDS = [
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
  for (const [keyword, words] of BOUNDS) {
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

function branchLabels(branches: readonly SchemaNode[]): string[] {
  if (branches.filter(notNull).length < 2) return [];
  const tag = unionTag(branches);
  return branches.map((branch, index) => {
    const values = tag?.valuesOf.get(branch)?.map((value) => JSON.stringify(value));
    return values?.length ? `${tag?.key} = ${values.join(' or ')}` : `form ${index + 1}`;
  });
}

/** The node's own rules, and those of the one branch that a nullable value has beside null. */
function ownParts(node: SchemaNode): SchemaNode[] {
  const sole = unionsOf(node).map((branches) => branches.filter(notNull));
  return [node, ...sole.filter(({ length }) => length === 1).flat()].flatMap(conjuncts);
}

/** Every place of a message, the root first. A place that repeats an outer one refers back to it. */
export function fieldTable(root: SchemaNode): FieldRow[] {
  const rows: FieldRow[] = [];
  const open = new Map<string, string>();

  function addRow(node: SchemaNode, path: string, when: string, isRequired: boolean): void {
    if (rows.length >= MAX_ROWS) return;
    const values = listedValues(node)?.map((value) => JSON.stringify(value));
    const [fallback, description] = [annotation(node, 'default'), annotation(node, 'description')];
    const rules = values ? [values.join(', ')] : [...new Set(ownParts(node).flatMap(rulesOf))];
    if (fallback !== undefined) rules.push(`default ${JSON.stringify(fallback)}`);
    const text = typeof description === 'string' ? description : '';
    rows.push({ path, when, type: typeName(node), isRequired, rules, description: text });
    addInside(node, path, when, rules);
  }

  function addInside(node: SchemaNode, path: string, when: string, rules: string[]): void {
    const parts = conjuncts(node);
    const shaping = parts.filter((part) => part.anyOf ?? part.oneOf ?? innerNodes(part).length > 0);
    if (shaping.length === 0) return;
    const shape = shaping.map(({ id }) => id).join();
    const repeated = open.get(shape);
    if (repeated !== undefined) {
      rules.push(`as ${repeated || 'the whole message'}`);
      return;
    }
    open.set(shape, path);
    const required = new Set(parts.flatMap((part) => part.required ?? []));
    for (const part of parts) {
      part.properties?.forEach((field, key) => {
        addRow(field, childPointer(path, key), when, required.has(key));
      });
      part.prefixItems?.forEach((item, index) => {
        addRow(item, childPointer(path, index), when, index < (part.minItems ?? 0));
      });
      const rest = [
        part.items,
        part.additionalProperties,
        ...(part.patternProperties?.values() ?? []),
      ];
      for (const other of rest) {
        if (other && !isUnconstrained(other) && notNull(other))
          addRow(other, `${path}/*`, when, false);
      }
    }
    for (const branches of unionsOf(node)) {
      const labels = branchLabels(branches);
      for (const [index, branch] of branches.entries()) {
        const label = [when, labels[index]].filter(Boolean).join(', ');
        addInside(branch, path, label, rules);
      }
    }
    open.delete(shape);
  }

  addRow(root, '', '', true);
  return rows;
}
