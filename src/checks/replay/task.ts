import { readMessageLines } from '../../traffic/sources/read-chunks.ts';
import type { Unreadable } from '../../traffic/sources/parse-line.ts';
import type { ReplayEngine } from './engine.ts';
import type { RecordingSlice } from './slices.ts';

/**
 * Work for one thread: a slice to read, or lines that were read from a pipe. Nobody knows yet how
 * many lines come before it, so its places count from its own start, with its `number` as `order`.
 */
export interface ThreadTask {
  number: number;
  slice: RecordingSlice;
  lines?: Uint8Array | Unreadable;
}

/** Gives the task's number of lines. */
export async function runTask(
  engine: ReplayEngine,
  { number, slice, lines }: ThreadTask,
): Promise<number> {
  const given =
    lines instanceof Uint8Array ? Buffer.from(lines.buffer, lines.byteOffset, lines.length) : lines;
  const { file } = slice.recording;
  let count = 0;
  for await (const chunk of given ? [given] : readMessageLines(slice.recording, slice.range)) {
    count += await engine.feed(chunk, { order: number, file, line: count + 1 });
  }
  return count;
}
