import type { Route } from '../../finding/finding.ts';
import { countOnce } from '../../traffic/sides.ts';
import { routeKey } from '../job.ts';
import { parseStream, type Stream } from '../tally/rows.ts';

/** The rows that different sides recorded of one thing on one route. */
export interface Sides<Row> {
  route: Route;
  rows: [Row, ...Row[]];
  /** No message counts twice, and whatever only one end saw still shows. */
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
    total: (amountOf) => countOnce(entry.rows.map((row) => [sides.get(row) ?? '', amountOf(row)])),
  }));
}
