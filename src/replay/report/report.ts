import type { Finding, Route } from '../../finding/finding.ts';
import { sum } from '../../finding/lists.ts';
import type { Loss } from '../../schema/types.ts';
import { comparePlaces, type GroupRow, type Place } from '../tally/rows.ts';
import type { Tally } from '../tally/tally.ts';
import { driftOf, type RouteDrift } from './drift.ts';
import { bySides, type Sides } from './sides.ts';
import { type Contracted, type VanishedType, vanishedTypes } from './vanished.ts';

export interface Location {
  file: string;
  line: number;
}

/** The messages of one route that share a finding. The wording is that of the first. */
export interface FindingGroup extends Route, Omit<Finding, 'group'> {
  count: number;
  first: Location;
  /** Whose schema the first message broke. */
  against: 'receiver' | 'sender';
}

export interface RouteReport extends Route {
  /** False when it has no contract. */
  isChecked: boolean;
  messages: number;
  violations: number;
  /** Messages with a redacted place, which was not checked. */
  redacted: number;
  first: Location;
  /** Places in its schemas that only the contract's own validator could check. */
  unchecked: Loss[];
}

export interface ReplayReport {
  ok: boolean;
  outcome: 'holds' | 'broken' | 'undecided';
  /** Every message that was read, with a contract or without. */
  messages: number;
  /** Messages with an error finding. */
  violations: number;
  /** Messages on routes that have no contract. */
  unmatched: number;
  /** Lines that are no message. */
  unreadable: number;
  /** Messages that the filter left out. */
  filtered: number;
  groups: FindingGroup[];
  routes: RouteReport[];
  vanished: VanishedType[];
  /** The first of the unreadable lines. */
  unreadableLines: (Location & { reason: string })[];
  /** On request, for each route that has a contract. */
  drift?: RouteDrift[];
}

const locationOf = ({ file, line }: Place): Location => ({ file, line });

export function earliest<Row extends { first: Place }>(rows: readonly Row[]): Row {
  return rows.reduce((a, b) => (comparePlaces(b.first, a.first) < 0 ? b : a));
}

/** In the order of their first lines. Rows come sorted by key, which settles a tie. */
function inReadingOrder<Entry extends { rows: { first: Place }[] }>(entries: Entry[]): Entry[] {
  return entries.sort((a, b) => comparePlaces(earliest(a.rows).first, earliest(b.rows).first));
}

function routesOf(tally: Tally): RouteReport[] {
  const entries = bySides(tally.streams.flat(), ({ isChecked }) => isChecked);
  return inReadingOrder(entries).map((sides) => {
    const { isChecked, first, losses = [] } = earliest(sides.rows);
    return {
      ...sides.route,
      isChecked,
      messages: sides.total((row) => row.messages),
      violations: sides.total((row) => row.violations),
      redacted: sides.total((row) => row.redacted),
      first: locationOf(first),
      unchecked: [...new Map(losses.map((loss) => [`${loss.kind} ${loss.path}`, loss])).values()],
    };
  });
}

/** The rows behind each of a report's groups, in the same order. */
export function groupRows(tally: Tally): Sides<GroupRow>[] {
  const keyOf = ({ path, finding }: GroupRow): string[] => [path, finding.code, finding.severity];
  return inReadingOrder(bySides(tally.groups.flat(), keyOf));
}

function groupsOf(tally: Tally): FindingGroup[] {
  return groupRows(tally).map((sides) => {
    const { path, first, finding, against } = earliest(sides.rows);
    const { code, severity, message, fix, actual, waived } = finding;
    return {
      ...sides.route,
      code,
      path,
      count: sides.total((row) => row.count),
      first: locationOf(first),
      severity,
      message,
      fix,
      against,
      ...(actual !== undefined && { actual }),
      ...(waived && { waived }),
    };
  });
}

/** What a tally comes to. `contracted` are the routes whose absence may mean a renamed type. */
export function toReport(
  tally: Tally,
  contracted: readonly Contracted[],
  hasDrift = false,
): ReplayReport {
  const routes = routesOf(tally);
  const messages = sum(routes, (route) => route.messages);
  const violations = sum(routes, (route) => route.violations);
  const unmatched = sum(routes, (route) => (route.isChecked ? 0 : route.messages));
  const vanished = vanishedTypes(contracted, routes);
  const { unreadable, filtered } = tally;
  const hasChecked = tally.streams
    .flat()
    .some((row) => row.isChecked && row.messages > row.whollyRedacted);
  const isUndecided = !hasChecked || unreadable > 0 || vanished.length > 0;
  const outcome = violations > 0 ? 'broken' : isUndecided ? 'undecided' : 'holds';
  return {
    ok: outcome === 'holds',
    outcome,
    messages,
    violations,
    unmatched,
    unreadable,
    filtered,
    groups: groupsOf(tally),
    routes,
    vanished,
    unreadableLines: tally.unreadableLines.map(({ first, reason }) => ({
      ...locationOf(first),
      reason,
    })),
    ...(hasDrift && {
      drift: driftOf(
        tally,
        routes.filter(({ isChecked }) => isChecked),
      ),
    }),
  };
}
