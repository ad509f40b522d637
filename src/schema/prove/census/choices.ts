import { isObject, type Json } from '../../../support/json.ts';
import { foldName } from '../../../support/resemblance.ts';
import { foldedFields, meantBranch } from '../../diagnosis/meant-branch.ts';
import { conjuncts, possibleTypes, typeOf } from '../../nodes.ts';
import type { SchemaNode } from '../../types.ts';
import { branchesFor, unionTag } from '../../union-tag.ts';
import { not, type Scalar, type Term } from '../logic/terms.ts';
import { namedBySender } from './keys.ts';
import { surveyUnlisted, typeTraits } from './outright.ts';
import { memberSite, narrowed, type Site } from './site.ts';
import { toField } from './steps.ts';
import type { Survey } from './survey.ts';

/** The subschemas by which the diagnosis goes on to judge a value, and what that depends on. */
export interface Choice {
  nodes: readonly (SchemaNode | undefined)[];
  traits: Term[];
}

type Branches = readonly SchemaNode[];

/** What decides which of the branches an object that they all reject is taken to mean. */
function likenessTraits(survey: Survey, site: Site, branches: Branches): Term[] {
  const { terms } = survey;
  const parts = branches.flatMap(conjuncts);
  const read = parts.flatMap(({ properties = [], required = [] }) => [
    ...new Map(properties).keys(),
    ...required,
  ]);
  return [...new Set([...read, ...namedBySender(site)])].flatMap((key) => {
    const fields = branches.flatMap((branch) => foldedFields(branch).get(foldName(key)) ?? []);
    if (fields.length === 0 && !read.includes(key)) return [];
    return [terms.field(key), ...fields.map((field) => terms.field(key, survey.meeting([field])))];
  });
}

function chooseBranches(survey: Survey, site: Site, branches: Branches, value: Json): Choice {
  const { terms } = survey;
  const traits = typeTraits(terms);
  let candidates = branches;
  const tag = isObject(value) && unionTag(branches);
  if (tag) {
    const [sent, listed] = [value[tag.key] as Scalar, tag.values as Scalar[]];
    const isListed = tag.tagged.has(sent);
    traits.push(
      terms.field(tag.key),
      terms.field(tag.key, terms.among(isListed ? [sent] : listed)),
    );
    candidates = branchesFor(branches, value);
    if (candidates.length === 0) {
      const unlisted = narrowed(terms, site, survey.alike(traits, value));
      const tagSite = memberSite(unlisted, toField(terms, tag.key));
      surveyUnlisted(survey, narrowed(terms, tagSite, not(terms.among(listed))), listed, tag.key);
    }
    if (candidates.length < 2) return { nodes: candidates, traits };
  }
  const typed = candidates.filter((branch) =>
    possibleTypes(branch).some((t) => t === typeOf(value)),
  );
  if (typed.length < 2) return { nodes: typed, traits };

  traits.push(...typed.map((branch) => survey.meeting([branch])));
  const met = typed.filter((branch) => survey.holds(survey.meeting([branch]), value));
  if (met.length > 0) return { nodes: met, traits };
  // Which branch a list means is decided by counting its items, which no term does.
  if (Array.isArray(value)) survey.isComplete = false;
  if (isObject(value)) traits.push(...likenessTraits(survey, site, typed));
  return { nodes: [meantBranch(typed, value)], traits };
}

/** The sides of the unions and conditions of `part` that apply to `value`. */
export function choose(survey: Survey, site: Site, part: SchemaNode, value: Json): Choice {
  const { anyOf, oneOf, condition, dependentSchemas = [] } = part;
  const choices = [anyOf, oneOf].flatMap((branches) =>
    branches ? chooseBranches(survey, site, branches, value) : [],
  );
  const either = (trait: Term, met?: SchemaNode, unmet?: SchemaNode): void => {
    choices.push({ nodes: [survey.holds(trait, value) ? met : unmet], traits: [trait] });
  };
  if (condition) either(survey.meeting([condition.when]), condition.met, condition.unmet);
  for (const [key, needed] of dependentSchemas) either(survey.terms.field(key), needed);
  return {
    nodes: choices.flatMap(({ nodes }) => nodes),
    traits: choices.flatMap(({ traits }) => traits),
  };
}
