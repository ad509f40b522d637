import { join, resolve } from 'node:path';
import { fileError } from '../files/read-document.ts';
import { InputError } from '../finding/input-error.ts';
import { sum } from '../finding/lists.ts';
import { refuseUnknownOptions } from '../finding/unknown-options.ts';
import {
  BUFFER_OPTIONS,
  bufferedRecorder,
  type BufferOptions,
  type Outcome,
  requirePositive,
  type Sink,
} from './buffered-recorder.ts';
import * as disk from './disk-work.ts';
import type { Batch } from './line-buffer.ts';
import { folderKey } from './mask-key.ts';
import type { Recorder } from './recorder.ts';
import { prepareFolder, pruneFolder, recordingName } from './recording-folder.ts';

const DEFAULT_DISK_BYTES = 2 ** 30;
const MAX_FILE_BYTES = 64 * 2 ** 20;
const FILES_UNDER_CAP = 16;
const BATCH_BYTES = 64 * 1024;

export interface RecorderOptions extends BufferOptions {
  /** The folder for the recordings. Several processes may share it. */
  dir: string;
  /** The most that the folder's recordings may take; the oldest are deleted. Default 1 GiB. */
  maxDiskBytes?: number | undefined;
}

class FileSink implements Sink {
  readonly batchBytes: number;
  readonly #dir: string;
  readonly #diskBytes: number;
  readonly #fileBytes: number;
  readonly #report: (outcome: Outcome) => void;
  readonly #writer = crypto.randomUUID().slice(0, 8);
  readonly #queue: Batch[] = [];
  #file: { path: string; size: number } | undefined;
  #filesBegun = 0;
  #hasGrown = false;
  #running: ReturnType<typeof disk.start> | undefined;

  constructor(dir: string, diskBytes: number, report: (outcome: Outcome) => void) {
    this.#dir = dir;
    this.#diskBytes = diskBytes;
    this.#fileBytes = Math.min(MAX_FILE_BYTES, diskBytes / FILES_UNDER_CAP);
    this.#report = report;
    this.batchBytes = Math.min(BATCH_BYTES, this.#fileBytes / 2);
  }

  write(batch: Batch): void {
    this.#queue.push(batch);
    this.#running ??= disk.start(this.#drain());
  }

  writeNow(): void {
    this.#running?.finishNow();
    disk.start(this.#tidy()).finishNow();
  }

  close(): Promise<void> {
    return disk.start(this.#tidy()).done;
  }

  /** Other processes may have used the room that was made for this one's last file. */
  *#tidy(): disk.Work {
    if (!this.#hasGrown) return;
    this.#hasGrown = false;
    yield* disk.attempt(pruneFolder(this.#dir, this.#diskBytes));
  }

  *#drain(): disk.Work {
    while (this.#queue.length > 0) {
      const batches = this.#takeForOneFile();
      const outcome: Outcome = {
        bytes: sum(batches, ({ bytes }) => bytes.length),
        lines: sum(batches, ({ lines }) => lines),
      };
      try {
        yield* this.#store(
          batches.map(({ bytes }) => bytes),
          outcome.bytes,
        );
      } catch (error) {
        outcome.error = fileError(this.#dir, error);
      }
      this.#report(outcome);
    }
    this.#running = undefined;
  }

  #takeForOneFile(): Batch[] {
    let room = this.#fileBytes - (this.#file?.size ?? 0);
    const firstTooMany = this.#queue.findIndex(({ bytes }) => (room -= bytes.length) < 0);
    return this.#queue.splice(0, firstTooMany === -1 ? Infinity : Math.max(firstTooMany, 1));
  }

  *#store(chunks: Buffer[], length: number): disk.Work {
    if (length > this.#diskBytes) throw new Error('a message is larger than maxDiskBytes');
    const current = this.#file;
    if (current && current.size + length <= this.#fileBytes) {
      try {
        return yield* this.#extend(current, chunks, length);
      } catch (error) {
        // A file that was pruned or shipped away is replaced.
        if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
      }
    }
    if (current?.size === 0) yield* disk.attempt(disk.remove(current.path));
    yield* prepareFolder(this.#dir);
    yield* pruneFolder(this.#dir, this.#diskBytes - Math.max(this.#fileBytes, length));
    const path = join(this.#dir, recordingName(this.#writer, ++this.#filesBegun));
    yield* disk.append(path, '');
    this.#file = { path, size: 0 };
    yield* this.#extend(this.#file, chunks, length);
  }

  *#extend(file: { path: string; size: number }, chunks: Buffer[], length: number): disk.Work {
    if ((yield* disk.writeAt(file.path, chunks, file.size)) < length) {
      yield* disk.attempt(disk.truncate(file.path, file.size));
      throw new Error('there is no space left for the recording');
    }
    file.size += length;
    this.#hasGrown = true;
  }
}

/**
 * Records messages as JSON Lines in `dir`, without their credentials. Writing happens in the
 * background, and what is still in memory is written when the process exits or is told to.
 */
export function createRecorder(options: RecorderOptions): Recorder {
  const { dir, maxDiskBytes = DEFAULT_DISK_BYTES } = options;
  if (!dir) throw new InputError('createRecorder needs a folder, as in { dir: "traffic" }.');
  refuseUnknownOptions('createRecorder', options, ['dir', 'maxDiskBytes', ...BUFFER_OPTIONS]);
  requirePositive('maxDiskBytes', maxDiskBytes);
  const folder = resolve(dir);
  return bufferedRecorder(
    options,
    (report) => new FileSink(folder, maxDiskBytes, report),
    () => folderKey(folder),
  );
}
