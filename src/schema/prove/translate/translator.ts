import { obtain } from '../../../support/lists.ts';
import type { SchemaNode } from '../../types.ts';
import {
  is,
  type Kind,
  kindOf,
  KINDS,
  lazy,
  not,
  NOTHING,
  type Term,
  type Terms,
} from '../logic/terms.ts';
import { CONSTRAINTS } from './constraints.ts';
import type { Translator } from './types.ts';
import { unevaluatedFields, unevaluatedItems } from './unevaluated.ts';
import { anyOf, oneOf, someOf } from './unions.ts';

/** A chain of linked definitions would overflow the stack, so deeper nodes wait until they are needed. */
const MAX_DEPTH_AT_ONCE = 600;

export function allowedKinds({ types }: Pick<SchemaNode, 'types'>): readonly Kind[] {
  return types?.map((type) => (type === 'integer' ? 'number' : type)) ?? KINDS;
}

/** The node's keywords about types, values, and each kind of value. */
function ownTerm(translator: Translator, node: SchemaNode): Term {
  const { terms } = translator;
  const kinds = allowedKinds(node);
  const demands = kinds.map((kind) => terms.and(CONSTRAINTS[kind](translator, node)));
  const byKind = (combine: (kind: Term, demand: Term) => Term): Term[] =>
    kinds.map((kind, index) => combine(is(kind), demands[index] as Term));
  const listed = node.values && terms.exactly(node.values.filter((v) => kinds.includes(kindOf(v))));
  if (node.types && !listed) return terms.or(byKind((...both) => terms.and(both)));
  const implied = byKind((kind, demand) => terms.implies(kind, demand));
  return terms.and(listed ? [listed, ...implied] : implied);
}

function translate(translator: Translator, node: SchemaNode): Term {
  const { terms, opposite } = translator;
  const { condition } = node;
  const parts = [ownTerm(translator, node)];
  for (const member of node.allOf ?? []) parts.push(translator.termOf(member));
  if (node.anyOf) parts.push(anyOf(translator, node.anyOf));
  if (node.oneOf) parts.push(oneOf(translator, node.oneOf));
  if (node.not) parts.push(not(opposite.termOf(node.not)));
  if (condition?.met) {
    parts.push(terms.implies(opposite.termOf(condition.when), translator.termOf(condition.met)));
  }
  if (condition?.unmet) parts.push(someOf(translator, [condition.when, condition.unmet]));
  if (node.unevaluatedProperties)
    parts.push(unevaluatedFields(translator, node, node.unevaluatedProperties));
  if (node.unevaluatedItems) parts.push(unevaluatedItems(translator, node, node.unevaluatedItems));
  return terms.and(parts);
}

/** `adjust` may replace the term of any node. */
export function createTranslator(
  terms: Terms,
  adjust?: (node: SchemaNode, term: Term) => Term,
): Translator {
  const translated = new Map<SchemaNode, Term>();
  const deferred = new Map<SchemaNode, Term>();
  let depth = 0;
  function termOf(node: SchemaNode): Term {
    const known = translated.get(node);
    if (known) return known;
    if (depth >= MAX_DEPTH_AT_ONCE) return obtain(deferred, node, () => lazy(() => termOf(node)));
    // A way back to this node finds a stand-in, which is only looked into once the node is done.
    translated.set(
      node,
      lazy(() => termOf(node)),
    );
    try {
      depth++;
      const exact = translate(translator, node);
      const term = adjust ? adjust(node, exact) : exact;
      translated.set(node, term);
      return term;
    } catch (error) {
      translated.delete(node);
      throw error;
    } finally {
      depth--;
    }
  }
  const translator = { terms, termOf } as Translator;
  translator.opposite = translator;
  return translator;
}

/** Translators for all that a schema may accept, and surely accepts, if `doubted` nodes say too little. */
export function boundingTranslators(
  terms: Terms,
  doubted: ReadonlySet<SchemaNode>,
): [atMost: Translator, atLeast: Translator] {
  const atMost = createTranslator(terms);
  if (doubted.size === 0) return [atMost, atMost];
  const atLeast = createTranslator(terms, (node, term) => (doubted.has(node) ? NOTHING : term));
  [atMost.opposite, atLeast.opposite] = [atLeast, atMost];
  return [atMost, atLeast];
}
