import type { Json } from '../../../support/json.ts';
import { memoized } from '../../nodes.ts';
import { ANYTHING, is, not, NOTHING, type Term } from '../logic/terms.ts';
import {
  EMPTY,
  type Facts,
  firstFound,
  found,
  only,
  type SearchResult,
  type Search,
  shortestList,
  sizeRange,
  type Theory,
  under,
  unknown,
} from './theory.ts';

const MAX_FIELDS = 2000;
const FRESH_KEY = 'extra';

type FieldsTerm = Term & { op: 'fields' };
/** The fields that an object is to have, with what each must meet. */
type FieldPlan = ReadonlyMap<string, Term>;

const MAX_TELLING_PARTS = 3;

/** What tells a branch of a union from the others: its tags, or else the fields that it requires. */
const tellingParts = memoized((branch: Term & { op: 'and' }): Term[] => {
  const parts = branch.parts.flatMap((part) => (part.op === 'and' ? tellingParts(part) : part));
  const isTag = (part: Term): boolean =>
    part.op === 'not' && part.inner.op === 'field' && not(part.inner.value).op === 'in';
  return [...parts.filter(isTag), ...only(parts, 'field')].slice(0, MAX_TELLING_PARTS);
});

class ObjectTheory implements Theory {
  readonly #search: Search;
  readonly #size: { least: number; most: number };
  /** What each key that the facts name must meet, if it is there. */
  readonly #named = new Map<string, Term[]>();
  readonly #required = new Set<string>();
  readonly #bans: FieldsTerm[];
  readonly #demands: FieldsTerm[];

  constructor(search: Search, facts: Facts) {
    this.#search = search;
    this.#size = sizeRange(facts);
    this.#bans = only(facts.denied, 'fields');
    this.#demands = only(facts.affirmed, 'fields');
    for (const { key, value } of only(facts.denied, 'field')) this.#name(key, not(value));
    for (const { key, value } of only(facts.affirmed, 'field')) {
      this.#name(key, value);
      this.#required.add(key);
    }
  }

  #name(key: string, term: Term): void {
    const terms = this.#named.get(key);
    if (!terms) this.#named.set(key, [term]);
    else if (term !== ANYTHING) terms.push(term);
  }

  #termAt(key: string, further: Term = ANYTHING): Term {
    const parts = this.#named.get(key)?.slice() ?? [];
    for (const { keys, value } of this.#bans)
      if (this.#search.holds(keys, key)) parts.push(not(value));
    if (further !== ANYTHING) parts.push(further);
    return this.#search.terms.and(parts);
  }

  /** The field that `term` needs to be there, and what it must meet. */
  #neededField(term: Term): { key: string; value: Term } | undefined {
    if (term.op === 'field') return term;
    if (term.op !== 'not' || term.inner.op !== 'field' || !this.#required.has(term.inner.key))
      return undefined;
    return { key: term.inner.key, value: not(term.inner.value) };
  }

  contradicts(term: Term): boolean {
    if (term.op === 'and') return tellingParts(term).some((part) => this.contradicts(part));
    const needed = this.#neededField(term);
    if (!needed) return false;
    const list = shortestList(this.#named.get(needed.key) ?? []);
    if (!list) return this.#termAt(needed.key, needed.value) === NOTHING;
    for (const tag of list) if (this.#search.holds(needed.value, tag)) return false;
    return true;
  }

  excludes(term: Term): boolean {
    const needed = this.#neededField(term);
    return needed
      ? this.#search.solve(this.#termAt(needed.key, needed.value)) === EMPTY
      : this.contradicts(term);
  }

  independent(terms: readonly Term[]): Term[] {
    const byKey = new Map<string, Term>();
    for (const term of terms) {
      const fact = term.op === 'not' ? term.inner : term;
      if (fact.op === 'field' && !byKey.has(fact.key)) byKey.set(fact.key, term);
    }
    return [...byKey.values()];
  }

  solve(): SearchResult {
    const { least, most } = this.#size;
    if (Math.max(least, this.#required.size) > most) return EMPTY;
    const plan = new Map([...this.#required].map((key) => [key, this.#termAt(key)]));
    for (const term of plan.values()) if (this.#search.solve(term) === EMPTY) return EMPTY;
    return this.#place(this.#demands, plan);
  }

  /** Finds a field for each demand, in every way that there is. */
  #place([demand, ...rest]: readonly FieldsTerm[], plan: FieldPlan): SearchResult {
    return demand ? firstFound(this.#placements(demand, rest, plan)) : this.#build(plan);
  }

  *#placements(
    demand: FieldsTerm,
    rest: readonly FieldsTerm[],
    plan: FieldPlan,
  ): Generator<SearchResult> {
    const search = this.#search;
    for (const key of this.#keysFor(demand.keys, plan, true)) {
      if (typeof key !== 'string') {
        yield key;
        continue;
      }
      const planned = plan.get(key);
      if (!planned && plan.size >= this.#size.most) continue;
      const term = planned
        ? search.terms.and([planned, demand.value])
        : this.#termAt(key, demand.value);
      if (search.solve(term) === EMPTY) continue;
      search.terms.budget.spend(plan.size);
      yield this.#place(rest, new Map(plan).set(key, term));
    }
  }

  /** Each known key that meets `wanted`, then one new key of each sort that the facts tell apart. */
  *#keysFor(
    wanted: Term,
    plan: ReadonlyMap<string, unknown>,
    withKnown: boolean,
  ): Generator<string | SearchResult> {
    const { terms } = this.#search;
    const known = [...new Set([...this.#named.keys(), ...plan.keys()])];
    if (withKnown) yield* known.filter((key) => this.#search.holds(wanted, key));
    const sorts = [...new Set([...this.#bans, ...this.#demands].map(({ keys }) => keys))];
    yield* this.#freshKeys([is('string'), wanted, not(terms.among(known))], sorts, known.length);
  }

  *#freshKeys(
    chosen: readonly Term[],
    [sort, ...rest]: readonly Term[],
    serial: number,
  ): Generator<string | SearchResult> {
    const search = this.#search;
    const term = search.terms.and(chosen);
    const readable = [FRESH_KEY, FRESH_KEY + serial].find((key) => search.holds(term, key));
    const outcome = readable ? found(readable) : search.solve(term);
    if (outcome === EMPTY) return;
    if (!sort) {
      yield outcome.status === 'found' ? (outcome.value as string) : outcome;
      return;
    }
    const sides = readable && search.holds(sort, readable) ? [sort, not(sort)] : [not(sort), sort];
    for (const side of sides) yield* this.#freshKeys([...chosen, side], rest, serial);
  }

  #build(plan: FieldPlan): SearchResult {
    const search = this.#search;
    const { least, most } = this.#size;
    const fields = new Map<string, Json>();
    let doubt = EMPTY;
    const add = (key: string | SearchResult, term?: Term): boolean => {
      const outcome =
        typeof key === 'string' ? under(key, search.solve(term ?? this.#termAt(key))) : key;
      if (outcome.status === 'found') fields.set(key as string, outcome.value);
      else if (doubt === EMPTY) doubt = outcome;
      return outcome.status === 'found';
    };
    for (const [key, term] of plan) if (!add(key, term)) return doubt;

    for (const { keys, value } of search.gathers ? this.#demands : []) {
      for (const key of this.#named.keys()) {
        const isWanted = fields.size < most && !fields.has(key) && search.holds(keys, key);
        if (isWanted) add(key, this.#termAt(key, value));
      }
    }
    const wanted = search.fills ? most : least;
    for (const key of this.#named.keys()) if (fields.size < wanted && !fields.has(key)) add(key);
    const addFresh = (): boolean => {
      for (const key of this.#keysFor(ANYTHING, fields, false)) if (add(key)) return true;
      return false;
    };
    if (least > MAX_FIELDS) return unknown(`an example would need more than ${MAX_FIELDS} fields`);
    while (fields.size < least) if (!addFresh()) return doubt;
    const isRecord = this.#named.size === 0 && this.#bans.length > 0;
    if (search.fills && isRecord && fields.size === 0 && most > 0) addFresh();

    const order = new Set(
      [...this.#named.keys(), ...fields.keys()].filter((key) => fields.has(key)),
    );
    return found(Object.fromEntries([...order].map((key) => [key, fields.get(key) as Json])));
  }
}

export function objectTheory(search: Search, facts: Facts): Theory {
  return new ObjectTheory(search, facts);
}
