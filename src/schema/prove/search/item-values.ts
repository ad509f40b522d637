import type { Json } from '../../../support/json.ts';
import { canonicalJson } from '../../../support/canonical.ts';
import { not, type Term } from '../logic/terms.ts';
import { EMPTY, firstFound, found, type SearchResult, type Search, under } from './theory.ts';

/** A list with an item for each of `items`. */
export function anyItems(search: Search, items: readonly Term[]): SearchResult {
  const values: Json[] = [];
  for (const [index, term] of items.entries()) {
    const outcome = search.solve(term);
    if (outcome.status !== 'found') return under(index, outcome);
    values.push(outcome.value);
  }
  return found(values);
}

/** Such a list in which two items are the same. */
export function repeatingItems(search: Search, items: readonly Term[]): SearchResult {
  function* withEachPair(): Generator<SearchResult> {
    for (const [second, term] of items.entries()) {
      for (const [first, other] of items.slice(0, second).entries()) {
        search.terms.budget.spend(2);
        const both = search.terms.and([other, term]);
        if (search.solve(both) !== EMPTY)
          yield anyItems(search, items.with(first, both).with(second, both));
      }
    }
  }
  return firstFound(withEachPair());
}

/** Such a list in which all items differ: a matching of places to values, which are made on demand. */
export function distinctItems(search: Search, items: readonly Term[]): SearchResult {
  const { terms } = search;
  const values: Json[] = [];
  const places = new Map<string, number>();
  let doubt = EMPTY;

  function take(index: number, value: Json): true {
    values[index] = value;
    places.set(canonicalJson(value), index);
    return true;
  }

  function assign(index: number, moved: Set<number>): boolean {
    const term = items[index] as Term;
    const unused = search.solve(terms.and([term, not(terms.exactly(values))]));
    if (unused.status === 'found') return take(index, unused.value);
    if (doubt === EMPTY) doubt = under(index, unused);
    for (const other of places.values()) {
      const value = values[other] as Json;
      if (moved.has(other) || !search.holds(term, value)) continue;
      if (assign(other, moved.add(other))) return take(index, value);
    }
    return false;
  }

  return items.every((_, index) => assign(index, new Set([index]))) ? found(values) : doubt;
}
