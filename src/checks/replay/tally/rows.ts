import type { Finding } from '../../../model/finding.ts';
import type { Loss } from '../../../schema/types.ts';
import type { LinePosition } from '../../../traffic/sources/source.ts';
import { type Counts, VERDICTS } from '../../conversation/verdict-counter.ts';
import type { TimelineStep } from '../../conversation/timeline.ts';
import type { RowKind } from './bounded-table.ts';
import { addHistograms, type Histogram } from './histogram.ts';
import { type Route, routeKey, routeOfKey } from '../../../model/route.ts';

export function comparePositions(a: LinePosition, b: LinePosition): number {
  return a.order - b.order || a.line - b.line;
}

/** By time, since rotated logs are not read in its order. A line without a time comes last. */
export function earliestFirst(a: LinePosition, b: LinePosition): number {
  return (a.time ?? Infinity) - (b.time ?? Infinity) || comparePositions(a, b);
}

/** A route as one side recorded it: the route's key, and on a second line the side as JSON. */
export type RouteSide = string;

export const routeSideOf = (route: Route, side: string): RouteSide =>
  `${routeKey(route)}\n${JSON.stringify(side)}`;

export function parseRouteSide(routeSide: RouteSide): { route: Route; side: string } {
  const [key = '', side = ''] = routeSide.split('\n');
  return { route: routeOfKey(key), side: JSON.parse(side) as string };
}

/** Stands for the names or places that there was no room to list. */
const OTHERS = '**';
export const OTHER_ROUTES = routeSideOf({ from: OTHERS, to: OTHERS, type: OTHERS }, '');

const USUAL_SIDES = new Set(['', 'sender', 'receiver', 'proxy']);

/** The same route. A log may name any number of sides, and the unusual ones become one. */
function withUsualSide(routeSide: RouteSide): RouteSide {
  const { route, side } = parseRouteSide(routeSide);
  return USUAL_SIDES.has(side) ? routeSide : routeSideOf(route, OTHERS);
}

const MAX_PATH_LENGTH = 200;

export function clipPath(path: string): string {
  if (path.length <= MAX_PATH_LENGTH) return path;
  // A copy, because a slice would keep the whole of a huge key in memory.
  return `${Buffer.from(path.slice(0, MAX_PATH_LENGTH)).toString()}…`;
}

/** A constraint that could not be checked, because a mask stands in the value's place. */
export interface MaskedConstraint {
  path: string;
  constraint: string;
}

const MAX_HIDDEN = 100;

/** Which of them are kept does not depend on the order in which they came. */
export function uniteHidden(lists: readonly MaskedConstraint[][]): MaskedConstraint[] {
  const byKey = new Map(lists.flat().map((each) => [`${each.path} ${each.constraint}`, each]));
  const sorted = [...byKey].sort(([a], [b]) => (a < b ? -1 : 1));
  return sorted.slice(0, MAX_HIDDEN).map(([, hidden]) => hidden);
}

/** What keeps a route from being held against the right schema, each with its cause. */
export type Obstacles = Partial<Record<'ambiguous-name' | 'unreadable-definition', string>>;

/** Which cause is kept does not depend on the order in which they came. */
export function uniteObstacles(all: readonly (Obstacles | undefined)[]): Obstacles {
  const entries = all.flatMap((each) => Object.entries(each ?? {}));
  return Object.fromEntries(entries.sort(([, a], [, b]) => (a < b ? 1 : -1)));
}

export interface RouteRow {
  routeSide: RouteSide;
  isChecked: boolean;
  /** It has no contract, and was checked by the tool's definition. */
  isByDefinition?: boolean;
  obstacles?: Obstacles;
  /** A contract names both its agents, so its counts are never merged with another route's. */
  isNamed: boolean;
  /** A receiver has a rule that no validator has applied and no waiver excuses. */
  isUnproved: boolean;
  messages: number;
  violations: number;
  /** Messages that broke the sender's published schema, before waivers. Absent if it has none. */
  offSchema?: number;
  /** Messages with a redacted place. */
  redacted: number;
  /** Those of them whose whole body is redacted. */
  whollyRedacted: number;
  first: LinePosition;
  losses?: Loss[];
  hidden: MaskedConstraint[];
  /** The contents of the pacts whose own validators judged the messages. */
  validated?: string[];
  window?: { start: number; end: number };
  timeline?: Histogram;
}

export function widenWindow(row: Pick<RouteRow, 'window'>, start: number, end: number): void {
  const window = (row.window ??= { start, end });
  window.start = Math.min(window.start, start);
  window.end = Math.max(window.end, end);
}

export const ROUTE_ROWS: RowKind<RouteRow> = {
  limit: 20_000,
  keyOf: ({ routeSide }) => routeSide,
  isMinor: ({ isChecked }) => !isChecked,
  add(into, row) {
    into.messages += row.messages;
    into.violations += row.violations;
    into.isUnproved ||= row.isUnproved;
    if (!row.isByDefinition) into.isByDefinition = undefined;
    if (row.obstacles) into.obstacles = uniteObstacles([into.obstacles, row.obstacles]);
    if (row.offSchema !== undefined) into.offSchema = (into.offSchema ?? 0) + row.offSchema;
    if (row.hidden.length > 0) into.hidden = uniteHidden([into.hidden, row.hidden]);
    into.redacted += row.redacted;
    into.whollyRedacted += row.whollyRedacted;
    if (earliestFirst(row.first, into.first) < 0) into.first = row.first;
    if (row.window) widenWindow(into, row.window.start, row.window.end);
    if (row.timeline) into.timeline = addHistograms(into.timeline, row.timeline);
  },
  coarsen: [
    (row) =>
      row.isNamed
        ? { ...row, routeSide: withUsualSide(row.routeSide) }
        : { ...row, routeSide: OTHER_ROUTES, losses: undefined, validated: undefined },
  ],
};

/** The messages of one route that share a finding. */
export interface GroupRow {
  routeSide: RouteSide;
  /** With `*` for array indices and record keys. */
  path: string;
  count: number;
  first: LinePosition;
  /** As it was found at `first`. */
  finding: Omit<Finding, 'path' | 'group'>;
  /** Whose schema the first message broke. */
  against: 'receiver' | 'sender' | 'definition' | 'conversation';
  /** For a conversation: the messages around the first. */
  steps?: TimelineStep[];
  timeline?: Histogram;
  /** The message at `first`, as a small and redacted line. */
  sample?: string;
}

function otherPlaces(row: GroupRow): GroupRow {
  const { code, severity } = row.finding;
  const message = 'stands for further places, too many to list.';
  const fix = 'Mend the findings that are listed, then replay again.';
  const finding = { code, severity, message, fix };
  const against = row.against === 'conversation' ? row.against : 'receiver';
  const { routeSide, count, first, timeline } = row;
  return { routeSide, path: `/${OTHERS}`, count, first, finding, against, timeline };
}

/** Their paths end in a key that the sender chose, so there can be any number of them. */
const STRAY_KEY_CODES = new Set([
  'extra-field',
  'lookalike-field',
  'renamed-field',
  'wrapped-fields',
]);

export const GROUP_ROWS: RowKind<GroupRow> = {
  limit: 1000,
  keyOf: ({ routeSide, path, finding: { code, severity, rule = '' } }) =>
    `${routeSide}${severity} ${code} ${path}\n${rule}`,
  isMinor: ({ finding }) => STRAY_KEY_CODES.has(finding.code),
  add(into, row) {
    into.count += row.count;
    if (earliestFirst(row.first, into.first) < 0) {
      [into.first, into.finding, into.against] = [row.first, row.finding, row.against];
      [into.sample, into.steps] = [row.sample, row.steps];
    }
    if (row.timeline) into.timeline = addHistograms(into.timeline, row.timeline);
  },
  coarsen: [otherPlaces, (row) => ({ ...row, routeSide: OTHER_ROUTES })],
};

/** The messages of one route that a pact rejects, before waivers. */
export interface RejectionRow {
  routeSide: RouteSide;
  content: string;
  /** The live pact that accepts them, or nothing where that was not asked. */
  liveContent: string;
  /** Nothing in the row that counts the messages themselves. */
  code: string;
  path: string;
  rule?: string | undefined;
  message: string;
  fix: string;
  count: number;
  /** The time of the earliest that has one. */
  since?: number | undefined;
}

export const REJECTION_ROWS: RowKind<RejectionRow> = {
  limit: 10_000,
  keyOf: ({ routeSide, content, liveContent, code, path, rule = '' }) =>
    `${routeSide}${content} ${liveContent} ${code} ${path}\n${rule}`,
  isMinor: ({ code }) => code !== '',
  add(into, row) {
    into.count += row.count;
    if (row.since !== undefined) into.since = Math.min(row.since, into.since ?? Infinity);
    // Any wording will do, as long as the choice does not depend on the order.
    if (row.message + row.fix < into.message + into.fix)
      [into.message, into.fix] = [row.message, row.fix];
  },
  coarsen: [
    (row) => {
      // The depth stays, so that a waiver fits only if it fits every place that the row stands for.
      const path = row.path.replace(/\/[^/]*/g, `/${OTHERS}`);
      return { ...row, routeSide: withUsualSide(row.routeSide), path };
    },
  ],
};

/** How often something stands at one place in the messages of one route. */
export interface DriftRow {
  routeSide: RouteSide;
  /** `parent` counts the objects that could hold the optional field at `path`. */
  kind: 'parent' | 'optional' | 'null' | 'value' | 'undeclared';
  path: string;
  /** For `value`, one that the schema lists, as JSON. Nothing stands for all that it does not. */
  value: string;
  count: number;
}

export const DRIFT_ROWS: RowKind<DriftRow> = {
  limit: 20_000,
  keyOf: ({ routeSide, kind, path, value }) => `${routeSide}${kind} ${value} ${path}`,
  isMinor: ({ kind }) => kind === 'undeclared',
  add: (into, row) => void (into.count += row.count),
  coarsen: [
    (row) => ({ ...row, path: `/${OTHERS}`, value: '' }),
    (row) => ({ ...row, routeSide: OTHER_ROUTES }),
  ],
};

/** Stands for each name of a route that a recorder could not tell. */
export const UNKNOWN_ROUTE: Route = { from: '*', to: '*', type: '*' };

/** The messages of one route that recorders lost for one reason. */
export interface GapRow {
  routeSide: RouteSide;
  reason: string;
  /** The route has a contract, or is not known. */
  mayBeContracted: boolean;
  count: number;
  first: LinePosition;
  window?: { start: number; end: number };
}

export const GAP_ROWS: RowKind<GapRow> = {
  limit: 1000,
  keyOf: ({ routeSide, reason }) => routeSide + reason,
  isMinor: ({ mayBeContracted }) => !mayBeContracted,
  add(into, row) {
    into.count += row.count;
    if (comparePositions(row.first, into.first) < 0) into.first = row.first;
    if (row.window) widenWindow(into, row.window.start, row.window.end);
  },
  coarsen: [(row) => ({ ...row, routeSide: OTHER_ROUTES, reason: 'there are too many to list' })],
};

/** In place of a rule: that the calls of replies were seen, where a rule reads `request`. */
export const PAIRING = '';

/** What one conversation rule came to on one route. */
export interface RuleRow {
  routeSide: RouteSide;
  rule: string;
  /** It is only counted for the broker. */
  isSilent?: boolean | undefined;
  counts: Counts;
  window?: { start: number; end: number } | undefined;
}

export const RULE_ROWS: RowKind<RuleRow> = {
  limit: 20_000,
  keyOf: ({ routeSide, rule }) => routeSide + rule,
  isMinor: () => false,
  add(into, row) {
    for (const verdict of VERDICTS) into.counts[verdict] += row.counts[verdict];
    if (row.window) widenWindow(into, row.window.start, row.window.end);
  },
  coarsen: [(row) => ({ ...row, routeSide: OTHER_ROUTES })],
};

/** A file that was not read, or not to its end. */
export interface FileRow {
  file: string;
  reason: string;
  /** It is known to be no recording. */
  isIgnored: boolean;
}

export const FILE_ROWS: RowKind<FileRow> = {
  limit: 1000,
  keyOf: ({ file }) => file,
  isMinor: ({ isIgnored }) => isIgnored,
  add(into, row) {
    if (row.reason < into.reason) into.reason = row.reason;
  },
  coarsen: [(row) => ({ ...row, file: OTHERS, reason: 'stands for more, too many to list' })],
};
