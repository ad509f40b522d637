import {
  accessSync,
  closeSync,
  constants,
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  statSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { fileError, reasonOf } from '../../support/files/read-document.ts';
import { InputError } from '../../support/input-error.ts';
import { decoderFor } from './decompress.ts';
import { HEAD_BYTES, isDocument } from './documents.ts';
import { TRACE_HEAD_BYTES, traceFormatOf } from './recognise.ts';

export const STANDARD_INPUT = '-';

/** Also as logrotate names them: `app.log.2`, `app.jsonl-20270131`. */
const LOG_NAME = /\.(?:jsonl|ndjson|log)(?:[.-][\d-]+)?$/i;
/** What recorders and file managers leave in a folder. It is not worth a word. */
const SIDE_FILE =
  /^(?:\.(?:git|gitignore|gitkeep|keep|mask-key|traffic-meter|DS_Store)|Thumbs\.db|desktop\.ini)$/;
const NOTE_NAME =
  /^(?:readme|licen[cs]e|notes|sha\d+sums)(?:\.\w+)?$|\.(?:md|rst|md5|sha\d+|lock|pid)$|^agent-pact\.ya?ml$/i;
const CONTRACT_START = /^\s*\{\s*(?:"consumer"\s*:\s*\{\s*"name"|"\$schema")/;
const JSON_START = /^\s*(?:\{|\[\s*(?:[{\]]|$))/;

/** Enough for the time of the first line. An inode alone will not do, since a new file may reuse it. */
const IDENTITY_BYTES = 64;

const NO_RECORDING =
  'is neither JSON nor gzip, Zstandard or xz. Convert it, or move it out of the folder';

export interface Recording {
  file: string;
  /** On disk. Absent for standard input and other pipes. */
  size?: number;
  /** Whether it can be read from the middle: a file of lines that is not compressed. */
  isSeekable: boolean;
  isCompressed?: boolean;
  /** Whether it is known to be a trace. Of a pipe or a compressed file, only reading tells. */
  isTrace?: boolean;
  /** A mapping says how to read it, so it is not taken for a trace. */
  isMapped?: boolean;
  /** What tells it from another file that has taken its name by the time that it is read. */
  identity?: { inode: number; head: string };
  /** Why it cannot be read. */
  fault?: string;
}

/** Told of each file in a folder that is known to be no recording. */
type OnIgnored = (file: string, reason: string) => void;

export function readHead(descriptor: number, length = HEAD_BYTES): Buffer {
  const head = Buffer.allocUnsafe(length);
  return head.subarray(0, readSync(descriptor, head, 0, length, 0));
}

function headOf(file: string, length?: number): Buffer {
  const descriptor = openSync(file, 'r');
  try {
    return readHead(descriptor, length);
  } finally {
    closeSync(descriptor);
  }
}

export function refuseUnreadable(paths: readonly string[]): void {
  for (const path of paths.filter((each) => each !== STANDARD_INPUT)) {
    try {
      accessSync(path, constants.R_OK);
    } catch (error) {
      throw fileError(path, error);
    }
  }
}

/** The files that `paths` name, and the recordings in and below the folders, each once. */
export function listRecordings(
  paths: readonly string[],
  onIgnored: OnIgnored = () => {},
  isMapped = false,
): Recording[] {
  const found: Recording[] = [];
  const seen = new Set<string>();

  /** A file that the user has named is a recording whatever it holds. */
  function add(path: string, isNamed: boolean): void {
    const stats = statSync(path);
    if (!stats.isFile() && !stats.isDirectory()) {
      if (isNamed) found.push({ file: path, isSeekable: false });
      else onIgnored(path, 'is a pipe, a socket or a device');
      return;
    }
    const realPath = realpathSync.native(path);
    if (seen.has(realPath)) return;
    if (stats.isDirectory()) {
      seen.add(realPath);
      for (const name of readdirSync(path).toSorted()) addEntry(join(path, name));
      return;
    }
    const head = headOf(path);
    const isCompressed = decoderFor(head) !== undefined;
    const isTrace =
      !isMapped &&
      !isCompressed &&
      !!(traceFormatOf(head) ?? traceFormatOf(headOf(path, TRACE_HEAD_BYTES)));
    if (!isNamed && !isCompressed && !LOG_NAME.test(path)) {
      const text = head.toString();
      if (CONTRACT_START.test(text) || path.endsWith('.schema.json')) {
        return onIgnored(path, 'is a pact or a schema');
      }
      if (!JSON_START.test(text)) {
        if (NOTE_NAME.test(basename(path))) return onIgnored(path, 'is a note by its name');
        // A log that is mapped may open with a banner.
        const isLog = isMapped && headOf(path, TRACE_HEAD_BYTES).includes('\n{"');
        if (!isTrace && !isLog && text.trim() !== '') throw new Error(NO_RECORDING);
      }
    }
    seen.add(realPath);
    found.push({
      file: path,
      size: stats.size,
      isSeekable: !isCompressed && !isTrace && !isDocument(head),
      isCompressed,
      isTrace,
      identity: { inode: stats.ino, head: head.toString('latin1', 0, IDENTITY_BYTES) },
    });
  }

  /** One file that cannot be had must not keep the others from being read. */
  function addEntry(path: string): void {
    const name = basename(path);
    if (SIDE_FILE.test(name)) return;
    if (name.startsWith('.')) return onIgnored(path, 'is hidden');
    try {
      add(path, false);
    } catch (error) {
      found.push({ file: path, size: 0, isSeekable: false, fault: reasonOf(error) });
    }
  }

  for (const path of new Set(paths)) {
    if (typeof path !== 'string')
      throw new InputError('Give recordings by their paths, as strings.');
    try {
      if (path === STANDARD_INPUT) found.push({ file: path, isSeekable: false });
      else add(path, true);
    } catch (error) {
      throw fileError((error as NodeJS.ErrnoException).path ?? path, error);
    }
  }
  return isMapped ? found.map((recording) => ({ ...recording, isMapped })) : found;
}
