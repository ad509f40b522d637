import { append } from '../../../support/lists.ts';
import type { SchemaNode } from '../../types.ts';
import { ANYTHING, not, NOTHING, type Term } from '../logic/terms.ts';
import type { Translator } from './types.ts';

/** A subschema whose keywords count as evaluating a value's members whenever `guard` holds. */
interface Evaluator {
  node: SchemaNode;
  guard: Term;
}

function evaluators(translator: Translator, root: SchemaNode): Evaluator[] {
  const { terms, opposite } = translator;
  const found: Evaluator[] = [{ node: root, guard: ANYTHING }];
  for (const { node, guard } of found) {
    terms.budget.spend(10);
    const add = (inner: SchemaNode | undefined, condition: Term): void => {
      if (inner) found.push({ node: inner, guard: terms.and([guard, condition]) });
    };
    const { allOf = [], anyOf = [], oneOf = [], condition, dependentSchemas = [] } = node;
    for (const member of allOf) add(member, ANYTHING);
    for (const branch of [...anyOf, ...oneOf]) add(branch, translator.termOf(branch));
    for (const [key, needed] of dependentSchemas) add(needed, terms.field(key));
    if (!condition) continue;
    add(condition.when, translator.termOf(condition.when));
    add(condition.met, translator.termOf(condition.when));
    add(condition.unmet, not(opposite.termOf(condition.when)));
  }
  return found;
}

/** True where `demand` is met for some set of evaluators whose guards all hold. */
function forSomeOf(
  translator: Translator,
  undecided: readonly Evaluator[],
  demand: (nodes: readonly SchemaNode[]) => Term,
  chosen: readonly SchemaNode[] = [],
): Term {
  const { terms } = translator;
  const [next, ...rest] = undecided;
  if (!next) return demand(chosen);
  const withIt = terms.and([
    next.guard,
    forSomeOf(translator, rest, demand, [...chosen, next.node]),
  ]);
  return next.guard === ANYTHING
    ? withIt
    : terms.or([withIt, forSomeOf(translator, rest, demand, chosen)]);
}

export function unevaluatedFields(
  translator: Translator,
  root: SchemaNode,
  rest: SchemaNode,
): Term {
  const { terms } = translator;
  const breaking = not(translator.termOf(rest));
  const all = evaluators(translator, root);
  const coversAll = (node: SchemaNode): boolean =>
    !!(node.additionalProperties ?? (node !== root && node.unevaluatedProperties));

  // Named fields are settled one by one, so that only patterns multiply the cases.
  const guardsByKey = new Map<string, Term[]>();
  for (const { node, guard } of all) {
    for (const key of node.properties?.keys() ?? []) append(guardsByKey, key, guard);
  }
  const named = terms.among([...guardsByKey.keys()]);
  const patterned = all.filter(({ node }) => node.patternProperties);
  const met = forSomeOf(translator, patterned, (nodes) => {
    const patterns = nodes.flatMap((node) => [...(node.patternProperties?.keys() ?? [])]);
    const unmatched = not(terms.or(patterns.map((text) => terms.string('pattern', text))));
    const perKey = [...guardsByKey].map(([key, guards]) => {
      const stray =
        unmatched === ANYTHING
          ? terms.field(key, breaking)
          : terms.fields(terms.and([terms.among([key]), unmatched]), breaking);
      return terms.implies(stray, terms.or(guards));
    });
    return terms.and([not(terms.fields(terms.and([not(named), unmatched]), breaking)), ...perKey]);
  });
  return terms.or([met, ...all.filter(({ node }) => coversAll(node)).map(({ guard }) => guard)]);
}

export function unevaluatedItems(translator: Translator, root: SchemaNode, rest: SchemaNode): Term {
  const { terms } = translator;
  const all = evaluators(translator, root);
  const coversAll = (node: SchemaNode): boolean =>
    !!(node.items ?? (node !== root && node.unevaluatedItems));
  const partial = all.filter(({ node }) => node.prefixItems ?? node.containsEvaluates);
  const met = forSomeOf(translator, partial, (nodes) => {
    const from = Math.max(0, ...nodes.map(({ prefixItems = [] }) => prefixItems.length));
    const contained = nodes.map(({ contains, containsEvaluates }) =>
      contains && containsEvaluates ? translator.termOf(contains) : NOTHING,
    );
    return not(terms.items(from, not(terms.or([translator.termOf(rest), ...contained]))));
  });
  return terms.or([met, ...all.filter(({ node }) => coversAll(node)).map(({ guard }) => guard)]);
}
