import { type Dirent, existsSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { isMainThread } from 'node:worker_threads';
import { readJson } from '../../support/files/read-document.ts';
import { writeAtomically } from '../../support/files/write-file.ts';
import { withLock } from '../../contracts/pact/write/lock.ts';
import { canonicalHash } from '../../support/canonical.ts';
import { dropStaleAfterRun, type FileOutcome, refuseDisagreement } from './file-outcome.ts';

// Without the plugin nothing of ours runs in vitest's main process, so the workers of a run
// share what they know through one file.

interface Journal {
  /** The process id of vitest itself. */
  run: number;
  outcomes: FileOutcome[];
}

export const TEST_FILE = /\.(test|spec)\.[cm]?[jt]sx?$/;

/** Whether every file that vitest's default pattern finds under `folder` is among `complete`. */
function areAllComplete(folder: string, complete: ReadonlySet<string>): boolean {
  let entries: Dirent[];
  try {
    entries = readdirSync(folder, { withFileTypes: true });
  } catch {
    return false;
  }
  return entries.every((entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) return !TEST_FILE.test(entry.name) || complete.has(path);
    return entry.name === 'node_modules' || entry.name === '.git' || areAllComplete(path, complete);
  });
}

/**
 * Notes how a file fared. If every test file of the project has then passed in full, the run was
 * green, unfiltered and unsharded, and stale interactions are dropped.
 */
export function noteInJournal(root: string, outcome: FileOutcome): void {
  const name = `agent-pact-run-${canonicalHash([root, process.getuid?.()]).slice(0, 16)}.json`;
  const file = join(tmpdir(), name);
  const run = isMainThread ? process.ppid : process.pid;
  withLock(file, () => {
    const earlier = existsSync(file) ? (readJson(file) as unknown as Journal) : undefined;
    // Process ids come round again, and then so do the files.
    const isSameRun =
      earlier?.run === run && earlier.outcomes.every((each) => each.file !== outcome.file);
    const outcomes = [...(isSameRun ? earlier.outcomes : []), outcome];
    refuseDisagreement(outcomes);
    const complete = new Set(outcomes.map((each) => resolve(each.file)));
    const isGreen = outcomes.every((each) => each.isComplete && TEST_FILE.test(each.file));
    if (isGreen && areAllComplete(resolve(root), complete)) {
      dropStaleAfterRun(root, outcomes);
      rmSync(file, { force: true });
    } else {
      writeAtomically(file, JSON.stringify({ run, outcomes }));
    }
  });
}
