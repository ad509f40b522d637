import { isObject, type Json } from '../../../support/json.ts';
import { foldName } from '../../../support/resemblance.ts';
import { conjuncts } from '../../nodes.ts';
import type { SchemaNode } from '../../types.ts';
import { unionTag } from '../../union-tag.ts';
import { not, type Scalar, type Term } from '../logic/terms.ts';
import { namedBySender } from './keys.ts';
import { sampleUnlisted, typeTraits } from './outright.ts';
import { memberPlace, narrowed, type SenderPlace } from './sender-place.ts';
import { toField } from '../logic/member-steps.ts';
import type { RejectionSampler } from './sampler.ts';
import { candidateBranches, closestBranch, foldedFields } from '../../union-branch.ts';

/** The subschemas by which the diagnosis goes on to judge a value, and what that depends on. */
export interface AppliedBranches {
  nodes: readonly (SchemaNode | undefined)[];
  traits: Term[];
}

type Branches = readonly SchemaNode[];

/** What decides which of the branches an object that they all reject is taken to mean. */
function likenessTraits(sampler: RejectionSampler, place: SenderPlace, branches: Branches): Term[] {
  const { terms } = sampler;
  const parts = branches.flatMap(conjuncts);
  const read = parts.flatMap(({ properties = [], required = [] }) => [
    ...new Map(properties).keys(),
    ...required,
  ]);
  return [...new Set([...read, ...namedBySender(place)])].flatMap((key) => {
    const fields = branches.flatMap((branch) => foldedFields(branch).get(foldName(key)) ?? []);
    if (fields.length === 0 && !read.includes(key)) return [];
    return [terms.field(key), ...fields.map((field) => terms.field(key, sampler.meeting([field])))];
  });
}

function chooseBranches(
  sampler: RejectionSampler,
  place: SenderPlace,
  branches: Branches,
  value: Json,
): AppliedBranches {
  const { terms } = sampler;
  const traits = typeTraits(terms);
  const candidates = candidateBranches(branches, value);
  const tag = isObject(value) && unionTag(branches);
  if (tag) {
    const [sent, listed] = [value[tag.key] as Scalar, tag.values as Scalar[]];
    const isListed = tag.tagged.has(sent);
    traits.push(
      terms.field(tag.key),
      terms.field(tag.key, terms.among(isListed ? [sent] : listed)),
    );
    if (candidates.length === 0) {
      const unlisted = narrowed(terms, place, sampler.alike(traits, value));
      const tagPlace = memberPlace(unlisted, toField(terms, tag.key));
      sampleUnlisted(sampler, narrowed(terms, tagPlace, not(terms.among(listed))), listed, tag.key);
    }
  }
  if (candidates.length < 2) return { nodes: candidates, traits };

  traits.push(...candidates.map((branch) => sampler.meeting([branch])));
  const met = candidates.filter((branch) => sampler.holds(sampler.meeting([branch]), value));
  if (met.length > 0) return { nodes: met, traits };
  // Which branch a list means is decided by counting its items, which no term does.
  if (Array.isArray(value)) sampler.isComplete = false;
  if (isObject(value)) traits.push(...likenessTraits(sampler, place, candidates));
  return { nodes: closestBranch(candidates, value), traits };
}

/** The sides of the unions and conditions of `part` that apply to `value`. */
export function choose(
  sampler: RejectionSampler,
  place: SenderPlace,
  part: SchemaNode,
  value: Json,
): AppliedBranches {
  const { anyOf, oneOf, condition, dependentSchemas = [] } = part;
  const choices = [anyOf, oneOf].flatMap((branches) =>
    branches ? chooseBranches(sampler, place, branches, value) : [],
  );
  const either = (trait: Term, met?: SchemaNode, unmet?: SchemaNode): void => {
    choices.push({ nodes: [sampler.holds(trait, value) ? met : unmet], traits: [trait] });
  };
  if (condition) either(sampler.meeting([condition.when]), condition.met, condition.unmet);
  for (const [key, needed] of dependentSchemas) either(sampler.terms.field(key), needed);
  return {
    nodes: choices.flatMap(({ nodes }) => nodes),
    traits: choices.flatMap(({ traits }) => traits),
  };
}
