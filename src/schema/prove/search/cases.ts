import type { Json } from '../../../support/json.ts';
import { is, type Kind, not, type Term } from '../logic/terms.ts';
import { arrayTheory } from './arrays.ts';
import { numberTheory } from './numbers.ts';
import { objectTheory } from './objects.ts';
import { stringTheory } from './strings.ts';
import { TELLING_VALUES } from './telling-values.ts';
import {
  EMPTY,
  type Facts,
  found,
  meetsFacts,
  only,
  type SearchResult,
  type Search,
  shortestList,
  type Theory,
  unknown,
} from './theory.ts';

const THEORIES = {
  string: stringTheory,
  number: numberTheory,
  object: objectTheory,
  array: arrayTheory,
};

const UNTESTED = unknown(
  'it depends on what Zod or Pydantic makes of a value, as by coercing or trimming it',
);

/** Fewer breaks get a message each, which the diagnosis explains more surely. */
const MIN_GATHERED = 6;

const MAX_OPEN_CHOICES = 6;

/** Terms that must not all be true. */
type Clause = Term & { op: 'and' };

interface Choice {
  clause: Clause;
  ways: Term[];
}

/**
 * Splits a goal about one kind of value into cases. A theory proposes a value for the facts so far,
 * and only a clause which that value breaks is split: the branches of a union that a tag has
 * already ruled out never are.
 */
class Cases {
  readonly #search: Search;
  readonly #goal: Term;
  readonly #kind: keyof typeof THEORIES;
  readonly #assumed = new Set<Term>();
  readonly #trail: Term[] = [];
  readonly #affirmed: Term[] = [];
  readonly #denied: Term[] = [];

  constructor(search: Search, goal: Term, kind: keyof typeof THEORIES) {
    this.#search = search;
    this.#goal = goal;
    this.#kind = kind;
  }

  /** The outcome where all of `terms` hold, besides the facts so far and the `clauses`. */
  explore(terms: readonly Term[], clauses: readonly Clause[]): SearchResult {
    const [trail, affirmed, denied] = [
      this.#trail.length,
      this.#affirmed.length,
      this.#denied.length,
    ];
    const added: Clause[] = [];
    const isConsistent = terms.every((term) => this.#assume(term, added));
    const outcome = isConsistent ? this.#decide([...clauses, ...added]) : EMPTY;
    for (const term of this.#trail.splice(trail)) this.#assumed.delete(term);
    this.#affirmed.length = affirmed;
    this.#denied.length = denied;
    return outcome;
  }

  #assume(term: Term, clauses: Clause[]): boolean {
    this.#search.terms.budget.spend(2);
    if (this.#assumed.has(term)) return true;
    if (this.#assumed.has(not(term))) return false;
    this.#assumed.add(term);
    this.#trail.push(term);
    if (term.op === 'and') return term.parts.every((part) => this.#assume(part, clauses));
    if (term.op !== 'not') this.#affirmed.push(term);
    else if (term.inner.op === 'and') clauses.push(term.inner);
    else this.#denied.push(term.inner);
    return true;
  }

  #decide(pending: readonly Clause[]): SearchResult {
    const search = this.#search;
    const facts = { affirmed: [...this.#affirmed], denied: [...this.#denied] };
    search.terms.budget.spend(
      30 + 3 * (facts.affirmed.length + facts.denied.length) + pending.length,
    );
    const list = shortestList(facts.affirmed);
    if (list) return firstMeeting(search, this.#goal, list);

    const theory: Theory = THEORIES[this.#kind](search, facts);
    const clauses =
      pending.length > 1 ? pending.filter((clause) => !theory.contradicts?.(clause)) : pending;
    const [first] = clauses;
    if (!first) return passingTests(search, this.#kind, facts, theory.solve());
    if (clauses.length === 1) return this.#split(this.#waysOut(first, theory), [], theory);

    const proposal = passingTests(search, this.#kind, facts, theory.solve());
    if (proposal.status === 'empty') return proposal;
    const isBroken = (clause: Clause): boolean =>
      proposal.status === 'found'
        ? search.holds(clause, proposal.value)
        : !clause.parts.some((term) => this.#assumed.has(not(term)));
    let tightest: Choice | undefined;
    const broken: Clause[] = [];
    for (const clause of clauses) {
      if (!isBroken(clause)) continue;
      broken.push(clause);
      const ways: Term[] = [];
      for (const way of this.#waysOut(clause, theory)) {
        if (ways.push(way) === tightest?.ways.length) break;
      }
      if (!tightest || ways.length < tightest.ways.length) tightest = { clause, ways };
      if (ways.length <= 1) break;
    }
    if (!tightest) return proposal;
    if (broken.length > MAX_OPEN_CHOICES && tightest.ways.length > 1)
      tightest = this.#decisive(broken, clauses.at(-1) as Clause, theory);
    return this.#split(
      tightest.ways,
      clauses.filter((clause) => clause !== tightest.clause),
      theory,
    );
  }

  /**
   * Choices that have nothing to do with each other multiply, as those among each field's aliases
   * do. So one comes first that the facts nearly settle, or else the last: what the receiver must reject.
   */
  #decisive(broken: readonly Clause[], last: Clause, theory: Theory): Choice {
    for (const clause of broken) {
      const ways = [...this.#waysOut(clause, theory)].filter((way) => this.#mayHold(way));
      if (ways.length <= 1) return { clause, ways };
    }
    return { clause: last, ways: [...this.#waysOut(last, theory)] };
  }

  /** False where a part of `term` is the opposite of a fact. */
  #mayHold(term: Term): boolean {
    this.#search.terms.budget.spend(1);
    if (this.#assumed.has(not(term))) return false;
    return term.op !== 'and' || term.parts.every((part) => this.#mayHold(part));
  }

  *#waysOut(clause: Clause, theory: Theory): Generator<Term> {
    for (const term of clause.parts) {
      this.#search.terms.budget.spend(2);
      if (!this.#assumed.has(term) && !theory.excludes?.(not(term))) yield not(term);
    }
  }

  #split(ways: Iterable<Term>, clauses: readonly Clause[], theory: Theory): SearchResult {
    if (!this.#search.gathers || !theory.independent) return this.#tryEach(ways, clauses);
    const all = [...ways];
    const together = theory.independent(all);
    const outcome = together.length >= MIN_GATHERED ? this.explore(together, clauses) : EMPTY;
    return outcome.status === 'found' ? outcome : this.#tryEach(all, clauses);
  }

  #tryEach(ways: Iterable<Term>, clauses: readonly Clause[]): SearchResult {
    let result = EMPTY;
    const learned: Term[] = [];
    for (const way of ways) {
      const outcome = this.explore([way, ...learned], clauses);
      if (outcome.status === 'found') return outcome;
      if (result.status === 'empty') result = outcome;
      // Later cases need not go over this one again.
      const isFact = (way.op === 'not' ? way.inner : way).op !== 'and';
      if (outcome.status === 'empty' && isFact && clauses.length > 0) learned.push(not(way));
    }
    return result;
  }
}

/** A theory cannot reason about a test that can only be run, so its value may fail one. */
function passingTests(
  search: Search,
  kind: Kind,
  facts: Facts,
  outcome: SearchResult,
): SearchResult {
  if (outcome.status === 'empty') return outcome;
  const tests = { affirmed: only(facts.affirmed, 'passes'), denied: only(facts.denied, 'passes') };
  if (tests.affirmed.length + tests.denied.length === 0) return outcome;
  if (tests.denied.some(({ includes }) => tests.affirmed.some(({ name }) => includes?.(name))))
    return EMPTY;
  if (outcome.status === 'found' && meetsFacts(search, tests, outcome.value)) return outcome;
  const value = TELLING_VALUES.find(
    (each) => search.holds(is(kind), each) && meetsFacts(search, facts, each),
  );
  return value === undefined ? UNTESTED : found(value);
}

function firstMeeting(search: Search, goal: Term, values: Iterable<Json>): SearchResult {
  for (const value of values) if (search.holds(goal, value)) return found(value);
  return EMPTY;
}

/** Solves a goal that speaks only of values of `kind`. */
export function splitCases(search: Search, kind: Kind, goal: Term): SearchResult {
  if (kind === 'null') return firstMeeting(search, goal, [null]);
  if (kind === 'boolean') return firstMeeting(search, goal, [true, false]);
  return new Cases(search, goal, kind).explore([goal], []);
}
