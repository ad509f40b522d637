import { createReadStream } from 'node:fs';
import { addAbortSignal } from 'node:stream';
import { InputError } from '../../support/input-error.ts';
import { DamagedData, decoderFor, decompressed, peek } from './decompress.ts';
import { asLines, HEAD_BYTES, isDocument } from './documents.ts';
import { traceFormatOf } from './recognise.ts';
import { feedFile } from './file-source.ts';
import { followFiles } from './follow-files.ts';
import { listRecordings, STANDARD_INPUT } from './list-recordings.ts';
import { wholeLines } from './read-chunks.ts';
import type { Chunk, LineReader, TrafficSource } from './source.ts';

const CHECKPOINT_MS = 200;

/** A pipe that is stopped ends with an error, so that a half-written line is not taken for a whole one. */
async function* untilStopped<Item>(items: AsyncIterable<Item>): AsyncGenerator<Item> {
  try {
    yield* items;
  } catch (error) {
    if ((error as Error).name !== 'AbortError') throw error;
  }
}

/** The first block must tell the format, since the next may be long in coming. */
async function* chunksOfPipe(
  file: string,
  pipe: AsyncIterable<Buffer>,
  isMapped: boolean,
): AsyncGenerator<Chunk> {
  const first = await peek(pipe, 1);
  const { head, blocks } = decoderFor(first.head)
    ? await peek(decompressed(first.blocks), HEAD_BYTES)
    : first;
  const format = !isMapped && traceFormatOf(head);
  if (!format) return yield* wholeLines(isDocument(head) ? asLines(blocks) : blocks);
  const { linesOfTraces } = await import('../traces/trace-lines.ts');
  const begun = { format, blocks: untilStopped(blocks) };
  for await (const [, chunk] of linesOfTraces([{ file, isSeekable: false }], begun)) yield chunk;
}

function followPipe(file: string, stop: AbortSignal, isMapped: boolean): TrafficSource {
  return {
    async read(reader) {
      const pipe = file === STANDARD_INPUT ? process.stdin : createReadStream(file);
      const chunks = untilStopped(chunksOfPipe(file, addAbortSignal(stop, pipe), isMapped));
      try {
        await feedFile(reader, chunks, { order: 0, file });
      } catch (error) {
        if (!(error instanceof DamagedData)) throw error;
        await reader.feed({ reason: error.message, isFile: true }, { order: 0, file, line: 1 });
      }
    },
  };
}

/** Reads `source` with a checkpoint soon after any line, and never in the middle of a chunk. */
async function readWithCheckpoints(source: TrafficSource, reader: LineReader): Promise<void> {
  let [isFeeding, hasNews] = [false, false];
  const timer = setInterval(() => {
    if (isFeeding || !hasNews) return;
    hasNews = false;
    reader.checkpoint?.();
  }, CHECKPOINT_MS);
  try {
    await source.read({
      async feed(chunk, first) {
        isFeeding = hasNews = true;
        const lines = await reader.feed(chunk, first);
        isFeeding = false;
        return lines;
      },
    });
    reader.checkpoint?.();
  } finally {
    clearInterval(timer);
  }
}

/** Files and folders until `stop` aborts, or one pipe until then or its end. */
export function followedSource(
  paths: readonly string[],
  stop: AbortSignal,
  isMapped: boolean,
): TrafficSource {
  const pipe = listRecordings(paths).find(({ size }) => size === undefined);
  if (pipe && paths.length > 1) {
    throw new InputError('--follow takes files and folders, or standard input alone.');
  }
  const source = pipe ? followPipe(pipe.file, stop, isMapped) : followFiles(paths, stop, isMapped);
  return { read: (reader) => readWithCheckpoints(source, reader) };
}
