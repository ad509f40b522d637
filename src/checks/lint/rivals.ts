import { groupBy } from '../../support/lists.ts';
import { canonicalJson } from '../../support/canonical.ts';
import { JSON_TYPES } from '../../schema/keywords.ts';
import { conjuncts, listedValues, possibleTypes } from '../../schema/nodes.ts';
import type { JsonType, SchemaNode } from '../../schema/types.ts';
import { unionTag } from '../../schema/union-tag.ts';

type Branches = readonly SchemaNode[];

function groupsOfType(branches: Branches, type: JsonType): Branches[] {
  const typed = branches.filter((branch) => possibleTypes(branch).includes(type));
  if (typed.length < 2) return [];
  if (typed.every(listedValues)) {
    const uses = typed.flatMap((branch) =>
      (listedValues(branch) ?? []).map((value) => ({ branch, text: canonicalJson(value) })),
    );
    const byValue = groupBy(uses, ({ text }) => text);
    return Array.from(byValue.values(), (group) => group.map(({ branch }) => branch));
  }
  const tag = type === 'object' ? unionTag(branches) : undefined;
  if (!tag || tag.untagged.length > 0) return [typed];
  const requiresTag = (branch: SchemaNode): boolean =>
    conjuncts(branch).some(({ required }) => required?.includes(tag.key));
  return typed.every(requiresTag) ? [...tag.tagged.values()] : [typed];
}

/**
 * The groups of a union's branches that neither their types, their listed values nor a required tag
 * keep apart. Without any, no value meets two branches.
 */
export function rivalGroups(branches: Branches): Branches[] {
  const groups = JSON_TYPES.flatMap((type) => groupsOfType(branches, type))
    .map((group) => [...new Set(group)])
    .filter(({ length }) => length > 1);
  return [...new Map(groups.map((group) => [group.map(({ id }) => id).join(), group])).values()];
}
