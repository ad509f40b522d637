import { append } from '../../../support/lists.ts';
import { ANYTHING, not, type Term, UNIQUE } from '../logic/terms.ts';
import { anyItems, distinctItems, repeatingItems } from './item-values.ts';
import {
  EMPTY,
  type Facts,
  firstFound,
  only,
  type SearchResult,
  type Search,
  sizeRange,
  type Theory,
  unknown,
} from './theory.ts';

const MAX_ITEMS = 100_000;

/** A bound on how many items meet `value`, from an index on. */
interface ItemCount {
  from: number;
  value: Term;
  least: number;
  most: number;
}

/** A way to be an item: what it must meet, and for which counters it counts. */
interface ItemKind {
  term: Term;
  counts: readonly ItemCount[];
}

/** The items chosen so far, as runs of one sort. */
type ItemRuns = readonly { sort: ItemKind; amount: number }[];

const tally = (layout: ItemRuns, counter: ItemCount): number =>
  layout.reduce((sum, { sort, amount }) => sum + (sort.counts.includes(counter) ? amount : 0), 0);

class ArrayTheory implements Theory {
  readonly #search: Search;
  readonly #facts: Facts;
  readonly #counters: ItemCount[];
  /** Past this index, the facts treat all items alike. */
  readonly #prefix: number;
  /** What the item at each index must meet, if it is there. */
  readonly #placed = new Map<number, Term[]>();
  readonly #sorts = new Map<number, ItemKind[]>();

  constructor(search: Search, facts: Facts) {
    this.#search = search;
    this.#facts = facts;
    const [wanted, capped] = [only(facts.affirmed, 'items'), only(facts.denied, 'items')];
    this.#counters = [
      ...wanted.map(({ from, value, least }) => ({ from, value, least, most: Infinity })),
      ...capped.map(({ from, value, least }) => ({ from, value, least: 0, most: least - 1 })),
    ];
    for (const { index, value } of only(facts.affirmed, 'item')) append(this.#placed, index, value);
    for (const { index, value } of only(facts.denied, 'item'))
      append(this.#placed, index, not(value));
    const lastPlaced = Math.max(-1, ...this.#placed.keys());
    this.#prefix = Math.max(lastPlaced + 1, ...this.#counters.map(({ from }) => from));
  }

  #sortsAt(index: number): ItemKind[] {
    const { terms } = this.#search;
    let sorts = this.#sorts.get(index);
    if (sorts) return sorts;
    const counters = this.#counters.filter(({ from }) => from <= index);
    const banned = counters.filter(({ most }) => most === 0).map(({ value }) => value);
    const base = terms.and([...(this.#placed.get(index) ?? []), ...banned.map(not)]);
    const isPossible = ({ term }: ItemKind): boolean => this.#search.solve(term) !== EMPTY;
    sorts = [{ term: base, counts: [] }];
    for (const counter of counters.filter(({ most }) => most > 0)) {
      // Counting too few is safe for a lower bound, and too many for an upper one.
      const [inside, outside] =
        counter.least > 0 ? [counter.value, ANYTHING] : [ANYTHING, not(counter.value)];
      sorts = sorts
        .flatMap(({ term, counts }) => [
          { term: terms.and([term, inside]), counts: [...counts, counter] },
          { term: terms.and([term, outside]), counts },
        ])
        .filter(isPossible);
    }
    this.#sorts.set(index, (sorts = sorts.filter(isPossible)));
    return sorts;
  }

  solve(): SearchResult {
    const { affirmed, denied } = this.#facts;
    const size = sizeRange(this.#facts);
    const repeats = denied.includes(UNIQUE);
    const least = Math.max(
      size.least,
      repeats ? 2 : 0,
      ...only(affirmed, 'item').map(({ index }) => index + 1),
      ...only(affirmed, 'items').map((items) => items.from + items.least),
    );
    // From any longer list, an item could be dropped that nothing needs.
    const needed = this.#counters.reduce((sum, counter) => sum + counter.least, repeats ? 2 : 0);
    const most = Math.min(size.most, Math.max(least, needed > 0 ? this.#prefix + needed : 0));
    if (least > most) return EMPTY;
    if (least > this.#prefix && this.#sortsAt(this.#prefix).length === 0) return EMPTY;
    const filled = Math.max(1, this.#prefix);
    if (this.#search.fills && least < filled && filled <= size.most) {
      const outcome = firstFound(this.#outcomes(filled, filled));
      if (outcome.status === 'found') return outcome;
    }
    return firstFound(this.#outcomes(least, most));
  }

  *#outcomes(least: number, most: number): Generator<SearchResult> {
    const { affirmed, denied } = this.#facts;
    const choose = affirmed.includes(UNIQUE)
      ? distinctItems
      : denied.includes(UNIQUE)
        ? repeatingItems
        : anyItems;
    for (let length = least; length <= most; length++) {
      for (const layout of this.#leading([], length)) {
        if (length > MAX_ITEMS) {
          yield unknown(`an example would need more than ${MAX_ITEMS} items`);
          return;
        }
        this.#search.terms.budget.spend(2 * length);
        yield choose(
          this.#search,
          layout.flatMap(({ sort, amount }) => Array<Term>(amount).fill(sort.term)),
        );
      }
    }
  }

  #isViable(layout: ItemRuns, unplaced: number): boolean {
    this.#search.terms.budget.spend(10 + layout.length * (1 + this.#counters.length));
    return this.#counters.every((counter) => {
      const counted = tally(layout, counter);
      return counted <= counter.most && counted + unplaced >= counter.least;
    });
  }

  *#leading(layout: ItemRuns, unplaced: number): Generator<ItemRuns> {
    if (!this.#isViable(layout, unplaced)) return;
    if (unplaced === 0) yield layout;
    else if (layout.length === this.#prefix)
      yield* this.#trailing(layout, unplaced, this.#sortsAt(this.#prefix));
    else {
      for (const sort of this.#sortsAt(layout.length))
        yield* this.#leading([...layout, { sort, amount: 1 }], unplaced - 1);
    }
  }

  /** Past the prefix the order does not matter, only how many items there are of each sort. */
  *#trailing(
    layout: ItemRuns,
    unplaced: number,
    [sort, ...rest]: readonly ItemKind[],
  ): Generator<ItemRuns> {
    const isStuck = (counter: ItemCount): boolean =>
      tally(layout, counter) < counter.least &&
      ![sort, ...rest].some((other) => other?.counts.includes(counter));
    if (!this.#isViable(layout, unplaced) || this.#counters.some(isStuck)) return;
    if (unplaced === 0) yield layout;
    else if (sort) {
      const room = Math.min(
        unplaced,
        ...sort.counts.map((counter) => counter.most - tally(layout, counter)),
      );
      for (let amount = rest.length === 0 ? unplaced : 0; amount <= room; amount++) {
        yield* this.#trailing([...layout, { sort, amount }], unplaced - amount, rest);
      }
    }
  }
}

export function arrayTheory(search: Search, facts: Facts): Theory {
  return new ArrayTheory(search, facts);
}
