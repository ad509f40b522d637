import { join, resolve } from 'node:path';
import { fileError } from '../../support/files/read-document.ts';
import { InputError } from '../../support/input-error.ts';
import { sum } from '../../support/lists.ts';
import { refuseUnknownOptions, requirePositive } from '../../support/options.ts';
import {
  BUFFER_OPTIONS,
  bufferedRecorder,
  type BufferOptions,
  type WriteResult,
  type Sink,
} from './buffered-recorder.ts';
import * as disk from './disk-work.ts';
import type { GapLog } from './gap-log.ts';
import type { Batch } from './line-buffer.ts';
import { folderKey } from '../masking/mask-key.ts';
import type { Recorder } from './recorder.ts';
import {
  addToMeter,
  makeRoom,
  prepareFolder,
  pruneFolder,
  recordingName,
} from './recording-folder.ts';

const DEFAULT_DISK_BYTES = 2 ** 30;
const MAX_FILE_BYTES = 64 * 2 ** 20;
const MIN_FILE_BYTES = 4096;
const FILES_UNDER_CAP = 16;
const BATCH_BYTES = 64 * 1024;
const MAX_WRITE_BYTES = 2 ** 20;
const NO_SPACE = 'there is no space left for the recording';

export interface RecorderOptions extends BufferOptions {
  /** The folder for the recordings. Several processes may share it. */
  dir: string;
  /** The most that the folder's recordings may take; the oldest are deleted. Default 1 GiB. */
  maxDiskBytes?: number | undefined;
}

interface OpenFile {
  path: string;
  size: number;
  /** It gets no more than this, unless a single batch is larger. */
  maxBytes: number;
  isMetered: boolean;
}

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? '';
const isDiskFull = (error: unknown): boolean => ['ENOSPC', 'EDQUOT'].includes(codeOf(error));

class FileSink implements Sink {
  batchBytes: number;
  readonly #dir: string;
  readonly #diskBytes: number;
  readonly #fileBytes: number;
  readonly #report: (outcome: WriteResult) => void;
  readonly #gaps: GapLog;
  readonly #writer = crypto.randomUUID().slice(0, 8);
  readonly #queue: Batch[] = [];
  #file: OpenFile | undefined;
  #filesBegun = 0;
  #hasGrown = false;
  #running: ReturnType<typeof disk.start> | undefined;

  constructor(
    dir: string,
    diskBytes: number,
    report: (outcome: WriteResult) => void,
    gaps: GapLog,
  ) {
    this.#dir = dir;
    this.#gaps = gaps;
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

  async close(): Promise<void> {
    await this.#running?.done;
    await disk.start(this.#tidy()).done;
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
      const bytes = Buffer.concat(batches.map((batch) => batch.bytes));
      const outcome: WriteResult = {
        bytes: bytes.length,
        lines: sum(batches, ({ lines }) => lines),
      };
      try {
        yield* this.#store(bytes);
      } catch (error) {
        const hasNoSpace = isDiskFull(error) || codeOf(error) === 'EFBIG';
        outcome.error = fileError(
          this.#dir,
          hasNoSpace ? new Error(NO_SPACE, { cause: error }) : error,
        );
        outcome.lost = bytes;
        // What comes next, and the gap first of all, may still fit in a new file.
        if (this.#file) this.#file.maxBytes = 0;
      }
      this.#report(outcome);
    }
    this.#running = undefined;
  }

  #takeForOneFile(): Batch[] {
    let room = Math.min(MAX_WRITE_BYTES, this.#file ? this.#file.maxBytes - this.#file.size : 0);
    const firstTooMany = this.#queue.findIndex(({ bytes }) => (room -= bytes.length) < 0);
    return this.#queue.splice(0, firstTooMany === -1 ? Infinity : Math.max(firstTooMany, 1));
  }

  *#store(bytes: Buffer): disk.Work {
    if (bytes.length > this.#diskBytes) throw new Error('a message is larger than maxDiskBytes');
    for (;;) {
      try {
        return yield* this.#put(bytes);
      } catch (error) {
        const hasRoom =
          isDiskFull(error) && (yield* disk.attempt(makeRoom(this.#dir, bytes.length, this.#gaps)));
        if (!hasRoom) throw error;
      }
    }
  }

  *#put(bytes: Buffer): disk.Work {
    const current = this.#file;
    if (current && current.size + bytes.length <= current.maxBytes) {
      try {
        return yield* this.#extend(current, bytes);
      } catch (error) {
        // A file that was pruned or shipped away is replaced.
        if (codeOf(error) !== 'ENOENT') throw error;
      }
    }
    if (current?.size === 0) yield* disk.attempt(disk.remove(current.path));
    this.#file = yield* this.#beginFile(bytes.length);
    yield* this.#extend(this.#file, bytes);
  }

  *#beginFile(length: number): disk.Work<OpenFile> {
    yield* prepareFolder(this.#dir);
    const usage = yield* pruneFolder(
      this.#dir,
      this.#diskBytes - Math.max(this.#fileBytes, length),
    );
    // On a small disk the files are small too, so that making room deletes little at a time.
    const room = usage.bytes + ((yield* disk.attempt(disk.freeBytes(this.#dir))) ?? Infinity);
    const maxBytes = Math.min(this.#fileBytes, Math.max(MIN_FILE_BYTES, room / FILES_UNDER_CAP));
    this.batchBytes = Math.min(BATCH_BYTES, maxBytes / 2);
    const path = join(this.#dir, recordingName(this.#writer, ++this.#filesBegun));
    yield* disk.append(path, '');
    return { path, size: 0, maxBytes, isMetered: usage.isCrowded };
  }

  *#extend(file: OpenFile, bytes: Buffer): disk.Work {
    if (file.isMetered) yield* addToMeter(this.#dir, file.size, file.size + bytes.length);
    try {
      // After a short write, the next one tells why.
      for (let done = 0; done < bytes.length;) {
        done += yield* disk.writeAt(file.path, bytes.subarray(done), file.size + done);
      }
    } catch (error) {
      yield* disk.attempt(disk.truncate(file.path, file.size));
      throw error;
    }
    file.size += bytes.length;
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
  requirePositive("The recorder's maxDiskBytes", maxDiskBytes);
  const folder = resolve(dir);
  return bufferedRecorder(
    options,
    (report, gaps) => new FileSink(folder, maxDiskBytes, report, gaps),
    () => folderKey(folder),
  );
}
