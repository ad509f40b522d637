import { isObject } from '../../support/json.ts';
import { foldName } from '../../support/resemblance.ts';
import { conjuncts, listedValues, memoized, possibleTypes, typeOf } from '../nodes.ts';
import type { SchemaNode } from '../types.ts';
import { accepts } from '../validate.ts';

/** The fields of a branch under their folded names, with those of any union inside it. */
export const foldedFields = memoized((branch: SchemaNode): ReadonlyMap<string, SchemaNode> => {
  const fields = conjuncts(branch).flatMap(({ properties = [], anyOf = [], oneOf = [] }) => [
    ...[...anyOf, ...oneOf].flatMap((inner) => [...foldedFields(inner)]),
    ...[...properties].map(([key, field]) => [foldName(key), field] as const),
  ]);
  return new Map(fields);
});

/** Looks only one level down, so that nested unions cost no more than flat ones. */
function likeness(branch: SchemaNode, value: unknown): number {
  const parts = conjuncts(branch);
  if (Array.isArray(value)) {
    const fits = (item: unknown, index: number): boolean =>
      parts.every(({ prefixItems, items }) => {
        const wanted = prefixItems?.[index] ?? items;
        return !wanted || possibleTypes(wanted).some((type) => type === typeOf(item));
      });
    return value.filter(fits).length;
  }
  // A free-form branch says more about a stray value than a list of constants does.
  if (!isObject(value)) return listedValues(branch) ? 0 : 1;

  let score = 0;
  for (const [key, member] of Object.entries(value)) {
    const field = foldedFields(branch).get(foldName(key));
    if (field) score += accepts(field, member) ? 3 : 2;
    if (parts.some(({ properties }) => properties?.has(key))) score += 1;
  }
  for (const { required = [] } of parts) {
    score -= required.filter((key) => !Object.hasOwn(value, key)).length;
  }
  return score;
}

/** Of branches that all reject `value`, the one that its sender most likely meant. */
export function meantBranch(
  branches: readonly SchemaNode[],
  value: unknown,
): SchemaNode | undefined {
  if (branches.length < 2) return branches[0];
  const scores = branches.map((branch) => likeness(branch, value));
  return branches[scores.indexOf(Math.max(...scores))];
}
