import type { Rejections, ReplaySummary } from '../../broker/protocol/extras.ts';
import { groupBy } from '../../support/lists.ts';
import type { Pact } from '../../contracts/pact/model.ts';
import { type Expectation, expectationsOf } from './job.ts';
import { bySides, type Sides } from './report/sides.ts';
import {
  OTHER_ROUTES,
  PAIRING,
  type RejectionRow,
  type RouteRow,
  parseRouteSide,
  UNKNOWN_ROUTE,
} from './tally/rows.ts';
import type { Tally } from './tally/tally.ts';
import { pairKey, type Route, routeKey } from '../../model/route.ts';

/** A route of one pact, and the other live pacts between the same two agents. */
export interface Comparison extends Route {
  content: string;
  liveContents: string[];
}

interface PactsOfEnvironment {
  /** Those whose findings are reported. */
  reported: readonly Pact[];
  live: readonly Pact[];
  /** Not deployed yet. They are summarised, so that can-i-deploy has evidence for them. */
  upcoming: readonly Pact[];
}

interface ComparedPact {
  pact: Pact;
  content: string;
  isLive: boolean;
  isSilent: boolean;
}

const pairOf = ({ provider, consumer }: Pact): string => pairKey(provider, consumer);

/** What has to be judged so that each pact can be compared with the live ones. */
export function planComparisons(
  pacts: PactsOfEnvironment,
  contentOf: (pact: Pact) => string,
): { expectations: Expectation[]; comparisons: Comparison[] } {
  const [reported, live] = [new Set(pacts.reported), new Set(pacts.live)];
  const judges = new Map<string, ComparedPact>();
  for (const pact of new Set([...reported, ...live, ...pacts.upcoming])) {
    const content = contentOf(pact);
    const key = pairOf(pact) + content;
    const judge = judges.get(key) ?? { pact, content, isLive: false, isSilent: true };
    judge.isLive ||= live.has(pact);
    judge.isSilent &&= !reported.has(pact);
    judges.set(key, judge);
  }
  const byPair = groupBy([...judges.values()], ({ pact }) => pairOf(pact));
  const expectations: Expectation[] = [];
  const comparisons: Comparison[] = [];
  for (const { pact, content, isLive, isSilent } of judges.values()) {
    const liveContents = (byPair.get(pairOf(pact)) ?? [])
      .filter((other) => other.isLive && other.content !== content)
      .map((other) => other.content);
    for (const expectation of expectationsOf(pact)) {
      const { from, to, type, owner } = expectation;
      if (owner === 'receiver') {
        expectations.push({ ...expectation, content, isLive, isSilent });
        comparisons.push({ from, to, type, content, liveContents });
      } else if (!isSilent) expectations.push(expectation);
    }
  }
  return { expectations, comparisons };
}

function toRejections(entries: readonly Sides<RejectionRow>[] = []): Rejections {
  const groups = entries.map((sides) => {
    const { code, path, rule, message, fix } = sides.rows[0];
    const since = Math.min(...sides.rows.map((row) => row.since ?? Infinity));
    return {
      code,
      path,
      ...(rule !== undefined && { rule }),
      count: sides.total((row) => row.count),
      ...(since < Infinity && { firstSeen: new Date(since).toISOString() }),
      message,
      fix,
    };
  });
  return {
    count: groups.find(({ code }) => code === '')?.count ?? 0,
    groups: groups.filter(({ code }) => code !== '') as Rejections['groups'],
  };
}

/** What a route's summaries share. Nothing where every body is redacted as a whole. */
function trafficOf({
  route,
  rows,
  total,
}: Sides<RouteRow>): Omit<ReplaySummary, 'content' | 'rejected'> | undefined {
  const messages = total((row) => row.messages - row.whollyRedacted);
  if (messages === 0) return undefined;
  const times = rows.flatMap(({ window }) => (window ? [window.start, window.end] : []));
  // Traffic of unknown age counts as recent, so that it is never overlooked.
  if (times.length === 0) times.push(Date.now());
  const [start, end] = [new Date(Math.min(...times)), new Date(Math.max(...times))];
  const hasSchema = rows.some(({ offSchema }) => offSchema !== undefined);
  return {
    ...route,
    window: { start: start.toISOString(), end: end.toISOString() },
    messages,
    ...(hasSchema && { offSchema: total(({ offSchema = 0 }) => offSchema) }),
  };
}

/** Tells why a route may have had messages that were not checked. What is unreadable may be of any route. */
function uncheckedIn({
  unreadable,
  files,
  gaps,
}: Tally): (route: Route) => ReplaySummary['unchecked'] {
  if (unreadable > 0 || files.flat().some(({ isIgnored }) => !isIgnored)) return () => 'unreadable';
  const lost = new Set(
    gaps
      .flat()
      .filter(({ mayBeContracted, routeSide }) => mayBeContracted || routeSide === OTHER_ROUTES)
      .map(({ routeSide }) =>
        routeKey(routeSide === OTHER_ROUTES ? UNKNOWN_ROUTE : parseRouteSide(routeSide).route),
      ),
  );
  return (route) =>
    lost.has(routeKey(route)) || lost.has(routeKey(UNKNOWN_ROUTE)) ? 'gap' : undefined;
}

/**
 * One summary for each pact of each route that had traffic, and one without content for each route
 * that no pact of its receiver covers. They hold counts and paths only.
 */
export function toSummaries(tally: Tally, comparisons: readonly Comparison[]): ReplaySummary[] {
  const told = tally.routes.flat().filter(({ routeSide }) => routeSide !== OTHER_ROUTES);
  const routes = new Map(bySides(told, () => '').map((sides) => [routeKey(sides.route), sides]));
  const keyOf = (row: RejectionRow): string[] => [
    row.content,
    row.liveContent,
    row.code,
    row.path,
    row.rule ?? '',
  ];
  const rejections = groupBy(
    bySides(tally.rejections.flat(), keyOf),
    ({ route, rows: [row] }) => `${routeKey(route)}${row.content} ${row.liveContent}`,
  );
  const judged = comparisons.flatMap(({ content, liveContents, ...route }): ReplaySummary | [] => {
    const sides = routes.get(routeKey(route));
    const traffic = sides && trafficOf(sides);
    if (!traffic) return [];
    const rejectedBeside = (live: string): Rejections =>
      toRejections(rejections.get(`${routeKey(route)}${content} ${live}`));
    return {
      ...traffic,
      content,
      ...(sides.rows[0].validated?.includes(content) && { isValidated: true }),
      rejected: rejectedBeside(''),
      newlyRejected: liveContents.map((live) => ({ liveContent: live, ...rejectedBeside(live) })),
    };
  });
  for (const comparison of comparisons) routes.delete(routeKey(comparison));
  const uncovered = [...routes.values()].flatMap((sides) => trafficOf(sides) ?? []);
  const all = [
    ...judged,
    ...uncovered.map((each) => ({ ...each, content: '', rejected: toRejections() })),
  ];
  const ruled = tally.rules.flat().filter(({ rule }) => rule !== PAIRING);
  const rules = groupBy(
    bySides(ruled, ({ rule }) => rule),
    ({ route }) => routeKey(route),
  );
  const uncheckedOn = uncheckedIn(tally);
  return all.map((summary) => {
    const conversations = rules.get(routeKey(summary))?.map(({ rows, total }) => {
      const broken = total(({ counts }) => counts.broken);
      // Passes are no evidence while other messages were past a limit, and may have broken the rule.
      const isUndecided = broken === 0 && rows.some(({ counts }) => counts.pastLimit > 0);
      const messages = isUndecided ? 0 : total(({ counts }) => counts.holds + counts.broken);
      return { rule: rows[0].rule, messages, broken };
    });
    const unchecked = uncheckedOn(summary);
    return { ...summary, ...(unchecked && { unchecked }), ...(conversations && { conversations }) };
  });
}
