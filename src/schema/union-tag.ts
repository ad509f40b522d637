import { append } from '../support/lists.ts';
import { conjuncts, listedValues, memoized, possibleTypes } from './nodes.ts';
import type { SchemaNode } from './types.ts';
import { hasField } from './values.ts';

/** The field that tells the object branches of a union apart. */
export interface UnionTag {
  key: string;
  /** For each value of the field, the branches that list it. */
  tagged: ReadonlyMap<unknown, readonly SchemaNode[]>;
  /** For each branch that lists values of the field, those values. */
  valuesOf: ReadonlyMap<SchemaNode, readonly unknown[]>;
  /** The keys of `tagged`. */
  values: readonly unknown[];
  /** The object branches that do not restrict the field to a list. */
  untagged: readonly SchemaNode[];
}

/** True of `v`, `api_version`, `schemaVersion` and `specversion`, but not of `conversion`. */
export function isVersionKey(key: string): boolean {
  return /^[vV]$|Version$|(?<![A-Z])VERSION$|(?<![cC]on|[dD]i|[iI]n|[rR]e)version$/.test(key);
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

/** How many sets of branches the values tell apart. */
function groupsOf(tagged: UnionTag['tagged']): number {
  return new Set([...tagged.values()].map((group) => group.map(({ id }) => id).join())).size;
}

/** The best tag of these branches, if they have one. */
export const unionTag = memoized((branches: readonly SchemaNode[]): UnionTag | undefined => {
  const objects = branches.filter((branch) => possibleTypes(branch).includes('object'));
  if (objects.length < 2) return undefined;
  const listings = new Map<string, [SchemaNode, readonly unknown[]][]>();
  for (const branch of objects) {
    listedFields(branch).forEach((values, key) => append(listings, key, [branch, values]));
  }
  let best: UnionTag | undefined;
  let bestScore = 1;
  for (const [key, listing] of listings) {
    const tagged = new Map<unknown, SchemaNode[]>();
    for (const [branch, values] of listing) {
      for (const value of new Set(values)) append(tagged, value, branch);
    }
    const score = groupsOf(tagged) + (isVersionKey(key) ? 0.5 : 0);
    if (score <= bestScore) continue;
    const valuesOf = new Map(listing);
    const untagged = objects.filter((branch) => !valuesOf.has(branch));
    best = { key, tagged, valuesOf, values: [...tagged.keys()], untagged };
    bestScore = score;
  }
  return best;
});

/** The branches that an object could meet, going by its tag alone. */
export function branchesFor(
  branches: readonly SchemaNode[],
  value: Record<string, unknown>,
): readonly SchemaNode[] {
  const tag = unionTag(branches);
  if (!tag || !hasField(value, tag.key)) return branches;
  const tagged = tag.tagged.get(value[tag.key]) ?? [];
  return tag.untagged.length === 0 ? tagged : [...tagged, ...tag.untagged];
}
