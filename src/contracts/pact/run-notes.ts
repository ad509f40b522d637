// Runners may give each test file a process or a thread of its own. What those must know of each
// other is noted in the temporary folder.

import { existsSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isMainThread } from 'node:worker_threads';
import { canonicalHash } from '../../support/canonical.ts';
import { readJson } from '../../support/files/read-document.ts';
import { writeAtomically } from '../../support/files/write-file.ts';
import { withLock } from './write/lock.ts';

// node:test names itself in a variable. Other runners fork their workers, or use threads.
const isChild = process.channel !== undefined || process.env.NODE_TEST_CONTEXT !== undefined;
/** Whether other test files of this run may be beyond this module's memory. */
export const isWorker = isChild || !isMainThread || process.env.JEST_WORKER_ID !== undefined;
/** The process id of the runner itself. */
const RUN = isChild && isMainThread ? process.ppid : process.pid;

const digestOf = (value: unknown): string => canonicalHash(value).slice(0, 16);

function fileOf(folder: string, subject: string): string {
  const notes = `agent-pact-notes-${digestOf([folder, process.getuid?.()])}`;
  return join(tmpdir(), notes, `${digestOf(subject)}.json`);
}

/** Whether this run, or an earlier one, has a note on one subject of a folder of pacts. */
export function hasRunNote(folder: string, subject: string): boolean {
  const file = fileOf(folder, subject);
  return withLock(file, () => existsSync(file));
}

/** Replaces this run's note while no other worker looks at it. Undefined stands for no note. */
export function changeRunNote<Note>(
  folder: string,
  subject: string,
  change: (earlier: Note | undefined) => Note | undefined,
): void {
  const file = fileOf(folder, subject);
  withLock(file, () => {
    const found = existsSync(file) ? (readJson(file) as { run: number; note?: Note }) : undefined;
    const earlier = found?.run === RUN ? found.note : undefined;
    const note = change(earlier);
    if (note === undefined) rmSync(file, { force: true });
    else if (note !== earlier) writeAtomically(file, JSON.stringify({ run: RUN, note }));
  });
}
