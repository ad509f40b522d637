import { groupBy } from '../../../support/lists.ts';
import { countOnce } from '../../../model/sides.ts';
import { parseRouteSide, type RouteSide } from '../tally/rows.ts';
import { type Route, routeKey } from '../../../model/route.ts';

/** The rows that different sides recorded of one thing on one route. */
export interface Sides<Row> {
  route: Route;
  rows: [Row, ...Row[]];
  /** No message counts twice, and whatever only one end saw still shows. */
  total: (amountOf: (row: Row) => number) => number;
}

export function bySides<Row extends { routeSide: RouteSide }>(
  rows: readonly Row[],
  keyOf: (row: Row) => unknown,
): Sides<Row>[] {
  const parsed = rows.map((row) => ({ row, ...parseRouteSide(row.routeSide) }));
  const alike = groupBy(parsed, ({ row, route }) => routeKey(route) + JSON.stringify(keyOf(row)));
  return [...alike.values()].map((entries) => ({
    route: entries[0]?.route as Route,
    rows: entries.map(({ row }) => row) as Sides<Row>['rows'],
    total: (amountOf) => countOnce(entries.map(({ side, row }) => [side, amountOf(row)])),
  }));
}
