import { ANYTHING, type Kind, kindOf, not, NOTHING, type Term, type Terms } from './terms.ts';

const SAID_OF: Record<Kind, readonly Term['op'][]> = {
  string: ['size', 'pattern', 'format'],
  number: ['atLeast', 'atMost', 'multipleOf'],
  boolean: [],
  object: ['size', 'field', 'fields'],
  array: ['size', 'item', 'items', 'unique'],
  null: [],
};

/** Gives a function that reduces a term to what it says about values of one kind. */
export function projector(terms: Terms, kind: Kind): (term: Term) => Term {
  const projected = new Map<Term, Term>();

  function conjunction(parts: readonly Term[]): Term {
    const kept: Term[] = [];
    for (const part of parts) {
      const said = project(part);
      if (said === NOTHING) return NOTHING;
      kept.push(said);
    }
    return terms.and(kept);
  }

  function project(term: Term): Term {
    if (term.op === 'not') return not(project(term.inner));
    if (term.op === 'lazy') return project(term.force());
    if (term.op === 'passes') return term;
    if (term.op === 'is') return term.kind === kind ? ANYTHING : NOTHING;
    if (term.op !== 'and' && term.op !== 'in')
      return SAID_OF[kind].includes(term.op) ? term : NOTHING;
    let said = projected.get(term);
    if (said) return said;
    if (term.op === 'and') said = conjunction(term.parts);
    else said = terms.among([...term.values].filter((value) => kindOf(value) === kind));
    projected.set(term, said);
    return said;
  }

  return project;
}
