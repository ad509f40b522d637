// Every route of an environment, whether it is known from a pact, a published schema or traffic.

import { breachOf, clausesOf } from '../../../contracts/conversation-rules.ts';
import type { Finding } from '../../../model/finding.ts';
import { type Route, routeKey } from '../../../model/route.ts';
import { applyWaivers } from '../../../model/waiver.ts';
import { Cache } from '../../../support/cache.ts';
import { groupBy, inTextOrder, obtain } from '../../../support/lists.ts';
import type { ObservedEvidence, ReplaySummary, RouteEvidence } from '../../protocol/extras.ts';
import type { AgentOwner } from '../../protocol/teams.ts';
import { ownersOf } from '../access/owners.ts';
import type { Broker } from '../broker.ts';
import { daysAgo } from '../clock.ts';
import { countMessages } from '../decisions/observed.ts';
import type { JudgedRow } from '../decisions/verdict.ts';
import type { Version } from '../model.ts';
import { judgeFleet } from '../operations/fleet.ts';
import { listSummaries } from '../store/summaries.ts';
import { revisionOf } from '../store/revision.ts';
import { type State, stateOf, worseState, worstStateFirst, routeState } from './states.ts';
import type { PageRequest } from './page-request.ts';
import type { Engine } from '../store/db.ts';
import type { Environment } from '../store/environments.ts';
import { ruleTotals } from '../decisions/conversations.ts';

/** One route between one pair of versions, over all its provider states. */
export interface RouteLine extends Route {
  state: State;
  /** Absent where nothing covers the route. */
  row?: JudgedRow;
  evidence: RouteEvidence[];
}

/** What one version of a receiver makes of the traffic on one route. */
export interface ReceivedTraffic extends Route {
  row: JudgedRow;
  observed: ObservedEvidence;
}

/** What one conversation rule came to on one route. */
export interface RuleResult extends Route {
  rule: string;
  messages: number;
  broken: number;
  /** The start of the first replay in which it was broken. */
  firstSeen?: string;
  /** Present where it is broken, and is the rule of a live version. */
  finding?: Finding;
}

export interface FleetStatus {
  rows: JudgedRow[];
  /** The worst first. */
  lines: RouteLine[];
  /** Of the routes that have had traffic, the largest share of rejections first. */
  received: ReceivedTraffic[];
  rules: RuleResult[];
  /** By the key of their route: the recent replays, newest first, and whether a contract covers it. */
  traffic: Map<
    string,
    Route & { summaries: ReplaySummary[]; messages: number; isCovered: boolean }
  >;
  /** The live versions or, without an environment, the newest. */
  versions: Map<string, Version[]>;
  owners: Map<string, AgentOwner>;
}

const routeOf = ({ from, to, type }: Route): Route => ({ from, to, type });

/** For each of a row's routes, the one on which its traffic arrives. For a call that is the reply's. */
export async function receivedRoutes(broker: Broker, row: JudgedRow): Promise<Route[]> {
  const outlines = row.pact ? await broker.outlines(row.pact.content) : [];
  return row.evidence.routes.map((route, index) => {
    const outline = outlines[index];
    const isSame = outline?.route.type === route.type && outline.route.from === route.from;
    return isSame ? outline.received : routeOf(route);
  });
}

export async function receivedTrafficOf(
  broker: Broker,
  rows: JudgedRow[],
): Promise<ReceivedTraffic[]> {
  const all = new Map<string, ReceivedTraffic>();
  for (const row of rows) {
    for (const [index, route] of (await receivedRoutes(broker, row)).entries()) {
      const { observed } = row.evidence.routes[index]!;
      if (observed.messages > 0)
        all.set(row.consumer.id + routeKey(route), { row, observed, ...route });
    }
  }
  const shareOf = ({ observed }: ReceivedTraffic): number => observed.rejected / observed.messages;
  return [...all.values()].sort((a, b) => shareOf(b) - shareOf(a));
}

function ruleResults(summaries: ReplaySummary[], versions: FleetStatus['versions']): RuleResult[] {
  const route = routeOf(summaries[0]!);
  const results = summaries.flatMap(({ window, conversations = [] }) =>
    conversations.map((result) => ({ window, ...result })),
  );
  return [...groupBy(results, ({ rule }) => rule)].map(([rule, same]) => {
    const { messages, broken } = ruleTotals(summaries, rule);
    const findings = [route.from, route.to]
      .flatMap((agent) => (broken > 0 && versions.get(agent)) || [])
      .flatMap(({ conversations = [], waivers }) =>
        clausesOf(conversations)
          .filter(({ text }) => text === rule)
          .flatMap((clause) => applyWaivers([breachOf(clause)], route, waivers)),
      );
    const finding = findings.find(({ waived }) => !waived) ?? findings[0];
    const [firstSeen] = same.flatMap((each) => (each.broken > 0 ? each.window.start : [])).sort();
    return { ...route, rule, messages, broken, firstSeen, finding };
  });
}

/** The lines of a row, each with the keys of the routes that it covers. */
async function linesOf(broker: Broker, row: JudgedRow): Promise<[RouteLine, string[]][]> {
  const { answer, routes } = row.evidence;
  const outlines = row.pact ? await broker.outlines(row.pact.content) : [];
  const outlined = groupBy(outlines, ({ route }) => routeKey(route));
  if (routes.length === 0) {
    const ends = outlines[0]?.route ?? { from: row.providerName, to: row.consumer.pacticipant };
    const line = { ...ends, type: '(the whole pact)', state: stateOf({ answer, routes }) };
    const keys = [...outlined.keys(), ...outlines.map(({ received }) => routeKey(received))];
    return [[{ ...line, row, evidence: [] }, keys]];
  }
  return [...groupBy(routes, routeKey)].map(([key, evidence]) => {
    const { from, to, type } = evidence[0]!;
    const state = evidence.map(routeState).reduce(worseState);
    const replies = (outlined.get(key) ?? []).map(({ received }) => routeKey(received));
    return [{ from, to, type, state, row, evidence }, [key, ...replies]];
  });
}

async function readFleetStatus(
  broker: Broker,
  environment: Environment | undefined,
): Promise<FleetStatus> {
  const { db, settings } = broker;
  const [fleet, owners, summaries] = await Promise.all([
    judgeFleet(broker, environment?.name),
    ownersOf(db),
    environment ? listSummaries(db, environment.uuid, daysAgo(settings.replayDays)) : [],
  ]);
  const { rows, addressed } = fleet;
  const versions = groupBy(fleet.versions, ({ pacticipant }) => pacticipant);
  const judged = (await Promise.all(rows.map((row) => linesOf(broker, row)))).flat();
  const covered = new Set(judged.flatMap(([, keys]) => keys));
  const traffic: FleetStatus['traffic'] = new Map();
  for (const [key, own] of groupBy(summaries, routeKey)) {
    const [messages, isCovered] = [countMessages(own), covered.has(key)];
    traffic.set(key, { summaries: own, messages, isCovered, ...routeOf(own[0]!) });
  }
  const known = [...traffic, ...addressed.map((route) => [routeKey(route), route] as const)];
  const uncovered = [...new Map(known)]
    .filter(([key]) => !covered.has(key))
    .map(([key, route]): [RouteLine, string[]] => [
      { state: 'uncovered', evidence: [], ...routeOf(route) },
      [key],
    ]);

  const rules = [...traffic.values()].flatMap((each) => ruleResults(each.summaries, versions));
  const breached = new Set(rules.filter(({ finding }) => finding && !finding.waived).map(routeKey));
  const lines = [...judged, ...uncovered].map(([line, keys]) => {
    if (keys.some((key) => breached.has(key))) line.state = worseState(line.state, 'broken');
    return line;
  });
  lines.sort(
    (a, b) =>
      worstStateFirst(a.state, b.state) || inTextOrder(a.from, b.from) || inTextOrder(a.to, b.to),
  );
  const received = await receivedTrafficOf(broker, rows);
  return { rows, lines, received, rules, traffic, versions, owners };
}

const KEPT_STATUSES = 3;
const kept = new WeakMap<Engine, Cache<string, FleetStatus>>();

/** Searching and paging ask for the same status again, so it is kept until something is written. */
export async function fleetStatusOf(
  { broker }: PageRequest,
  environment: Environment | undefined,
): Promise<FleetStatus> {
  const cache = obtain(kept, broker.db.engine, () => new Cache(KEPT_STATUSES));
  const key = [await revisionOf(broker.db), environment?.uuid, broker.baseUrl].join();
  const fleetStatus = await cache.fetch(key, () => readFleetStatus(broker, environment));
  if (fleetStatus.rows.some(({ isProving }) => isProving)) cache.delete(key);
  return fleetStatus;
}
