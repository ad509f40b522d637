import type { Json } from '../../../support/json.ts';
import { holds } from '../logic/holds.ts';
import { projector } from '../logic/project.ts';
import { ANYTHING, type Kind, KINDS, not, NOTHING, type Term, type Terms } from '../logic/terms.ts';
import { splitCases } from './cases.ts';
import { EMPTY, firstFound, found, type SearchResult, type Search } from './theory.ts';

/** The hints of the terms that `term` affirms. Unions may share terms, so each is `seen` only once. */
function hintsOf(term: Term, seen = new Set<Term>()): readonly Json[] {
  if (seen.has(term)) return [];
  seen.add(term);
  const within = (parts: readonly Term[]): Json[] => parts.flatMap((part) => hintsOf(part, seen));
  if (term.op === 'lazy') return [...term.hints, ...within([term.force()])];
  if (term.op === 'and') return within(term.parts);
  return term.op === 'not' && term.inner.op === 'and' ? within(term.inner.parts.map(not)) : [];
}

interface SolverOptions {
  /** Whether the hints in terms are tried first. */
  hints?: boolean;
  /** Down to how many levels values get their optional members too. */
  filledDepth?: number;
}

/** Finds a value of which a term is true, or proves that there is none. */
export class Solver implements Search {
  readonly terms: Terms;
  gathers = false;
  readonly #options: SolverOptions;
  readonly #project: Record<Kind, (term: Term) => Term>;
  readonly #outcomes = new Map<Term, SearchResult>();
  /** The goals under way, and whether each has been assumed to be empty. */
  readonly #open = new Map<Term, boolean>();
  /** Goals without a value so far, which may owe that to an assumption. */
  readonly #provisional: Term[] = [];

  constructor(terms: Terms, options: SolverOptions = {}) {
    this.terms = terms;
    this.#options = options;
    const projectors = KINDS.map((kind) => [kind, projector(terms, kind)]);
    this.#project = Object.fromEntries(projectors) as Record<Kind, (term: Term) => Term>;
  }

  get fills(): boolean {
    return this.#open.size <= (this.#options.filledDepth ?? -1);
  }

  holds(term: Term, value: Json): boolean {
    return holds(term, value, this.terms.budget);
  }

  solve(goal: Term): SearchResult {
    if (goal === NOTHING) return EMPTY;
    const known = this.#outcomes.get(goal);
    if (known) return known;
    // The shallowest value of a goal holds no other value of it, so a goal met again has none.
    if (this.#open.has(goal)) {
      this.#open.set(goal, true);
      return EMPTY;
    }
    const earlier = this.#provisional.length;
    this.#open.set(goal, false);
    let outcome: SearchResult | undefined;
    try {
      outcome = this.#search(goal);
    } finally {
      if (this.#open.get(goal) && outcome !== EMPTY) {
        for (const stale of this.#provisional.splice(earlier)) this.#outcomes.delete(stale);
      }
      this.#open.delete(goal);
    }
    this.#outcomes.set(goal, outcome);
    if (outcome.status !== 'found') this.#provisional.push(goal);
    return outcome;
  }

  #search(goal: Term): SearchResult {
    for (const hint of this.#options.hints ? hintsOf(goal) : []) {
      if (this.holds(goal, hint)) return found(hint);
    }
    return firstFound(this.#byKind(goal));
  }

  /** A kind that the schema describes makes a more telling value than one that it lets through. */
  *#byKind(goal: Term): Generator<SearchResult> {
    let free: Kind | undefined;
    for (const kind of KINDS) {
      const said = this.#project[kind](goal);
      if (said === ANYTHING) free ??= kind;
      else if (said !== NOTHING && (kind !== 'null' || !free)) yield splitCases(this, kind, said);
    }
    if (free) yield splitCases(this, free, ANYTHING);
  }
}
