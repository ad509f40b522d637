import type { Finding, Route } from '../../finding/finding.ts';
import type { Loss } from '../../schema/types.ts';
import type { RowKind } from './bounded-table.ts';
import { addHistograms, type Histogram } from './histogram.ts';

export interface Place {
  /** The position of `file` among the recordings. */
  order: number;
  file: string;
  line: number;
}

export function comparePlaces(a: Place, b: Place): number {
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
const OTHERS = '**';
const OTHER_STREAMS = streamOf({ from: OTHERS, to: OTHERS, type: OTHERS }, '');

const MAX_PATH_LENGTH = 200;

export function clipPath(path: string): string {
  if (path.length <= MAX_PATH_LENGTH) return path;
  // A copy, because a slice would keep the whole of a huge key in memory.
  return `${Buffer.from(path.slice(0, MAX_PATH_LENGTH)).toString()}…`;
}

export interface StreamRow {
  stream: Stream;
  isChecked: boolean;
  messages: number;
  violations: number;
  /** Messages with a redacted place. */
  redacted: number;
  /** Those of them whose whole body is redacted. */
  whollyRedacted: number;
  first: Place;
  losses?: Loss[];
  window?: { start: number; end: number };
  timeline?: Histogram;
}

export function widenWindow(row: StreamRow, start: number, end: number): void {
  const window = (row.window ??= { start, end });
  window.start = Math.min(window.start, start);
  window.end = Math.max(window.end, end);
}

export const STREAM_ROWS: RowKind<StreamRow> = {
  limit: 5000,
  keyOf: ({ stream }) => stream,
  isMinor: ({ isChecked }) => !isChecked,
  add(into, row) {
    into.messages += row.messages;
    into.violations += row.violations;
    into.redacted += row.redacted;
    into.whollyRedacted += row.whollyRedacted;
    if (comparePlaces(row.first, into.first) < 0) into.first = row.first;
    if (row.window) widenWindow(into, row.window.start, row.window.end);
    if (row.timeline) into.timeline = addHistograms(into.timeline, row.timeline);
  },
  coarsen: [(row) => ({ ...row, stream: OTHER_STREAMS, losses: undefined })],
};

/** The messages of one stream that share a finding. */
export interface GroupRow {
  stream: Stream;
  /** With `*` for array indices and record keys. */
  path: string;
  count: number;
  first: Place;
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
    if (comparePlaces(row.first, into.first) < 0) {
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
  coarsen: [(row) => ({ ...row, path: row.code && `/${OTHERS}` })],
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
