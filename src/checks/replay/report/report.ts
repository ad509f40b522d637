import type { LinePosition } from '../../../traffic/sources/source.ts';
import { type Finding, isError } from '../../../model/finding.ts';
import { groupBy, sum } from '../../../support/lists.ts';
import type { Loss } from '../../../schema/types.ts';
import { type ContractedRoute, contractedRoutes, isWhole } from '../contracted.ts';
import { toFilter } from '../filter.ts';
import type { ReplayJob } from '../job.ts';
import {
  comparePositions,
  earliestFirst,
  type GroupRow,
  type MaskedConstraint,
  OTHER_ROUTES,
  parseRouteSide,
  uniteHidden,
  uniteObstacles,
} from '../tally/rows.ts';
import type { Tally } from '../tally/tally.ts';
import { absencesOf, type VanishedType } from './absences.ts';
import { type RouteDoubt, doubtsOf, type RecordingGap, type LineLocation } from './doubts.ts';
import { lacksCoverage, type UncoveredRoute, uncoveredOf } from './coverage.ts';
import type { TimelineStep } from '../../conversation/timeline.ts';
import { conversationsOf, type ConversationsReport, judgedBy } from './conversations.ts';
import { driftOf, type RouteDrift } from './drift.ts';
import { shiftOutcome, type ShiftReport } from './shifts.ts';
import { bySides, type Sides } from './sides.ts';
import { requestOf, type Route, routeKey } from '../../../model/route.ts';
import { type Outcome, worstOf } from '../../../model/outcome.ts';
import { clausesOf } from '../../../contracts/conversation-rules.ts';

/** The messages of one route that share a finding. The wording is that of the first. */
export interface FindingGroup extends Route, Omit<Finding, 'group'> {
  count: number;
  /** The earliest by its time or, where none has one, the first that was read. */
  first: LineLocation;
  /** Its time, in ISO 8601. */
  firstSeen?: string;
  /** Whose schema the first message broke. */
  against: GroupRow['against'];
  /** For a finding about a conversation: the messages around the first. */
  timeline?: TimelineStep[];
}

export interface RouteReport extends Route {
  /** Undecided for a route that has no contract, too. */
  outcome: Outcome;
  /** False when it has neither a contract nor a tool's definition. */
  isChecked: boolean;
  /** Present where it has no contract, and was checked by the tool's definition. */
  isByDefinition?: boolean;
  messages: number;
  violations: number;
  /** Messages with a redacted place, which was not checked. */
  redacted: number;
  first: LineLocation;
  /** Places in its schemas that only the contract's own validator could check. */
  unchecked: Loss[];
  /** Constraints that masks kept from being checked. */
  hidden: MaskedConstraint[];
}

export interface ReplayReport extends Partial<ShiftReport> {
  ok: boolean;
  outcome: Outcome;
  /** Every message that was read, with a contract or without. */
  messages: number;
  /** Messages with an error finding. */
  violations: number;
  /** Messages on routes that have no contract. */
  unmatched: number;
  /** The share of the messages that have a contract or a tool's definition, from 0 to 1. */
  coverage: number;
  /** The share that was asked for. With less, the outcome is broken. */
  minCoverage?: number;
  /** The routes of the unmatched messages, the busiest first. */
  uncovered: UncoveredRoute[];
  /** Lines that are no message. */
  unreadable: number;
  /** Messages that the filter left out. */
  filtered: number;
  /** Lines of a log that are not JSON, and that its `where` leaves out. */
  skipped: number;
  groups: FindingGroup[];
  routes: RouteReport[];
  vanished: VanishedType[];
  doubts: RouteDoubt[];
  gaps: RecordingGap[];
  /** Routes with a contract that never occurred. A published schema may leave one agent open. */
  absent: Omit<ContractedRoute, 'isSilent'>[];
  /** Files that could not be read, or not to their end. */
  unreadableFiles: { file: string; reason: string }[];
  /** Files in the folders that are no recordings. */
  ignoredFiles: { file: string; reason: string }[];
  /** The first of the unreadable lines. */
  unreadableLines: (LineLocation & { reason: string })[];
  /** Absent where the traffic has no conversation and no rule asks for one. */
  conversations?: ConversationsReport;
  /** On request, for each route that has a contract. */
  drift?: RouteDrift[];
}

const locationOf = ({ file, line }: LinePosition): LineLocation => ({ file, line });

export function earliest<Row extends { first: LinePosition }>(rows: readonly Row[]): Row {
  return rows.reduce((a, b) => (earliestFirst(b.first, a.first) < 0 ? b : a));
}

/** In the order of their first lines. Rows come sorted by key, which settles a tie. */
function inReadingOrder<Row extends { first: LinePosition }>(entries: Sides<Row>[]): Sides<Row>[] {
  return entries.sort((a, b) => comparePositions(earliest(a.rows).first, earliest(b.rows).first));
}

const outcomeFrom = (violations: number, isUndecided: boolean): Outcome =>
  violations > 0 ? 'broken' : isUndecided ? 'undecided' : 'holds';

function routesOf(tally: Tally): RouteReport[] {
  const entries = bySides(tally.routes.flat(), ({ isChecked }) => isChecked);
  return inReadingOrder(entries).map((sides) => {
    const { isChecked, first, losses = [] } = earliest(sides.rows);
    const violations = sides.total((row) => row.violations);
    const isUnproved = sides.rows.some((row) => row.isUnproved);
    const hasBodies = sides.rows.some((row) => row.messages > row.whollyRedacted);
    // Named one by one: V8 is slow to add fields after a spread, and there may be 20,000 routes.
    const { from, to, type } = sides.route;
    return {
      from,
      to,
      type,
      outcome: outcomeFrom(violations, !isChecked || !hasBodies || isUnproved),
      isChecked,
      isByDefinition: sides.rows.every((row) => row.isByDefinition) || undefined,
      messages: sides.total((row) => row.messages),
      violations,
      redacted: sides.total((row) => row.redacted),
      first: locationOf(first),
      unchecked: [...new Map(losses.map((loss) => [`${loss.kind} ${loss.path}`, loss])).values()],
      hidden: uniteHidden(sides.rows.map(({ hidden }) => hidden)),
    };
  });
}

/** The rows behind each of a report's groups, in the same order. */
export function groupRows(tally: Tally): Sides<GroupRow>[] {
  const keyOf = ({ path, finding }: GroupRow): string[] => [
    path,
    finding.code,
    finding.severity,
    finding.rule ?? '',
  ];
  return inReadingOrder(bySides(tally.groups.flat(), keyOf));
}

function groupsOf(tally: Tally): FindingGroup[] {
  return groupRows(tally).map((sides) => {
    const { path, first, finding, against, steps } = earliest(sides.rows);
    const { code, severity, message, fix, actual, waived, rule } = finding;
    return {
      ...sides.route,
      code,
      path,
      count: sides.total((row) => row.count),
      first: locationOf(first),
      ...(first.time !== undefined && { firstSeen: new Date(first.time).toISOString() }),
      severity,
      message,
      fix: against === 'definition' ? `${fix} This goes by the tool's definition.` : fix,
      against,
      ...(actual !== undefined && { actual }),
      ...(waived && { waived }),
      ...(rule !== undefined && { rule }),
      ...(steps && { timeline: steps }),
    };
  });
}

function gapsOf(tally: Tally): RecordingGap[] {
  return tally.gaps
    .flat()
    .sort((a, b) => comparePositions(a.first, b.first))
    .map(({ routeSide, window, first, count, reason, mayBeContracted }) => ({
      ...parseRouteSide(routeSide).route,
      count,
      ...(window && {
        start: new Date(window.start).toISOString(),
        end: new Date(window.end).toISOString(),
      }),
      reason,
      mayBeContracted,
      first: locationOf(first),
    }));
}

function filesOf(tally: Tally, areIgnored: boolean): ReplayReport['unreadableFiles'] {
  return tally.files
    .flat()
    .filter(({ isIgnored }) => isIgnored === areIgnored)
    .map(({ file, reason }) => ({ file, reason }));
}

/** What it takes to report a tally once the contracts are out of reach. */
export type ReportScope = Pick<ReplayJob, 'filter' | 'waivers' | 'drift' | 'isSummarised'> & {
  /** The routes whose absence says something. None for a part of the traffic. */
  contracted: ContractedRoute[];
  /** The conversation rules, as their texts. */
  rules?: string[];
  minCoverage?: number;
  shifted?: ShiftReport | undefined;
};

export function scopeOf(job: ReplayJob): ReportScope {
  const { filter, waivers, drift, isSummarised } = job;
  const rules = clausesOf(job.conversations ?? []).flatMap(({ text, isSilent }) =>
    isSilent ? [] : text,
  );
  return { contracted: contractedRoutes(job), rules, filter, waivers, drift, isSummarised };
}

/** Routes that are counted together may hide a renamed one, an unanswered call, or a summary. */
function dependsOnEachRoute({ contracted, isSummarised }: ReportScope, absent: unknown[]): boolean {
  const hasOpenCall = contracted.some((route) => !isWhole(route) && requestOf(route));
  return !!isSummarised || absent.length > 0 || hasOpenCall;
}

/** What a tally comes to. */
export function toReport(
  tally: Tally,
  scope: ReportScope = { contracted: [], filter: toFilter({}) },
): ReplayReport {
  const rows = tally.routes.flat();
  const routes = routesOf(tally);
  const messages = sum(routes, (route) => route.messages);
  const groups = groupsOf(tally);
  const conversations = conversationsOf(tally, scope.rules);
  const breaches = groups.filter((group) => group.against === 'conversation' && isError(group));
  const violations = sum(routes, (route) => route.violations) + sum(breaches, ({ count }) => count);
  const breachesOn = groupBy(breaches, routeKey);
  const unmatched = sum(routes, (route) => (route.isChecked ? 0 : route.messages));
  const { absent, vanished, ...lacks } = absencesOf(
    scope.contracted,
    scope.filter,
    // A renamed tool has a definition too, and its old contract is still never met.
    routes.map((route) => (route.isByDefinition ? { ...route, isChecked: false } : route)),
  );
  const obstructed = bySides(
    rows.filter(({ obstacles }) => obstacles),
    () => '',
  ).map((sides) => ({
    route: sides.route,
    obstacles: uniteObstacles(sides.rows.map(({ obstacles }) => obstacles)),
  }));
  const gaps = gapsOf(tally);
  const hasLostRoutes =
    rows.some(({ routeSide }) => routeSide === OTHER_ROUTES) && dependsOnEachRoute(scope, absent);
  const doubts = doubtsOf({ ...lacks, gaps, obstructed, hasLostRoutes }, scope.waivers);
  const doubted = new Set(doubts.filter(({ waived }) => !waived).map(routeKey));
  for (const group of groups)
    if (group.code === 'unpaired-reply' && !group.waived) doubted.add(routeKey(group));
  for (const route of routes) {
    route.violations += sum(breachesOn.get(routeKey(route)) ?? [], ({ count }) => count);
    if (route.violations > 0) route.outcome = 'broken';
    if (doubted.has(routeKey(route))) route.outcome = outcomeFrom(route.violations, true);
  }
  const { unreadable, filtered } = tally;
  const unreadableFiles = filesOf(tally, false);
  const { minCoverage } = scope;
  const coverage = messages === 0 ? 0 : (messages - unmatched) / messages;
  const ofShifts = scope.shifted && shiftOutcome(scope.shifted);
  // A comparison or a conversation rule needs no contract, but it does not stand in for contracts that were never met.
  const isCompared =
    (ofShifts === 'holds' || judgedBy(conversations) > 0) && scope.contracted.length === 0;
  const ofMessages = lacksCoverage({ messages, coverage, minCoverage })
    ? 'broken'
    : outcomeFrom(
        violations,
        !(isCompared || rows.some((row) => row.isChecked && row.messages > row.whollyRedacted)) ||
          rows.some(({ isUnproved }) => isUnproved) ||
          !!conversations?.isUndecided ||
          unreadable + unreadableFiles.length + vanished.length + doubted.size > 0,
      );
  const outcome = worstOf([ofMessages, ofShifts ?? 'holds']);
  return {
    ok: outcome === 'holds',
    outcome,
    messages,
    violations,
    unmatched,
    coverage,
    ...(minCoverage !== undefined && { minCoverage }),
    uncovered: uncoveredOf(routes),
    unreadable,
    filtered,
    skipped: tally.skipped,
    groups,
    routes,
    vanished,
    doubts,
    gaps,
    absent,
    unreadableFiles,
    ignoredFiles: filesOf(tally, true),
    unreadableLines: tally.unreadableLines.map(({ first, reason }) => ({
      ...locationOf(first),
      reason,
    })),
    ...scope.shifted,
    ...(conversations && { conversations }),
    ...(scope.drift && { drift: driftOf(tally, routes) }),
  };
}
