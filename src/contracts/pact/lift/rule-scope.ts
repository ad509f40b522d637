import { canonicalJson } from '../../../support/canonical.ts';
import { NotLiftable } from './not-liftable.ts';
import type { MatchingRule, RuleTree } from './rules.ts';

/** Stand for every index, or every key, that no rule names. */
export const OTHER_INDEX = Symbol('other index');
export const OTHER_KEY = Symbol('other key');

type PathStep = string | typeof OTHER_INDEX | typeof OTHER_KEY;

interface Weighed {
  tree: RuleTree;
  weight: number;
}

interface Ranked {
  rule: MatchingRule;
  rank: number;
  isInherited: boolean;
}

/** The rules that bear on one place in a message. */
export interface RuleScope {
  trees: readonly Weighed[];
  depth: number;
  /** The rule that applies here: its own, or one that cascades from above. */
  best?: Ranked;
}

const NOT_CASCADING = new Set(['values', 'eachValue', 'eachKey', 'arrayContains']);

function inherited(above: Ranked | undefined): Ranked | undefined {
  const matchers = above?.rule.matchers.filter(({ match }) => !NOT_CASCADING.has(match));
  if (!above || !matchers?.length) return undefined;
  return { ...above, rule: { ...above.rule, matchers }, isInherited: true };
}

/** Pact ranks a path by its length, times two for each step that is named and not starred. */
function scopeOf(trees: Weighed[], depth: number, above?: Ranked): RuleScope {
  const own = trees.flatMap(({ tree: { rule }, weight }) =>
    rule ? [{ rule, rank: weight * depth, isInherited: false }] : [],
  );
  const [best, next] = [...own, inherited(above) ?? []].flat().toSorted((a, b) => b.rank - a.rank);
  if (best && next?.rank === best.rank && canonicalJson(best.rule) !== canonicalJson(next.rule)) {
    throw new NotLiftable('two of its matching rules claim one place with equal weight');
  }
  return { trees, depth, best };
}

export const rootScope = (tree: RuleTree): RuleScope => scopeOf([{ tree, weight: 2 }], 1);

export function innerScope({ trees, depth, best }: RuleScope, step: PathStep): RuleScope {
  const isIndex = typeof step === 'string' ? /^\d+$/.test(step) : step === OTHER_INDEX;
  const inner = trees.flatMap(({ tree, weight }) => {
    const named = typeof step === 'string' ? tree.named.get(step) : undefined;
    const starred = [tree.anyKey ?? [], (isIndex && tree.anyIndex) || []].flat();
    const found = starred.map((each) => ({ tree: each, weight }));
    return named ? [...found, { tree: named, weight: weight * 2 }] : found;
  });
  return scopeOf(inner, depth + 1, best);
}

/** The keys and indices just below this place that rules name. */
export const namedSteps = ({ trees }: RuleScope): string[] =>
  trees.flatMap(({ tree }) => [...tree.named.keys()]);

export const hasInnerRules = ({ trees }: RuleScope): boolean =>
  trees.some(({ tree }) => tree.named.size > 0 || tree.anyKey || tree.anyIndex);
