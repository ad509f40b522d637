import { join } from 'node:path';
import { sum } from '../finding/lists.ts';
import * as disk from './disk-work.ts';

const IGNORE_RULE = 'traffic-*.jsonl*';
const OUR_FILE = /^traffic-\d{8}T\d{9}Z-[\da-f]{8}-\d+\.jsonl(\.gz)?$/;

/** A name that sorts by time and that no other writer, on any machine, picks. */
export function recordingName(writer: string, number: number): string {
  const time = new Date().toISOString().replace(/[-:.]/g, '');
  return `traffic-${time}-${writer}-${String(number).padStart(4, '0')}.jsonl`;
}

/** Makes the folder, and has git ignore the recordings in it but none of the user's own files. */
export function* prepareFolder(dir: string): disk.Work {
  yield* disk.makeFolder(dir);
  const file = join(dir, '.gitignore');
  const rules = yield* disk.attempt(disk.readText(file));
  if (rules?.split(/\r?\n/).some((rule) => rule === IGNORE_RULE || rule === '*')) return;
  yield* disk.append(file, `${rules === undefined ? '/.gitignore' : ''}\n${IGNORE_RULE}\n`);
}

/** Deletes the oldest recordings, of any process, until the rest take at most `maxBytes`. */
export function* pruneFolder(dir: string, maxBytes: number): disk.Work {
  const files = [];
  for (const name of (yield* disk.listFolder(dir)).toSorted()) {
    const path = join(dir, name);
    // Another process may be pruning too.
    const stats = OUR_FILE.test(name) ? yield* disk.attempt(disk.stat(path)) : undefined;
    if (stats) files.push({ path, size: stats.size, changed: stats.mtimeMs });
  }
  let total = sum(files, ({ size }) => size);
  for (const { path, size } of files.toSorted((a, b) => a.changed - b.changed)) {
    if (total <= maxBytes) return;
    yield* disk.attempt(disk.remove(path));
    total -= size;
  }
}
