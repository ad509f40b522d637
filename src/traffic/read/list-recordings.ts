import { closeSync, openSync, readdirSync, readSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileError } from '../../files/read-document.ts';
import { InputError } from '../../finding/input-error.ts';
import { isGzip } from './gunzip.ts';

export const STANDARD_INPUT = '-';

/** Also as logrotate names them: `app.log.2.gz`, `app.jsonl-20270131`. */
const RECORDING_NAME = /\.(?:jsonl|ndjson|log)(?:[.-][\d-]+)?(?:\.gz)?$|\.json\.gz$/i;

export interface Recording {
  file: string;
  /** On disk. Absent for standard input and other pipes. */
  size?: number;
  /** Whether it can be read from the middle: a file that is not compressed. */
  isSeekable: boolean;
}

function startsAsGzip(file: string): boolean {
  const descriptor = openSync(file, 'r');
  try {
    const head = Buffer.alloc(2);
    readSync(descriptor, head, 0, head.length, 0);
    return isGzip(head);
  } finally {
    closeSync(descriptor);
  }
}

function collect(path: string, isNamed: boolean, seen: Set<string>, found: Recording[]): void {
  const stats = statSync(path, { throwIfNoEntry: isNamed });
  if (!stats) return;
  if (!stats.isFile() && !stats.isDirectory()) {
    if (isNamed) found.push({ file: path, isSeekable: false });
    return;
  }
  if (stats.isFile() && !isNamed && !RECORDING_NAME.test(path)) return;
  const identity = realpathSync.native(path);
  if (seen.has(identity)) return;
  seen.add(identity);
  if (stats.isFile()) {
    found.push({ file: path, size: stats.size, isSeekable: !startsAsGzip(path) });
    return;
  }
  for (const name of readdirSync(path).toSorted()) {
    if (!name.startsWith('.')) collect(join(path, name), false, seen, found);
  }
}

/** The files that `paths` name, and the recordings in and below the folders, each once. */
export function listRecordings(paths: readonly string[]): Recording[] {
  const found: Recording[] = [];
  const seen = new Set<string>();
  for (const path of new Set(paths)) {
    if (typeof path !== 'string')
      throw new InputError('Give recordings by their paths, as strings.');
    try {
      if (path === STANDARD_INPUT) found.push({ file: path, isSeekable: false });
      else collect(path, true, seen, found);
    } catch (error) {
      throw fileError((error as NodeJS.ErrnoException).path ?? path, error);
    }
  }
  return found;
}
