import { conjuncts, createNode, listedValues, memoized, possibleTypes } from '../../nodes.ts';
import type { SchemaNode } from '../../types.ts';
import { type UnionTag, unionTag } from '../../union-tag.ts';
import { not, type Scalar, type Term } from '../logic/terms.ts';
import type { Translator } from './types.ts';

type Branches = readonly SchemaNode[];

/** Some branches of a union, as a union of their own, with the values that their tag `key` may have. */
interface Half {
  node: SchemaNode;
  key: string;
  values: Scalar[];
}

/** Up to this many branches are ruled out one by one. */
const MAX_FLAT_BRANCHES = 100;

function halves(branches: Branches): [Branches, Branches] {
  const middle = branches.length >> 1;
  return [branches.slice(0, middle), branches.slice(middle)];
}

/** The tag, where every branch is an object that requires it, each with values of its own. */
function separatingTag(branches: Branches): UnionTag | undefined {
  const tag = unionTag(branches);
  if (!tag || tag.untagged.length > 0) return undefined;
  const isTaggedObject = (branch: SchemaNode): boolean =>
    possibleTypes(branch).join() === 'object' &&
    conjuncts(branch).some(({ required }) => required?.includes(tag.key));
  const isUnshared = [...tag.tagged.values()].every(({ length }) => length === 1);
  return isUnshared && branches.every(isTaggedObject) ? tag : undefined;
}

/** Whether each branch lists plain values of its own, as in an enum whose members have titles. */
function listDifferentValues(branches: Branches): boolean {
  const lists = branches.map(listedValues);
  if (!lists.every((list) => list !== undefined)) return false;
  const values = lists.flat();
  const isPlain = values.every((value) => typeof value !== 'object' || value === null);
  return isPlain && new Set(values).size === values.length;
}

export function someOf(translator: Translator, nodes: Branches): Term {
  return translator.terms.or(nodes.map((node) => translator.termOf(node)));
}

/** A long tagged union as two shorter ones, so that one look at the tag rules out half of the branches. */
export const halvesByTag = memoized((branches: Branches): Half[] | undefined => {
  const tag = branches.length > MAX_FLAT_BRANCHES && separatingTag(branches);
  if (!tag) return undefined;
  return halves(branches).map((half) => ({
    key: tag.key,
    values: half.flatMap((branch) => tag.valuesOf.get(branch) as Scalar[]),
    node: { ...createNode('', true), anyOf: half },
  }));
});

/** By halves, because ruling out each pair of branches would take quadratic room. */
function exactlyOne(translator: Translator, branches: Branches): Term {
  if (branches.length === 1) return someOf(translator, branches);
  const { terms, opposite } = translator;
  const [first, second] = halves(branches);
  return terms.or([
    terms.and([exactlyOne(translator, first), not(someOf(opposite, second))]),
    terms.and([exactlyOne(translator, second), not(someOf(opposite, first))]),
  ]);
}

/** The branches of a union or else its halves, each with the term that is true of its values. */
export function sidesOf(translator: Translator, branches: Branches): [SchemaNode, Term][] {
  const { terms } = translator;
  const sides = halvesByTag(branches)?.map(({ node, key, values }): [SchemaNode, Term] => [
    node,
    terms.and([terms.field(key, terms.among(values)), translator.termOf(node)]),
  ]);
  return sides ?? branches.map((branch) => [branch, translator.termOf(branch)]);
}

export function anyOf(translator: Translator, branches: Branches): Term {
  return translator.terms.or(sidesOf(translator, branches).map(([, term]) => term));
}

export function oneOf(translator: Translator, branches: Branches): Term {
  const cannotOverlap = separatingTag(branches) ?? listDifferentValues(branches);
  return (cannotOverlap ? anyOf : exactlyOne)(translator, branches);
}
