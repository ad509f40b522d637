/** How the rows of one table are told apart, added up and summarised. */
export interface RowKind<Row> {
  /** How many rows keep their own identity. */
  limit: number;
  keyOf(row: Row): string;
  /** Such a row is the first to go. Then go long keys, which are more often identifiers and noise. */
  isMinor(row: Row): boolean;
  /** Must give the same result in whatever order rows arrive. */
  add(into: Row, row: Row): void;
  /**
   * The vaguer row that takes in one for which there is no room. The last level keeps all that it
   * is given, so its rows must be no more than the contracts make them.
   */
  coarsen: ((row: Row) => Row)[];
}

/** The rows with their own identity, then each level of vaguer ones. */
export type Levels<Row> = Row[][];

/** The order in which rows are kept. */
export function compareKeys(a: string, b: string): number {
  return a.charCodeAt(0) - b.charCodeAt(0) || a.length - b.length || (a < b ? -1 : a > b ? 1 : 0);
}

/**
 * Adds up rows by key in bounded memory. Which rows are kept depends on their keys alone, never on
 * when they came. So a kept row has missed nothing, and the parts of a job merge exactly.
 */
export class BoundedTable<Row> {
  readonly #kind: RowKind<Row>;
  readonly #limit: number;
  readonly #rows = new Map<string, Row>();
  /** No key after this one can be kept any more. */
  #lastKey: string | undefined;
  #vaguer: BoundedTable<Row> | undefined;

  constructor(kind: RowKind<Row>) {
    this.#kind = kind;
    this.#limit = kind.coarsen.length > 0 ? kind.limit : Infinity;
  }

  /** The table takes `row` over, and may change it. */
  add(row: Row): void {
    const key = this.#keyOf(row);
    const known = this.#rows.get(key);
    if (known) this.#kind.add(known, row);
    else if (this.#isShutOut(key)) this.#spill(row);
    else if (this.#rows.set(key, row).size >= 1.5 * this.#limit) this.#prune();
  }

  /** The row that `row` would be added to now, or `no-room` if it can never have its own. */
  find(row: Row): Row | 'no-room' | undefined {
    const key = this.#keyOf(row);
    return this.#isShutOut(key) ? 'no-room' : this.#rows.get(key);
  }

  addLevels([own = [], ...vaguer]: Levels<Row>): void {
    for (const row of own) this.add(row);
    if (vaguer.length > 0) this.#nextLevel().addLevels(vaguer);
  }

  levels(): Levels<Row> {
    const keys = this.#prune();
    return [keys.map((key) => this.#rows.get(key) as Row), ...(this.#vaguer?.levels() ?? [])];
  }

  #keyOf(row: Row): string {
    return (this.#kind.isMinor(row) ? '1' : '0') + this.#kind.keyOf(row);
  }

  #isShutOut(key: string): boolean {
    return this.#lastKey !== undefined && compareKeys(key, this.#lastKey) > 0;
  }

  #nextLevel(): BoundedTable<Row> {
    const kind = this.#kind;
    return (this.#vaguer ??= new BoundedTable({ ...kind, coarsen: kind.coarsen.slice(1) }));
  }

  #spill(row: Row): void {
    const [coarsen] = this.#kind.coarsen;
    if (coarsen) this.#nextLevel().add(coarsen(row));
  }

  #prune(): string[] {
    const keys = [...this.#rows.keys()].sort(compareKeys);
    if (keys.length <= this.#limit) return keys;
    for (const key of keys.splice(this.#limit)) {
      this.#spill(this.#rows.get(key) as Row);
      this.#rows.delete(key);
    }
    this.#lastKey = keys.at(-1);
    return keys;
  }
}
