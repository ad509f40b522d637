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

/** What a route's summaries share. */
type Traffic = Omit<ReplaySummary, 'content' | 'rejected'>;

function windowOf(rows: readonly Pick<RouteRow, 'window'>[]): Traffic['window'] {
  const spans = rows.flatMap(({ window }) => window ?? []);
  // Traffic of unknown age counts as recent, so that it is never overlooked.
  const { start, end } = spans.reduce(
    (all, span) => ({ start: Math.min(all.start, span.start), end: Math.max(all.end, span.end) }),
    spans[0] ?? { start: Date.now(), end: Date.now() },
  );
  return { start: new Date(start).toISOString(), end: new Date(end).toISOString() };
}

/** Nothing where every body is redacted as a whole. */
function trafficOf({ route, rows, total }: Sides<RouteRow>): Traffic | undefined {
  const messages = total((row) => row.messages - row.whollyRedacted);
  if (messages === 0) return undefined;
  const hasSchema = rows.some(({ offSchema }) => offSchema !== undefined);
  return {
    ...route,
    window: windowOf(rows),
    messages,
    ...(hasSchema && { offSchema: total(({ offSchema = 0 }) => offSchema) }),
  };
}

/**
 * By the key of each route that had traffic, or may have had some that was all lost. What cannot be
 * read, or was lost without its route, may be of any route of the agents in the recording.
 */
function trafficIn(
  tally: Tally,
  seen: readonly Sides<RouteRow>[],
  contracted: readonly Route[],
): Map<string, Traffic> {
  const isUnreadable = tally.unreadable > 0 || tally.files.flat().some((file) => !file.isIgnored);
  const gaps = groupBy(tally.gaps.flat(), ({ routeSide }) =>
    routeKey(routeSide === OTHER_ROUTES ? UNKNOWN_ROUTE : parseRouteSide(routeSide).route),
  );
  const unplaced = gaps.get(routeKey(UNKNOWN_ROUTE)) ?? [];
  gaps.delete(routeKey(UNKNOWN_ROUTE));
  const lost = [...gaps.values()].map(([row]) => parseRouteSide(row!.routeSide).route);
  if (isUnreadable || unplaced.length > 0) {
    const agents = new Set(seen.flatMap(({ route }) => [route.from, route.to]));
    for (const route of contracted)
      if (agents.size === 0 || agents.has(route.from) || agents.has(route.to)) lost.push(route);
  }

  const all = new Map<string, Traffic>();
  const whenever = windowOf(isUnreadable ? seen.flatMap(({ rows }) => rows) : unplaced);
  for (const { from, to, type } of lost) {
    const key = routeKey({ from, to, type });
    const window = gaps.has(key) ? windowOf(gaps.get(key)!) : whenever;
    all.set(key, { from, to, type, window, messages: 0 });
  }
  for (const traffic of seen.flatMap((sides) => trafficOf(sides) ?? []))
    all.set(routeKey(traffic), traffic);
  for (const [key, traffic] of all) {
    if (isUnreadable) traffic.unchecked = 'unreadable';
    else if (unplaced.length > 0 || gaps.has(key)) traffic.unchecked = 'gap';
  }
  return all;
}

/**
 * One summary for each pact of each route that had traffic, and one without content for each route
 * that no pact of its receiver covers. They hold counts and paths only.
 */
export function toSummaries(tally: Tally, comparisons: readonly Comparison[]): ReplaySummary[] {
  const told = tally.routes.flat().filter(({ routeSide }) => routeSide !== OTHER_ROUTES);
  const routes = new Map(bySides(told, () => '').map((sides) => [routeKey(sides.route), sides]));
  const traffics = trafficIn(tally, [...routes.values()], comparisons);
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
    const [sides, traffic] = [routes.get(routeKey(route)), traffics.get(routeKey(route))];
    if (!traffic) return [];
    const rejectedBeside = (live: string): Rejections =>
      toRejections(rejections.get(`${routeKey(route)}${content} ${live}`));
    return {
      ...traffic,
      content,
      ...(sides?.rows[0].validated?.includes(content) && { isValidated: true }),
      rejected: rejectedBeside(''),
      newlyRejected: liveContents.map((live) => ({ liveContent: live, ...rejectedBeside(live) })),
    };
  });
  for (const comparison of comparisons) traffics.delete(routeKey(comparison));
  const all = [
    ...judged,
    ...[...traffics.values()].map((each) => ({ ...each, content: '', rejected: toRejections() })),
  ];
  const ruled = tally.rules.flat().filter(({ rule }) => rule !== PAIRING);
  const rules = groupBy(
    bySides(ruled, ({ rule }) => rule),
    ({ route }) => routeKey(route),
  );

  return all.map((summary) => {
    const conversations = rules.get(routeKey(summary))?.map(({ rows, total }) => {
      const broken = total(({ counts }) => counts.broken);
      // Passes are no evidence while other messages were past a limit, and may have broken the rule.
      const isUndecided = broken === 0 && rows.some(({ counts }) => counts.pastLimit > 0);
      const messages = isUndecided ? 0 : total(({ counts }) => counts.holds + counts.broken);
      return { rule: rows[0].rule, messages, broken };
    });
    return { ...summary, ...(conversations && { conversations }) };
  });
}
