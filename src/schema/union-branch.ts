/*
 * Which branch of a union a value takes. The diagnosis, the prover, drift, evidence, variants, the
 * stock view of a pact and the decoding of a vendor's answer all go by this rule:
 *
 * 1. An object that has the union's tag takes no branch that lists only other values for the tag.
 * 2. A value takes no branch that cannot have its type.
 * 3. Of those that are left, it takes the ones that accept it. Where one is needed, it is the first.
 * 4. If none accepts it, it takes the one that it is most like, and the first of equals.
 */
import { isObject } from '../support/json.ts';
import { foldName } from '../support/resemblance.ts';
import type { MergedSchema } from './diagnosis/merged-schema.ts';
import { conjuncts, listedValues, memoized, possibleTypes, typeOf } from './nodes.ts';
import type { JsonType, SchemaNode } from './types.ts';
import { branchesFor } from './union-tag.ts';
import { accepts } from './validate.ts';
import { hasField } from './values.ts';

type Branches = readonly SchemaNode[];

/** Steps 1 and 2. A tag that is masked is not read. */
export function candidateBranches(union: Branches, value: unknown, readsTag = true): Branches {
  const type = typeOf(value) as JsonType;
  const tagged = readsTag && isObject(value) ? branchesFor(union, value) : union;
  return tagged.filter((branch) => possibleTypes(branch).includes(type));
}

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

/** Step 4, for candidates that all reject `value`. */
export function closestBranch(candidates: Branches, value: unknown): Branches {
  const scores = candidates.map((branch) => likeness(branch, value));
  return [candidates[scores.indexOf(Math.max(...scores))] as SchemaNode];
}

/** The whole rule. It gives no branch for an unlisted tag or a wrong type. */
export function branchesTaken(union: Branches, value: unknown): Branches {
  const candidates = candidateBranches(union, value);
  if (candidates.length < 2) return candidates;
  const met = candidates.filter((branch) => accepts(branch, value));
  return met.length > 0 ? met : closestBranch(candidates, value);
}

/** Adds the side of a part's `if` that applies to `value`, and the schemas that its fields bring. */
export function withConditions(open: MergedSchema, part: SchemaNode, value: unknown): MergedSchema {
  const { condition, dependentSchemas = [] } = part;
  let chosen = open;
  if (condition) chosen = open.and(condition[accepts(condition.when, value) ? 'met' : 'unmet']);
  for (const [key, needed] of dependentSchemas) {
    if (isObject(value) && hasField(value, key)) chosen = chosen.and(needed);
  }
  return chosen;
}

/** Adds the side of each union and condition that applies to `value`. */
export function withChoices(
  open: MergedSchema,
  value: unknown,
  take = branchesTaken,
): MergedSchema {
  let chosen = open;
  // Adding a node appends its parts, whose own choices are then made in turn.
  for (let index = 0, part; open.hasChoices && (part = chosen.parts[index]); index++) {
    if (part.anyOf) for (const branch of take(part.anyOf, value)) chosen = chosen.and(branch);
    if (part.oneOf) for (const branch of take(part.oneOf, value)) chosen = chosen.and(branch);
    chosen = withConditions(chosen, part, value);
  }
  return chosen;
}
