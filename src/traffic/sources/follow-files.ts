import { createHash } from 'node:crypto';
import { closeSync, fstatSync, statSync } from 'node:fs';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { reasonOf } from '../../support/files/read-document.ts';
import { jsonOrText } from '../../support/json.ts';
import { MAX_LINE_BYTES } from '../../support/lines.ts';
import { blocksUpTo, Cursor, cursorContinuedBy, endOfLines, readAt } from './file-cursor.ts';
import { listRecordings, type Recording } from './list-recordings.ts';
import { openRecording } from './open-recording.ts';
import type { Unreadable } from './parse-line.ts';
import { readMessageLines, wholeLines } from './read-chunks.ts';
import type { Chunk, LineReader, TrafficSource } from './source.ts';
import { WriteWatcher } from './write-watcher.ts';

const POLL_MS = 250;
/** A file that has not changed for so long is no longer being written. */
const QUIET_MS = 10_000;
/** A file is kept open so that its end can be read after it is moved away or deleted. */
const MAX_OPEN = 256;
/** How many files that are gone are remembered, to know them again as a copy or compressed. */
const MAX_REMEMBERED = 64;
const GONE_UNREAD = 'it was removed before its last lines were read';

interface FollowedFile {
  recording: Recording;
  order: number;
  /** Absent until it is first read. */
  cursor?: Cursor | undefined;
  descriptor?: number | undefined;
  /** Its size and time of change, at the last look and at the last reading. */
  seenAs?: string;
  readAs?: string;
  /** When it was last closed to make room, its end had not been read. */
  hasUnreadEnd?: boolean;
  /** When it was found, or last read. */
  readAt: number;
  /** Of a trace: how often each message has been fed, by its digest. */
  fed?: Map<string, number>;
  /** It may only be half written, so this is told at the end. */
  fault?: Unreadable | undefined;
}

/** Whether its last line is not whole yet, and may still become so. */
function isBeingWritten({ descriptor, cursor }: FollowedFile): boolean {
  if (descriptor === undefined || !cursor) return false;
  const { size, mtimeMs } = fstatSync(descriptor);
  if (size <= cursor.bytes || Date.now() - mtimeMs > QUIET_MS) return false;
  const rest = readAt(
    descriptor,
    cursor.bytes,
    Math.min(size - cursor.bytes, MAX_LINE_BYTES),
  ).toString();
  return jsonOrText(rest) === rest;
}

/** Files are told apart by their inodes and their content, since a rotation changes their names. */
class FileFollower {
  readonly #reader: LineReader;
  readonly #files = new Map<string, FollowedFile>();
  readonly #open = new Set<FollowedFile>();
  readonly #writes = new WriteWatcher();
  #remembered: Cursor[] = [];
  #orders = 0;

  constructor(reader: LineReader) {
    this.#reader = reader;
  }

  async look(recordings: readonly Recording[], isLast: boolean): Promise<void> {
    const listed = new Map<string, FollowedFile>();
    const changed: FollowedFile[] = [];
    for (const recording of recordings) {
      const stats = statSync(recording.file, { throwIfNoEntry: false });
      const key = recording.identity ? `${stats?.dev} ${recording.identity.inode}` : recording.file;
      const file = this.#files.get(key) ?? { recording, order: this.#orders++, readAt: Date.now() };
      const state = `${stats?.size} ${stats?.mtimeMs}`;
      // What cannot be read from the middle is read when it comes to rest, or now and then.
      const isReady =
        recording.isSeekable || file.seenAs === state || Date.now() - file.readAt > QUIET_MS;
      if (isLast || (isReady && file.readAs !== state)) changed.push(file);
      listed.set(key, Object.assign(file, { recording, seenAs: state }));
    }
    await this.#markLosses(
      [...this.#files].flatMap(([key, file]) => (listed.has(key) ? [] : file)),
    );
    for (const [key, file] of this.#files) {
      if (listed.has(key)) continue;
      // A writer may go on with a file that has been moved away, until it is told to reopen.
      if (file.descriptor !== undefined && (await this.#readOn(file, false)) && !isLast) continue;
      await this.#leave(file);
      this.#files.delete(key);
    }
    for (const [key, file] of listed) this.#files.set(key, file);
    // A copy can only take over from its original once that is known to be emptied.
    for (const file of changed) if (this.#isOverwritten(file)) await this.#leave(file);
    for (const file of changed) {
      await this.#read(file, isLast);
      if (!isLast) continue;
      if (isBeingWritten(file)) this.#close(file);
      await this.#leave(file);
    }
  }

  close(): void {
    this.#writes.close();
  }

  /** The end of a file that was not open when it went cannot be read, so that is reported. */
  async #markLosses(gone: readonly FollowedFile[]): Promise<void> {
    const closed = gone.filter(({ descriptor }) => descriptor === undefined);
    // News of the last writes comes when the event loop next polls, which is within two turns.
    if (closed.length > 0) await nextTurn().then(() => nextTurn());
    for (const file of closed) {
      const { recording, readAs, seenAs, hasUnreadEnd } = file;
      if (readAs !== seenAs || hasUnreadEnd || this.#writes.mayBeWritten(recording.file))
        file.fault ??= { reason: GONE_UNREAD, isFile: true };
    }
    this.#writes.reset();
  }

  #isOverwritten(file: FollowedFile): boolean {
    if (!file.cursor || !file.recording.isSeekable) return false;
    const { bytes, tail } = file.cursor;
    try {
      return !readAt(this.#descriptorOf(file), bytes - tail.length, tail.length).equals(tail);
    } catch {
      // Reading it fails too, and says why.
      return false;
    }
  }

  #descriptorOf(file: FollowedFile): number {
    file.descriptor ??= openRecording(file.recording);
    this.#open.delete(file);
    this.#open.add(file);
    const [longestQuiet] = this.#open;
    if (this.#open.size > MAX_OPEN) this.#closeToMakeRoom(longestQuiet!);
    return file.descriptor;
  }

  #closeToMakeRoom(file: FollowedFile): void {
    this.#writes.watchFolderOf(file.recording.file);
    file.hasUnreadEnd = fstatSync(file.descriptor!).size > (file.cursor?.bytes ?? 0);
    this.#close(file);
  }

  #close(file: FollowedFile): void {
    if (file.descriptor !== undefined) closeSync(file.descriptor);
    file.descriptor = undefined;
    this.#open.delete(file);
  }

  async #leave(file: FollowedFile): Promise<void> {
    const isPlain = file.descriptor !== undefined && file.recording.isSeekable;
    if (isPlain && !this.#isOverwritten(file)) await this.#readOn(file, true);
    if (file.fault) await this.#feed(file, file.fault);
    if (file.cursor?.bytes)
      this.#remembered = [...this.#remembered, file.cursor].slice(-MAX_REMEMBERED);
    file.cursor = file.fault = undefined;
    this.#close(file);
  }

  async #read(file: FollowedFile, isLast: boolean): Promise<void> {
    const { recording, seenAs } = file;
    if (isLast && file.readAs === seenAs && !file.fault && !recording.isSeekable) return;
    file.fault = undefined;
    try {
      if (!recording.isTrace && (!file.cursor?.bytes || !recording.isSeekable)) {
        const known = [...this.#remembered, ...(file.cursor?.bytes ? [file.cursor] : [])];
        file.cursor = (await cursorContinuedBy(recording, known)) ?? new Cursor();
        this.#remembered = this.#remembered.filter((cursor) => cursor !== file.cursor);
      }
      if (recording.isSeekable) await this.#readOn(file, false);
      else await (recording.isTrace ? this.#readTrace(file) : this.#readAgain(file));
      [file.readAs, file.readAt] = [seenAs, Date.now()];
    } catch (error) {
      file.fault = { reason: reasonOf(error), isFile: true };
    }
  }

  /** Feeds a plain file's new lines, and says whether it had any. A half-written one waits. */
  async #readOn(file: FollowedFile, isFinished: boolean): Promise<boolean> {
    const [descriptor, cursor] = [this.#descriptorOf(file), (file.cursor ??= new Cursor())];
    const [start, { size }] = [cursor.bytes, fstatSync(descriptor)];
    const end = isFinished ? size : endOfLines(descriptor, start, size);
    for await (const chunk of wholeLines(blocksUpTo(descriptor, cursor, end))) {
      await this.#feed(file, chunk);
    }
    return end > start;
  }

  /** Reads a compressed file or a document from its start, and feeds what lies past its cursor. */
  async #readAgain(file: FollowedFile): Promise<void> {
    const cursor = file.cursor!;
    let known = cursor.bytes;
    for await (const chunk of readMessageLines(file.recording)) {
      if ('reason' in chunk) file.fault = chunk;
      else {
        const fresh = chunk.subarray(Math.min(known, chunk.length));
        known -= chunk.length - fresh.length;
        cursor.pass(fresh);
        await this.#feed(file, fresh);
      }
    }
  }

  /** A trace that has grown may give its messages in another order, so each is known by its digest. */
  async #readTrace(file: FollowedFile): Promise<void> {
    const [fed, read] = [(file.fed ??= new Map()), new Map<string, number>()];
    file.cursor ??= new Cursor();
    function isFresh(line: string): boolean {
      const digest = createHash('sha256').update(line).digest().toString('latin1', 0, 12);
      const times = (read.get(digest) ?? 0) + 1;
      read.set(digest, times);
      return times > (fed.get(digest) ?? 0) && !!fed.set(digest, times);
    }
    for await (const chunk of readMessageLines(file.recording)) {
      if ('reason' in chunk) file.fault = chunk;
      else {
        const fresh = chunk
          .toString()
          .split(/(?<=\n)/)
          .filter(isFresh);
        await this.#feed(file, Buffer.from(fresh.join('')));
      }
    }
  }

  async #feed(
    { recording, order, cursor = new Cursor() }: FollowedFile,
    chunk: Chunk,
  ): Promise<void> {
    cursor.lines += await this.#reader.feed(chunk, {
      order,
      file: recording.file,
      line: cursor.lines + 1,
    });
    // Signals, metrics and timers get their turn during a long backlog.
    await nextTurn();
  }
}

/** During a rotation, a path may name nothing for a moment. */
function listPresent(paths: readonly string[], isMapped: boolean): Recording[] {
  return paths.flatMap((path) => {
    try {
      return listRecordings([path], undefined, isMapped);
    } catch {
      return [];
    }
  });
}

/** All that the files and folders hold, and then what is added to them, until `stop` aborts. */
export function followFiles(
  paths: readonly string[],
  stop: AbortSignal,
  isMapped: boolean,
): TrafficSource {
  return {
    async read(reader) {
      const follower = new FileFollower(reader);
      try {
        await follower.look(listRecordings(paths, undefined, isMapped), false);
        for (let isLast = false; !isLast;) {
          await sleep(POLL_MS);
          isLast = stop.aborted;
          await follower.look(listPresent(paths, isMapped), isLast);
        }
      } finally {
        follower.close();
      }
    },
  };
}
