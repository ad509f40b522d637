import { formatPath, formatRoute } from '../../../model/format.ts';
import type { Json } from '../../../support/json.ts';
import { groupBy, sum } from '../../../support/lists.ts';
import type { DriftRow } from '../tally/rows.ts';
import type { Tally } from '../tally/tally.ts';
import type { SeenRoute } from './absences.ts';
import { bySides } from './sides.ts';
import { type Route, routeKey } from '../../../model/route.ts';
import { count, printable } from '../../../support/text.ts';

/** What the traffic of one route really holds. In a list, each item counts. */
export interface RouteDrift extends Route {
  /** Fields that may be absent or null: of `of` objects, `present` had a value and `null` had null. */
  optional: { path: string; present: number; null: number; of: number }[];
  /** Enums, tags and versions. `other` counts the values that the schema does not list. */
  values: { path: string; counts: { value: Json; count: number }[]; other: number }[];
  undeclared: { path: string; count: number }[];
}

const byPath = (a: { path: string }, b: { path: string }): number => (a.path < b.path ? -1 : 1);

function toRouteDrift({ from, to, type }: Route, rows: readonly DriftRow[]): RouteDrift {
  const drift: RouteDrift = { from, to, type, optional: [], values: [], undeclared: [] };
  for (const [path, here] of groupBy(rows, (row) => row.path)) {
    const amount = (kind: DriftRow['kind']): number =>
      here.find((row) => row.kind === kind && row.value === '')?.count ?? 0;
    const counts = here
      .filter(({ value }) => value !== '')
      .map((row) => ({ value: JSON.parse(row.value) as Json, count: row.count }))
      .sort((a, b) => b.count - a.count);
    const [of, undeclared] = [amount('parent'), amount('undeclared')];
    if (of > 0)
      drift.optional.push({ path, present: amount('optional'), null: amount('null'), of });
    if (counts.length > 0) drift.values.push({ path, counts, other: amount('value') });
    if (undeclared > 0) drift.undeclared.push({ path, count: undeclared });
  }
  drift.optional.sort(byPath);
  drift.values.sort(byPath);
  drift.undeclared.sort((a, b) => b.count - a.count || byPath(a, b));
  return drift;
}

/** For each of the routes that has a contract. */
export function driftOf(tally: Tally, routes: readonly SeenRoute[]): RouteDrift[] {
  const counted = bySides(tally.drift.flat(), ({ kind, path, value }) => [kind, path, value]).map(
    ({ route, rows, total }) => ({ ...rows[0], route, count: total((row) => row.count) }),
  );
  const byRoute = groupBy(counted, ({ route }) => routeKey(route));
  return routes
    .filter(({ isChecked }) => isChecked)
    .map((route) => toRouteDrift(route, byRoute.get(routeKey(route)) ?? []));
}

/** Never 0% or 100% unless it is exactly so, since decisions hang on those two. */
export function formatShare(part: number, whole: number): string {
  const percent = whole === 0 ? 0 : (100 * part) / whole;
  if (percent > 0 && percent < 0.1) return '<0.1%';
  if (percent > 99.9 && percent < 100) return '>99.9%';
  return `${Number(percent.toFixed(1))}%`;
}

export function describeOptional({
  present,
  null: nulls,
  of,
}: RouteDrift['optional'][number]): string {
  if (present === of) return `has a value in all ${count(of, 'object')}`;
  const rest = nulls > 0 ? `, and is null in ${formatShare(nulls, of)}` : '';
  return `has a value in ${formatShare(present, of)} of ${count(of, 'object')}${rest}`;
}

export function valueShares({
  counts,
  other,
}: RouteDrift['values'][number]): { label: string; amount: number; total: number }[] {
  const total = other + sum(counts, (entry) => entry.count);
  return [
    ...counts.map(({ value, count: amount }) => ({ label: JSON.stringify(value), amount, total })),
    ...(other > 0 ? [{ label: 'unlisted values', amount: other, total }] : []),
  ];
}

const LISTED_UNDECLARED = 20;

export function renderDrift(drift: RouteDrift): string {
  const hidden = drift.undeclared.length - LISTED_UNDECLARED;
  const rows = [
    ...drift.optional.map((field) => [field.path, describeOptional(field)]),
    ...drift.values.map((field) => [
      field.path,
      valueShares(field)
        .map(
          ({ label, amount, total }) => `${label} ${amount ? formatShare(amount, total) : 'never'}`,
        )
        .join(', '),
    ]),
    ...drift.undeclared
      .slice(0, LISTED_UNDECLARED)
      .map((field) => [field.path, `is undeclared, and occurs ${count(field.count, 'time')}`]),
  ].map(([path = '', text = '']) => [formatPath(path), printable(text)] as const);
  const width = Math.min(40, Math.max(...rows.map(([path]) => path.length)));
  return [
    `Drift of ${formatRoute(drift)}`,
    ...rows.map(([path, text]) => `  ${path.padEnd(width)}  ${text}`),
    ...(hidden > 0 ? [`  … and ${count(hidden, 'more undeclared field')}`] : []),
    ...(rows.length === 0 ? ['  No optional field, enum or undeclared field.'] : []),
  ].join('\n');
}
