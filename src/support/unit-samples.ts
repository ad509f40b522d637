import { drawFor } from './draw.ts';

/** What a unit or an item costs beside its text. */
export const UNIT_OVERHEAD = 100;

interface SampledUnit<Held> {
  draw: number;
  weight: number;
  held: Held;
}

interface Group<Held> {
  /** Units whose draw is below this are kept. */
  share: number;
  weight: number;
  units: Map<string, SampledUnit<Held>>;
}

/**
 * For each group, a random choice of whole units, within one budget of memory. A unit's id decides,
 * so neither the order of the messages nor their number does.
 */
export class UnitSamples<Held> {
  readonly #groups = new Map<string, Group<Held>>();
  readonly #budget: number;
  readonly #begin: () => Held;
  readonly #maxUnits: number;
  #weight = 0;

  /** `maxUnits` is for each group, and the budget for all together. */
  constructor(budget: number, begin: () => Held, maxUnits = 1000) {
    this.#maxUnits = maxUnits;
    this.#budget = budget;
    this.#begin = begin;
  }

  /** Calls `change` if the unit is among the chosen. It gives the weight that it has added. */
  update(name: string, id: string, change: (held: Held) => number): void {
    let group = this.#groups.get(name);
    if (!group) this.#groups.set(name, (group = { share: 1, weight: 0, units: new Map() }));
    const draw = drawFor(id);
    if (draw >= group.share) return;
    let unit = group.units.get(id);
    const first = unit ? 0 : UNIT_OVERHEAD + id.length;
    if (!unit) group.units.set(id, (unit = { draw, weight: 0, held: this.#begin() }));
    const added = first + change(unit.held);
    unit.weight += added;
    group.weight += added;
    this.#weight += added;
    while (group.units.size > this.#maxUnits) this.#thin(group);
    while (this.#weight > this.#budget)
      this.#thin([...this.#groups.values()].reduce((a, b) => (b.weight > a.weight ? b : a)));
  }

  get names(): string[] {
    return [...this.#groups.keys()];
  }

  of(name: string): Held[] {
    return [...(this.#groups.get(name)?.units.values() ?? [])].map(({ held }) => held);
  }

  /** The chance that a unit of this group had of being chosen. */
  shareOf(name: string): number {
    return this.#groups.get(name)?.share ?? 1;
  }

  #thin(group: Group<Held>): void {
    // Never 0 at once, and in the end below every draw.
    group.share = group.share < 2 ** -32 ? 0 : group.share * 0.8;
    for (const [id, { draw, weight }] of group.units) {
      if (draw < group.share) continue;
      group.units.delete(id);
      group.weight -= weight;
      this.#weight -= weight;
    }
  }
}
