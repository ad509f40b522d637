/** Counts what stood at one place of a route's messages: for drift, evidence and infer alike. */
export class PlaceCounter {
  seen = 0;
  nulls = 0;
  /** How often each value came. It holds production data, so it is kept only for short lists. */
  values: Map<unknown, number> | undefined;

  count(value: unknown): void {
    this.seen++;
    if (value === null) this.nulls++;
  }

  countValue(value: unknown, times = 1): void {
    this.values ??= new Map();
    this.values.set(value, (this.values.get(value) ?? 0) + times);
  }
}
