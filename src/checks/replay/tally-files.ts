import { availableParallelism } from 'node:os';
import type { Contract } from '../../contracts/types.ts';
import { sum } from '../../support/lists.ts';
import { listRecordings, type Recording } from '../../traffic/sources/list-recordings.ts';
import {
  countLinesBefore,
  readMessageLines,
  readTraces,
  tracesAmong,
} from '../../traffic/sources/read-chunks.ts';
import type { Chunk } from '../../traffic/sources/source.ts';
import type { TaskPlace } from './conversations/records.ts';
import { judgeStored } from './conversations/judge-stored.ts';
import { createEngine, type Purpose } from './engine.ts';
import type { ReplayJob } from './job.ts';
import { bytesOf, type RecordingSlice, slicesOf, type Shard } from './slices.ts';
import { ThreadPool } from './thread-pool.ts';
import { TallyBuilder, mergeTallies, movePositions, type Tally } from './tally/tally.ts';
import type { ThreadTask } from './task.ts';

/** With less to do than this, a thread would take longer to start than it saves. */
const BYTES_PER_THREAD = 64 * 2 ** 20;
/** Each takes 15 to 35 MiB, and a run is to stay under 200. */
const MAX_DEFAULT_THREADS = 4;
const USUAL_COMPRESSION = 6;
const BATCH_BYTES = 2 ** 20;

export interface Progress {
  lines: number;
  /** From 0 to 1. Absent while a pipe or one compressed file is read, whose end is unknown. */
  share?: number;
}

export interface ReadingOptions {
  /** By default, one for each core as far as the input is large enough. */
  threads?: number;
  shard?: Shard;
  /** Checked with their own validators. They cannot go to another thread, so only one runs. */
  contracts?: readonly Contract[];
  onProgress?: (progress: Progress) => void;
  onListed?: (recordings: Recording[]) => void;
}

/** What is kept of a task, to number its lines at the end. */
interface FinishedTask {
  slice: RecordingSlice;
  lines: number;
}

/** Joins the small chunks of a pipe, so that each is worth handing to another thread. */
async function* batched(chunks: AsyncIterable<Chunk>): AsyncGenerator<Chunk> {
  const batch = Buffer.allocUnsafeSlow(BATCH_BYTES);
  let length = 0;
  for await (const chunk of chunks) {
    if (length > 0 && ('reason' in chunk || length + chunk.length > BATCH_BYTES)) {
      yield batch.subarray(0, length);
      length = 0;
    }
    if ('reason' in chunk || chunk.length > BATCH_BYTES) yield chunk;
    else length += chunk.copy(batch, length);
  }
  if (length > 0) yield batch.subarray(0, length);
}

/** A shard may begin in the middle of a file. If that is gone, reading its slice says so. */
async function linesBeforeFirst([slice]: readonly RecordingSlice[]): Promise<number> {
  const start = slice?.range?.start;
  return start ? countLinesBefore(slice.recording.file, start).catch(() => 0) : 0;
}

/** Where each task's lines lie. The tasks of a file need not have been given out in its order. */
function placesOf(
  tasks: readonly FinishedTask[],
  beforeFirst?: [order: number, lines: number],
): TaskPlace[] {
  const places: TaskPlace[] = [];
  const counted = new Map(beforeFirst && [beforeFirst]);
  const startOf = ({ slice }: FinishedTask): number => slice.range?.start ?? 0;
  for (const [number, { slice, lines }] of [...tasks.entries()].sort(
    ([, a], [, b]) => startOf(a) - startOf(b),
  )) {
    const linesBefore = counted.get(slice.order) ?? 0;
    places[number] = { order: slice.order, linesBefore };
    counted.set(slice.order, linesBefore + lines);
  }
  return places;
}

/** Checks the recordings that `paths` name. The tally is the same for any number of threads. */
export async function tallyFiles(
  paths: readonly string[],
  job: ReplayJob,
  { threads, shard, contracts, onProgress, onListed }: ReadingOptions = {},
): Promise<Tally> {
  const ignored = new TallyBuilder();
  const recordings = listRecordings(
    paths,
    (file, reason) => ignored.files.add({ file, reason, isIgnored: true }),
    !!job.mapping,
  );
  onListed?.(recordings);
  const slices = slicesOf(recordings, shard);
  const linesBefore = await linesBeforeFirst(slices);
  const settled = { ...job, now: job.now ?? Date.now() };
  const engine = await createEngine(settled, contracts);
  const pool = new ThreadPool(engine, settled);
  const mostThreads = contracts?.length
    ? 1
    : (threads ?? Math.min(availableParallelism(), MAX_DEFAULT_THREADS));
  // Threads that were asked for start as soon as there is more than one task for them.
  const threadsFor = (bytes: number, tasks: number): number =>
    Math.min(mostThreads, tasks, threads ?? Math.ceil(bytes / BYTES_PER_THREAD));

  let total = sum(slices, bytesOf);
  const finished: FinishedTask[] = [];
  const done = { lines: 0, bytes: 0 };
  let purpose: Purpose = 'all';

  function submit(slice: RecordingSlice, lines?: ThreadTask['lines']): Promise<void> {
    const entry = { slice, lines: 0 };
    return pool.submit({ number: finished.push(entry) - 1, slice, lines, purpose }, (count) => {
      entry.lines = count;
      done.lines += count;
      if (!lines) done.bytes += bytesOf(slice);
      onProgress?.({ lines: done.lines, share: lines ? undefined : done.bytes / total });
    });
  }

  /** Reads here, and shares out the lines. */
  async function submitLines(slice: RecordingSlice): Promise<void> {
    let [bytes, chunks] = [0, 0];
    for await (const chunk of batched(readMessageLines(slice.recording))) {
      bytes += 'reason' in chunk ? 0 : chunk.length;
      if (!slice.recording.isTrace) await pool.growTo(threadsFor(bytes, ++chunks));
      await submit(slice, chunk);
    }
    done.bytes += bytesOf(slice);
  }

  async function submitAll(part: readonly RecordingSlice[]): Promise<void> {
    const traces = await tracesAmong(part.map(({ recording }) => recording));
    const others = part.filter(({ recording }) => !traces.has(recording));
    const expanded = sum(others, (slice) => bytesOf(slice) * (slice.range ? 1 : USUAL_COMPRESSION));
    await pool.growTo(threadsFor(expanded, others.length));
    for (const slice of others) {
      const isPipe = slice.recording.size === undefined;
      const wouldHoldUp = !slice.range && bytesOf(slice) > total / Math.max(mostThreads, 2);
      await (isPipe || wouldHoldUp ? submitLines(slice) : submit(slice));
    }
    // No thread is started for traces. Reading them is most of the work, and takes the memory.
    const sliceOf = new Map(part.map((slice) => [slice.recording.file, slice]));
    for await (const [file, chunk] of readTraces([...traces]))
      await submit(sliceOf.get(file)!, chunk);
  }

  try {
    await submitAll(slices);
    const tally = mergeTallies([...(await pool.tallies()), ignored.toTally()]);
    let places = placesOf(finished, [slices[0]?.order ?? 0, linesBefore]);
    movePositions(tally, ({ order, file, line, time }) => ({
      order: places[order]?.order ?? 0,
      file,
      line: line + (places[order]?.linesBefore ?? 0),
      time,
    }));
    if (tally.unsettled === 0) return tally;
    if (shard && shard.count > 1) {
      // The rest of a conversation may lie in any other shard's part.
      [purpose, total] = ['context', sum(recordings, ({ size = 0 }) => size)];
      for (let index = 1; index <= shard.count; index++)
        if (index !== shard.index) await submitAll(slicesOf(recordings, { ...shard, index }));
      await pool.tallies();
      places = placesOf(finished);
    }
    await judgeStored(engine, pool.used, {
      places,
      files: new Map(recordings.map(({ file }, order) => [order, file])),
    });
    return mergeTallies([tally, ...(await pool.tallies())]);
  } finally {
    await pool.close();
  }
}
