import type { Finding } from '../../../model/finding.ts';
import type { Loss } from '../../../schema/types.ts';
import type { LinePosition } from '../../../traffic/sources/source.ts';
import type { RowKind } from './bounded-table.ts';
import { addHistograms, type Histogram } from './histogram.ts';
import type { Route } from '../../../model/route.ts';

export function comparePositions(a: LinePosition, b: LinePosition): number {
  return a.order - b.order || a.line - b.line;
}

/** A route as one side recorded it, as one text: `[from, to, type, side]` in JSON. */
export type Stream = string;

export function streamOf({ from, to, type }: Route, side: string): Stream {
  return JSON.stringify([from, to, type, side]);
}

export function parseStream(stream: Stream): { route: Route; side: string } {
  const [from, to, type, side] = JSON.parse(stream) as [string, string, string, string];
  return { route: { from, to, type }, side };
}

/** Stands for the names or places that there was no room to list. */
export const OTHERS = '**';
export const OTHER_STREAMS = streamOf({ from: OTHERS, to: OTHERS, type: OTHERS }, '');

const USUAL_SIDES = new Set(['', 'sender', 'receiver', 'proxy']);

/** The same route. A log may name any number of sides, and the unusual ones become one. */
function withUsualSide(stream: Stream): Stream {
  const { route, side } = parseStream(stream);
  return USUAL_SIDES.has(side) ? stream : streamOf(route, OTHERS);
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

export interface StreamRow {
  stream: Stream;
  isChecked: boolean;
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

export function widenWindow(row: Pick<StreamRow, 'window'>, start: number, end: number): void {
  const window = (row.window ??= { start, end });
  window.start = Math.min(window.start, start);
  window.end = Math.max(window.end, end);
}

export const STREAM_ROWS: RowKind<StreamRow> = {
  limit: 20_000,
  keyOf: ({ stream }) => stream,
  isMinor: ({ isChecked }) => !isChecked,
  add(into, row) {
    into.messages += row.messages;
    into.violations += row.violations;
    into.isUnproved ||= row.isUnproved;
    if (row.offSchema !== undefined) into.offSchema = (into.offSchema ?? 0) + row.offSchema;
    if (row.hidden.length > 0) into.hidden = uniteHidden([into.hidden, row.hidden]);
    into.redacted += row.redacted;
    into.whollyRedacted += row.whollyRedacted;
    if (comparePositions(row.first, into.first) < 0) into.first = row.first;
    if (row.window) widenWindow(into, row.window.start, row.window.end);
    if (row.timeline) into.timeline = addHistograms(into.timeline, row.timeline);
  },
  coarsen: [
    (row) =>
      row.isNamed
        ? { ...row, stream: withUsualSide(row.stream) }
        : { ...row, stream: OTHER_STREAMS, losses: undefined, validated: undefined },
  ],
};

/** The messages of one stream that share a finding. */
export interface GroupRow {
  stream: Stream;
  /** With `*` for array indices and record keys. */
  path: string;
  count: number;
  first: LinePosition;
  /** As it was found at `first`. */
  finding: Omit<Finding, 'path' | 'group'>;
  /** Whose schema the first message broke. */
  against: 'receiver' | 'sender';
  timeline?: Histogram;
  /** The message at `first`, as a small and redacted line. */
  sample?: string;
}

function otherPlaces(row: GroupRow): GroupRow {
  const { code, severity } = row.finding;
  const message = 'stands for further places, too many to list.';
  const fix = 'Mend the findings that are listed, then replay again.';
  const finding = { code, severity, message, fix };
  return { ...row, path: `/${OTHERS}`, finding, against: 'receiver', sample: undefined };
}

/** Their paths end in a key that the sender chose, so there can be any number of them. */
const STRAY_KEY_CODES = new Set(['extra-field', 'lookalike-field', 'renamed-field']);

export const GROUP_ROWS: RowKind<GroupRow> = {
  limit: 1000,
  keyOf: ({ stream, path, finding: { code, severity } }) => `${stream}${severity} ${code} ${path}`,
  isMinor: ({ finding }) => STRAY_KEY_CODES.has(finding.code),
  add(into, row) {
    into.count += row.count;
    if (comparePositions(row.first, into.first) < 0) {
      [into.first, into.finding, into.against] = [row.first, row.finding, row.against];
      into.sample = row.sample;
    }
    if (row.timeline) into.timeline = addHistograms(into.timeline, row.timeline);
  },
  coarsen: [otherPlaces, (row) => ({ ...row, stream: OTHER_STREAMS })],
};

/** The messages of one stream that a pact rejects, before waivers. */
export interface RejectionRow {
  stream: Stream;
  content: string;
  /** The live pact that accepts them, or nothing where that was not asked. */
  liveContent: string;
  /** Nothing in the row that counts the messages themselves. */
  code: string;
  path: string;
  message: string;
  fix: string;
  count: number;
}

export const REJECTION_ROWS: RowKind<RejectionRow> = {
  limit: 10_000,
  keyOf: ({ stream, content, liveContent, code, path }) =>
    `${stream}${content} ${liveContent} ${code} ${path}`,
  isMinor: ({ code }) => code !== '',
  add(into, row) {
    into.count += row.count;
    // Any wording will do, as long as the choice does not depend on the order.
    if (row.message + row.fix < into.message + into.fix)
      [into.message, into.fix] = [row.message, row.fix];
  },
  coarsen: [
    (row) => {
      // The depth stays, so that a waiver fits only if it fits every place that the row stands for.
      const path = row.path.replace(/\/[^/]*/g, `/${OTHERS}`);
      return { ...row, stream: withUsualSide(row.stream), path };
    },
  ],
};

/** How often something stands at one place in the messages of one stream. */
export interface DriftRow {
  stream: Stream;
  /** `parent` counts the objects that could hold the optional field at `path`. */
  kind: 'parent' | 'optional' | 'null' | 'value' | 'undeclared';
  path: string;
  /** For `value`, one that the schema lists, as JSON. Nothing stands for all that it does not. */
  value: string;
  count: number;
}

export const DRIFT_ROWS: RowKind<DriftRow> = {
  limit: 20_000,
  keyOf: ({ stream, kind, path, value }) => `${stream}${kind} ${value} ${path}`,
  isMinor: ({ kind }) => kind === 'undeclared',
  add: (into, row) => void (into.count += row.count),
  coarsen: [
    (row) => ({ ...row, path: `/${OTHERS}`, value: '' }),
    (row) => ({ ...row, stream: OTHER_STREAMS }),
  ],
};

/** Stands for each name of a route that a recorder could not tell. */
export const UNKNOWN_ROUTE: Route = { from: '*', to: '*', type: '*' };

/** The messages of one route that recorders lost for one reason. */
export interface GapRow {
  stream: Stream;
  reason: string;
  /** The route has a contract, or is not known. */
  mayBeContracted: boolean;
  count: number;
  first: LinePosition;
  window?: { start: number; end: number };
}

export const GAP_ROWS: RowKind<GapRow> = {
  limit: 1000,
  keyOf: ({ stream, reason }) => stream + reason,
  isMinor: ({ mayBeContracted }) => !mayBeContracted,
  add(into, row) {
    into.count += row.count;
    if (comparePositions(row.first, into.first) < 0) into.first = row.first;
    if (row.window) widenWindow(into, row.window.start, row.window.end);
  },
  coarsen: [(row) => ({ ...row, stream: OTHER_STREAMS, reason: 'there are too many to list' })],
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
