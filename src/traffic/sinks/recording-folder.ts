import { join } from 'node:path';
import { sum } from '../../support/lists.ts';
import * as disk from './disk-work.ts';
import type { GapLog } from './gap-log.ts';

/** Each of its bytes stands for a KiB of recordings, so any process can add to it without a lock. */
const METER = '.traffic-meter';
const METER_UNIT = 1024;
/** Up to so many files, measuring each is quick. A folder with more is crowded, and has a meter. */
const FEW_FILES = 256;
/** Room is made this much at a time, so that a folder is seldom measured. */
const SPARE_SHARE = 1 / 16;
const SLICE_BYTES = 256 * 1024;

const RECORDINGS_RULE = 'traffic-*.jsonl*';
const IGNORE_RULES = [RECORDINGS_RULE, '/.mask-key', `/${METER}`];
const OUR_FILE = /^traffic-\d{8}T\d{9}Z-[\da-f]{8}-\d+\.jsonl(\.gz)?$/;

/** A name that sorts by time and that no other writer, on any machine, picks. */
export function recordingName(writer: string, number: number): string {
  const time = new Date().toISOString().replace(/[-:.]/g, '');
  return `traffic-${time}-${writer}-${String(number).padStart(4, '0')}.jsonl`;
}

/** Makes the folder, and has git ignore the recordings in it but none of the user's own files. */
export function* prepareFolder(dir: string): disk.Work {
  yield* disk.makeFolder(dir);
  const file = join(dir, '.gitignore');
  const rules = (yield* disk.attempt(disk.readBytes(file)))?.toString();
  const present = rules?.split(/\r?\n/) ?? [];
  const missing = IGNORE_RULES.filter((rule) => !present.includes(rule));
  if (missing.length === 0 || present.includes('*')) return;
  // A full disk leaves an empty file behind.
  const adding = disk.append(file, `${rules ? '' : '/.gitignore'}\n${missing.join('\n')}\n`);
  // A file that already keeps the recordings out of git may be somebody else's, and read-only.
  yield* present.includes(RECORDINGS_RULE) ? disk.attempt(adding) : adding;
}

interface MeasuredFile {
  path: string;
  size: number;
  changed: number;
}

const bytesOf = (files: readonly MeasuredFile[]): number => sum(files, ({ size }) => size);

/** The recordings among `names`, the oldest first. */
function* measure(dir: string, names: readonly string[]): disk.Work<MeasuredFile[]> {
  const ours = names.filter((name) => OUR_FILE.test(name)).sort();
  const files: MeasuredFile[] = [];
  for (let start = 0; start < ours.length; start += FEW_FILES) {
    const paths = ours.slice(start, start + FEW_FILES).map((name) => join(dir, name));
    for (const [index, stats] of (yield* disk.statAll(paths)).entries()) {
      // Another process may be pruning too.
      if (stats)
        files.push({ path: paths[index] as string, size: stats.size, changed: stats.mtimeMs });
    }
  }
  return files.sort((a, b) => a.changed - b.changed);
}

/** Deletes from the start of `files` until the rest take at most `maxBytes`, and gives what they take. */
function* shrink(
  files: readonly MeasuredFile[],
  maxBytes: number,
  beforeRemoval?: (path: string) => disk.Work,
): disk.Work<number> {
  let total = bytesOf(files);
  for (const { path, size } of files) {
    if (total <= maxBytes) break;
    if (beforeRemoval) yield* disk.attempt(beforeRemoval(path));
    yield* disk.attempt(disk.remove(path));
    total -= size;
  }
  return total;
}

const unitsOf = (bytes: number): number => Math.ceil(bytes / METER_UNIT);

function* readMeter(dir: string): disk.Work<number | undefined> {
  const [stats] = yield* disk.statAll([join(dir, METER)]);
  return stats && stats.size * METER_UNIT;
}

function* setMeter(dir: string, bytes: number): disk.Work {
  yield* disk.append(join(dir, METER), '');
  yield* disk.truncate(join(dir, METER), unitsOf(bytes));
}

/** Tells the meter of a crowded folder that a recording grows from one size to another. */
export function* addToMeter(dir: string, before: number, after: number): disk.Work {
  const units = unitsOf(after) - unitsOf(before);
  if (units > 0) yield* disk.append(join(dir, METER), '\0'.repeat(units));
}

/** Whether an even sample says that the folder's recordings take far less than `maxBytes`. */
function* looksRoomy(dir: string, maxBytes: number): disk.Work<boolean> {
  const names = yield* disk.listFolder(dir);
  const stride = Math.ceil(names.length / FEW_FILES);
  const sample = names.filter((_, index) => index % stride === 0);
  return bytesOf(yield* measure(dir, sample)) * stride < maxBytes / 2;
}

/** The meter may say too much, since it is not told of files that others delete. Measuring mends that. */
function* pruneCrowded(dir: string, maxBytes: number): disk.Work<number> {
  const lowMark = maxBytes * (1 - SPARE_SHARE);
  const metered = yield* readMeter(dir);
  if (metered !== undefined && metered <= maxBytes) return metered;
  // A folder that has no meter yet is taken as just pruned, and is measured when that room is used up.
  const isPutOff = metered === undefined && (yield* looksRoomy(dir, maxBytes));
  const left = isPutOff
    ? lowMark
    : yield* shrink(yield* measure(dir, yield* disk.listFolder(dir)), lowMark);
  const meanwhile = Math.max(0, ((yield* readMeter(dir)) ?? 0) - (metered ?? 0));
  yield* setMeter(dir, left + meanwhile);
  return left;
}

export interface FolderUsage {
  /** What the recordings take, or more. */
  bytes: number;
  /** Whatever is written must be added to the meter. */
  isCrowded: boolean;
}

/** Deletes the oldest recordings, of any process, until the rest take at most `maxBytes`. */
export function* pruneFolder(dir: string, maxBytes: number): disk.Work<FolderUsage> {
  const names = yield* disk.listSome(dir, FEW_FILES + 1);
  if (names.length > FEW_FILES)
    return { bytes: yield* pruneCrowded(dir, maxBytes), isCrowded: true };
  if (names.includes(METER)) yield* disk.attempt(disk.remove(join(dir, METER)));
  return { bytes: yield* shrink(yield* measure(dir, names), maxBytes), isCrowded: false };
}

/** Counts a recording's messages as lost, a slice at a time. */
function* countAsLost(path: string, gaps: GapLog): disk.Work {
  const reason = 'the disk was full before maxDiskBytes was reached, so the oldest were deleted';
  // The lines of a file that was compressed since cannot be counted here.
  if (path.endsWith('.gz')) return gaps.addMessage(undefined, reason);
  const bytes = yield* disk.readBytes(path);
  for (let start = 0; start < bytes.length;) {
    const end = bytes.indexOf('\n', start + SLICE_BYTES) + 1 || bytes.length;
    gaps.addLines(bytes.toString('utf8', start, end), reason);
    start = end;
    yield* disk.pause();
  }
}

/**
 * Deletes the oldest recordings from a full disk. Unlike the cap, nobody asked for that, so it
 * leaves a gap. False if deleting them all would not make room for `bytes`.
 */
export function* makeRoom(dir: string, bytes: number, gaps: GapLog): disk.Work<boolean> {
  const files = yield* measure(dir, yield* disk.listFolder(dir));
  const total = bytesOf(files);
  if (total === 0 || total + (yield* disk.freeBytes(dir)) < bytes) return false;
  const maxBytes = Math.max(0, total - Math.max(bytes, total * SPARE_SHARE));
  yield* shrink(files, maxBytes, (path) => countAsLost(path, gaps));
  // A file that cannot be deleted must not be tried for ever.
  const oldest = files.find(({ size }) => size > 0) as MeasuredFile;
  const [left] = yield* disk.statAll([oldest.path]);
  return left === undefined;
}
