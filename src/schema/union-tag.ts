import { conjuncts, listedValues, memoized, possibleTypes } from './nodes.ts';
import type { SchemaNode } from './types.ts';

/** The field that tells the object branches of a union apart. */
export interface UnionTag {
  key: string;
  /** For each value of the field, the branches that list it. */
  tagged: ReadonlyMap<unknown, readonly SchemaNode[]>;
  /** The keys of `tagged`. */
  values: readonly unknown[];
  /** The object branches that do not restrict the field to a list. */
  untagged: readonly SchemaNode[];
}

export function isVersionKey(key: string): boolean {
  return /version$|^v$/i.test(key);
}

/** The plain values that a branch allows for each of its fields, where it lists them. */
function listedFields(branch: SchemaNode): Map<string, readonly unknown[]> {
  const fields = new Map<string, readonly unknown[]>();
  for (const { properties = [], not } of conjuncts(branch)) {
    for (const [key, field] of properties) {
      const values = listedValues(field);
      if (values?.every((value) => typeof value !== 'object' || !value)) fields.set(key, values);
    }
    const [forbidden, ...others] = not?.required ?? [];
    const isBare = not && Object.keys(not.source).length === 1 && others.length === 0;
    if (isBare && forbidden !== undefined) fields.set(forbidden, []);
  }
  return fields;
}

/** The best tag of these branches, if they have one. */
export const unionTag = memoized((branches: readonly SchemaNode[]): UnionTag | undefined => {
  const objects = branches.filter((branch) => possibleTypes(branch).includes('object'));
  const fieldsOf = new Map(objects.map((branch) => [branch, listedFields(branch)]));
  const byKey = new Map<string, Map<unknown, SchemaNode[]>>();
  for (const [branch, fields] of fieldsOf) {
    for (const [key, values] of fields) {
      const tagged = byKey.get(key) ?? new Map<unknown, SchemaNode[]>();
      for (const value of values) tagged.set(value, [...(tagged.get(value) ?? []), branch]);
      byKey.set(key, tagged);
    }
  }
  let best: UnionTag | undefined;
  let bestScore = 1;
  for (const [key, tagged] of byKey) {
    const groups = new Set([...tagged.values()].map((group) => group.map(({ id }) => id).join()));
    const score = groups.size + (isVersionKey(key) ? 0.5 : 0);
    if (score <= bestScore || objects.length < 2) continue;
    const untagged = objects.filter((branch) => !fieldsOf.get(branch)?.has(key));
    [best, bestScore] = [{ key, tagged, values: [...tagged.keys()], untagged }, score];
  }
  return best;
});

/** The branches that an object could meet, going by its tag alone. */
export function branchesFor(
  branches: readonly SchemaNode[],
  value: Record<string, unknown>,
): readonly SchemaNode[] {
  const tag = unionTag(branches);
  if (!tag || !Object.hasOwn(value, tag.key) || value[tag.key] === undefined) return branches;
  const tagged = tag.tagged.get(value[tag.key]) ?? [];
  return tag.untagged.length === 0 ? tagged : [...tagged, ...tag.untagged];
}
