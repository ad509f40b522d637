import { feedFile } from '../../traffic/sources/file-source.ts';
import { readMessageLines } from '../../traffic/sources/read-chunks.ts';
import type { Unreadable } from '../../traffic/sources/parse-line.ts';
import type { Purpose, ReplayEngine } from './engine.ts';
import type { RecordingSlice } from './slices.ts';

/**
 * Work for one thread: a slice to read, or lines that were read from a pipe. Nobody knows yet how
 * many lines come before it, so its positions count from its own start, with its `number` as `order`.
 */
export interface ThreadTask {
  number: number;
  slice: RecordingSlice;
  lines?: Uint8Array | Unreadable;
  purpose: Purpose;
}

/** Gives the task's number of lines. */
export function runTask(
  engine: ReplayEngine,
  { number, slice, lines, purpose }: ThreadTask,
): Promise<number> {
  engine.purpose = purpose;
  const given =
    lines instanceof Uint8Array ? Buffer.from(lines.buffer, lines.byteOffset, lines.length) : lines;
  const chunks = given ? [given] : readMessageLines(slice.recording, slice.range);
  return feedFile(engine, chunks, { order: number, file: slice.recording.file });
}
