import type { Route } from '../../finding/finding.ts';
import { routeKey } from '../job.ts';
import { parseStream, type Stream } from '../tally/rows.ts';

/** The rows that different sides recorded of one thing on one route. */
export interface Sides<Row> {
  route: Route;
  rows: [Row, ...Row[]];
  /**
   * Both ends record the same messages, so the end that saw most stands for them all. Lines that
   * name no side always count. Whatever only one end saw therefore still shows.
   */
  total(amountOf: (row: Row) => number): number;
}

export function bySides<Row extends { stream: Stream }>(
  rows: readonly Row[],
  keyOf: (row: Row) => unknown,
): Sides<Row>[] {
  const found = new Map<string, { route: Route; rows: [Row, ...Row[]] }>();
  const sides = new Map<Row, string>();
  for (const row of rows) {
    const { route, side } = parseStream(row.stream);
    sides.set(row, side);
    const key = routeKey(route) + JSON.stringify(keyOf(row));
    if (!found.get(key)?.rows.push(row)) found.set(key, { route, rows: [row] });
  }
  return [...found.values()].map((entry) => ({
    ...entry,
    total(amountOf) {
      let [unsided, most] = [0, 0];
      for (const row of entry.rows) {
        if (sides.get(row) === '') unsided += amountOf(row);
        else most = Math.max(most, amountOf(row));
      }
      return unsided + most;
    },
  }));
}
