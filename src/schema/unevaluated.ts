import { isObject } from '../support/json.ts';
import { namedFieldNodes } from './nodes.ts';
import type { SchemaNode } from './types.ts';
import { hasField } from './values.ts';

type Accepts = (node: SchemaNode, value: unknown) => boolean;

/** `root`, and the subschemas for the same value whose keywords count as evaluating its members. */
function evaluators(root: SchemaNode, value: object, accepts: Accepts): SchemaNode[] {
  const found = new Set([root]);
  for (const { allOf = [], anyOf = [], oneOf = [], condition, dependentSchemas = [] } of found) {
    const met = [...anyOf, ...oneOf].filter((branch) => accepts(branch, value));
    for (const node of [...allOf, ...met]) found.add(node);
    for (const [key, needed] of dependentSchemas) {
      if (isObject(value) && hasField(value, key)) found.add(needed);
    }
    if (!condition) continue;
    const { when } = condition;
    const taken = accepts(when, value) ? [when, condition.met] : [condition.unmet];
    for (const node of taken) if (node) found.add(node);
  }
  return [...found];
}

/** Whether the members of `value` that nothing else evaluates meet the node's schema for them. */
export function meetsUnevaluated(root: SchemaNode, value: unknown, accepts: Accepts): boolean {
  if (typeof value !== 'object' || value === null) return true;
  const keyword = Array.isArray(value) ? 'unevaluatedItems' : 'unevaluatedProperties';
  const rest = root[keyword];
  if (!rest) return true;
  const nodes = evaluators(root, value, accepts);
  if (nodes.some((node) => node !== root && node[keyword])) return true;
  if (Array.isArray(value)) {
    const isEvaluated = (item: unknown, index: number): boolean =>
      nodes.some(
        ({ items, prefixItems, contains, containsEvaluates }) =>
          items ??
          prefixItems?.[index] ??
          (contains && containsEvaluates && accepts(contains, item)),
      );
    return value.every((item, index) => isEvaluated(item, index) || accepts(rest, item));
  }
  const isEvaluated = (key: string): boolean =>
    nodes.some((node) => node.additionalProperties ?? namedFieldNodes(node, key).length > 0);
  return Object.entries(value).every(
    ([key, field]) => field === undefined || isEvaluated(key) || accepts(rest, field),
  );
}
