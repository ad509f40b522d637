import { closeSync, createReadStream, readSync } from 'node:fs';
import { fileError, reasonOf } from '../../support/files/read-document.ts';
import { countLines, NEWLINE, MAX_LINE_BYTES } from '../../support/lines.ts';
import { DamagedData, decompressed } from './decompress.ts';
import { asLines } from './documents.ts';
import { type Recording, STANDARD_INPUT } from './list-recordings.ts';
import { openRecording } from './open-recording.ts';
import { OVERLONG, type Unreadable } from './parse-line.ts';
import { recognise } from './recognise.ts';
import type { Chunk } from './source.ts';

/** Small enough to stay in the processor's cache from the read to the check. */
const BLOCK_BYTES = 256 * 1024;
/** Large buffers start 16 bytes into a page. AMD processors copy to there four times as slowly. */
const SKEW = 1024;

/** The lines that start at or after `start` and before `end`. */
export interface ByteRange {
  start: number;
  end: number;
}

const spareBlocks: Buffer[] = [];

/** The file's bytes from `start` on, each block in the same memory as the one before. */
async function* blocksFrom(recording: Recording, start: number): AsyncGenerator<Buffer> {
  const descriptor = openRecording(recording);
  const block = spareBlocks.pop() ?? Buffer.allocUnsafeSlow(SKEW + BLOCK_BYTES).subarray(SKEW);
  try {
    for (let position = start; ;) {
      const length = readSync(descriptor, block, 0, block.length, position);
      if (length === 0 && position < (recording.size ?? 0)) {
        throw new Error('was cut short before all of it was read');
      }
      if (length === 0) return;
      position += length;
      yield block.subarray(0, length);
    }
  } finally {
    spareBlocks.push(block);
    closeSync(descriptor);
  }
}

async function* blocksOfRange(
  recording: Recording,
  { start, end }: ByteRange,
): AsyncGenerator<Buffer> {
  let position = Math.max(start - 1, 0);
  let isInside = start === 0;
  for await (const block of blocksFrom(recording, position)) {
    const lastOwned = end - 1 - position;
    position += block.length;
    const from = isInside ? 0 : block.indexOf(NEWLINE) + 1;
    if (!isInside && (from || block.length) > lastOwned) return;
    isInside ||= from > 0;
    if (!isInside) continue;
    const to = lastOwned < block.length ? block.indexOf(NEWLINE, Math.max(lastOwned, 0)) + 1 : 0;
    yield block.subarray(from, to || block.length);
    if (to > 0) return;
  }
}

/** Gathers a line that spans blocks. Only the part of its buffer that gets used takes memory. */
class BegunLine {
  length = 0;
  readonly #bytes = Buffer.allocUnsafeSlow(MAX_LINE_BYTES + 1);

  append(bytes: Buffer): void {
    if (this.length + bytes.length <= this.#bytes.length) this.#bytes.set(bytes, this.length);
    this.length += bytes.length;
  }

  finish(rest: Buffer): Chunk {
    this.append(rest);
    const { length } = this;
    this.length = 0;
    return length > this.#bytes.length ? OVERLONG : this.#bytes.subarray(0, length);
  }
}

const spareLines: BegunLine[] = [];

export async function* wholeLines(blocks: AsyncIterable<Buffer>): AsyncGenerator<Chunk> {
  const begun = spareLines.pop() ?? new BegunLine();
  for await (const block of blocks) {
    const end = block.lastIndexOf(NEWLINE) + 1;
    const start = begun.length > 0 ? block.indexOf(NEWLINE) + 1 : 0;
    if (start > 0) yield begun.finish(block.subarray(0, start));
    if (end > start) yield block.subarray(start, end);
    begun.append(block.subarray(end));
  }
  if (begun.length > 0) yield begun.finish(Buffer.of(NEWLINE));
  spareLines.push(begun);
}

/** All its bytes, decompressed. A block is valid until the next one is asked for. */
export function readBlocks(recording: Recording): AsyncGenerator<Buffer> {
  const { file, size } = recording;
  if (size !== undefined) return decompressed(blocksFrom(recording, 0));
  return decompressed(file === STANDARD_INPUT ? process.stdin : createReadStream(file));
}

/** What a failed read means for a recording. A pipe that fails ends the run. */
export function unreadableBy({ file, size }: Recording, error: unknown): Unreadable {
  if (error instanceof DamagedData) return { reason: error.message };
  if (size === undefined) throw fileError(file, error);
  return { reason: reasonOf(error), isFile: true };
}

async function* chunksOf(
  recording: Recording,
  chunks: AsyncIterable<Chunk>,
): AsyncGenerator<Chunk> {
  const { fault } = recording;
  if (fault) return yield { reason: fault, isFile: true };
  try {
    yield* chunks;
  } catch (error) {
    yield unreadableBy(recording, error);
  }
}

/** Streams the lines of a file, or of a range of a seekable one, in bounded memory. */
export function readChunks(recording: Recording, range?: ByteRange): AsyncGenerator<Chunk> {
  const blocks = range ? blocksOfRange(recording, range) : readBlocks(recording);
  return chunksOf(recording, wholeLines(blocks));
}

async function* messageLines(recording: Recording): AsyncGenerator<Chunk> {
  if (recording.isMapped) return yield* wholeLines(asLines(readBlocks(recording)));
  const { format, blocks } = await recognise(readBlocks(recording));
  if (!format) return yield* wholeLines(asLines(blocks));
  recording.isTrace = true;
  const { linesOfTraces } = await import('../traces/trace-lines.ts');
  for await (const [, chunk] of linesOfTraces([recording], { format, blocks })) yield chunk;
}

/** The same, with one message on each line even where the file is a JSON array, indented or a trace. */
export function readMessageLines(recording: Recording, range?: ByteRange): AsyncGenerator<Chunk> {
  if (range) return readChunks(recording, range);
  return chunksOf(recording, messageLines(recording));
}

/** The files that are traces, compressed ones too. They are to be read together, by `readTraces`. */
export async function tracesAmong(recordings: readonly Recording[]): Promise<Set<Recording>> {
  const traces = new Set<Recording>();
  for (const recording of recordings) {
    if (recording.isTrace) traces.add(recording);
    if (!recording.isCompressed || recording.isMapped) continue;
    const blocks = readBlocks(recording);
    if ((await recognise(blocks)).format) traces.add(recording);
    await blocks.return(undefined);
  }
  return traces;
}

/** The lines of trace files, among which one trace may be spread. */
export async function* readTraces(
  recordings: readonly Recording[],
): AsyncGenerator<[file: string, chunk: Chunk]> {
  if (recordings.length === 0) return;
  const { linesOfTraces } = await import('../traces/trace-lines.ts');
  yield* linesOfTraces(recordings);
}

/** How many lines start before the byte `offset` of a file. */
export async function countLinesBefore(file: string, offset: number): Promise<number> {
  let lines = 0;
  for await (const block of blocksOfRange({ file, isSeekable: true }, { start: 0, end: offset })) {
    lines += countLines(block);
  }
  return lines;
}
