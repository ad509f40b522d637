import { createReadStream } from 'node:fs';
import { addAbortSignal } from 'node:stream';
import { InputError } from '../../support/input-error.ts';
import { feedFile } from './file-source.ts';
import { followFiles } from './follow-files.ts';
import { listRecordings, STANDARD_INPUT } from './list-recordings.ts';
import { wholeLines } from './read-chunks.ts';
import type { LineReader, TrafficSource } from './source.ts';

const CHECKPOINT_MS = 200;

/** Each line as soon as it is whole. No first bytes are awaited to tell a format by. */
function followPipe(file: string, stop: AbortSignal): TrafficSource {
  return {
    async read(reader) {
      const pipe = file === STANDARD_INPUT ? process.stdin : createReadStream(file);
      try {
        await feedFile(reader, wholeLines(addAbortSignal(stop, pipe)), { order: 0, file });
      } catch (error) {
        if ((error as Error).name !== 'AbortError') throw error;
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
export function followedSource(paths: readonly string[], stop: AbortSignal): TrafficSource {
  const pipe = listRecordings(paths).find(({ size }) => size === undefined);
  if (pipe && paths.length > 1) {
    throw new InputError('--follow takes files and folders, or standard input alone.');
  }
  const source = pipe ? followPipe(pipe.file, stop) : followFiles(paths, stop);
  return { read: (reader) => readWithCheckpoints(source, reader) };
}
