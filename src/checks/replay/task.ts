import { readMessageLines } from '../../traffic/sources/read-chunks.ts';
import type { Unreadable } from '../../traffic/sources/parse-line.ts';
import type { Engine } from './engine.ts';
import type { Part } from './parts.ts';

/**
 * Work for one thread: a part to read, or lines that were read from a pipe. Nobody knows yet how
 * many lines come before it, so its places count from its own start, with its `number` as `order`.
 */
export interface Task {
  number: number;
  part: Part;
  lines?: Uint8Array | Unreadable;
}

/** Gives the task's number of lines. */
export async function runTask(engine: Engine, { number, part, lines }: Task): Promise<number> {
  const given =
    lines instanceof Uint8Array ? Buffer.from(lines.buffer, lines.byteOffset, lines.length) : lines;
  const { file } = part.recording;
  let count = 0;
  for await (const chunk of given ? [given] : readMessageLines(part.recording, part.range)) {
    count += await engine.feed(chunk, { order: number, file, line: count + 1 });
  }
  return count;
}
