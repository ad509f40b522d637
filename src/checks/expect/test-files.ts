// Runners that give each test file a process of its own tell us nothing of the other files. So
// each file notes what it expects where the others of the run can see it.

import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { isWorker, RUN } from '../../contracts/pact/readings.ts';
import { withLock } from '../../contracts/pact/write/lock.ts';
import { canonicalHash } from '../../support/canonical.ts';
import { readJson } from '../../support/files/read-document.ts';
import { writeAtomically } from '../../support/files/write-file.ts';
import { disagreement, receiptId, receiptsOf, type Recording } from './pact-drafts.ts';

interface RunnerGlobals {
  expect?: { getState?: () => { testPath?: string } };
  __vitest_worker__?: { filepath?: string };
}

/** Jest and vitest name the file. Under `node:test` it is the script that Node runs. */
export function currentTestFile(): string | undefined {
  const { expect, __vitest_worker__: worker } = globalThis as RunnerGlobals;
  const script = process.argv[1]?.includes('node_modules') ? undefined : process.argv[1];
  return expect?.getState?.().testPath ?? worker?.filepath ?? script;
}

/** What the files of one run ask of one interaction. */
interface Note {
  run: number;
  demand: string;
  files: string[];
}

/** Throws if another test file of this run expects something else of one of these interactions. */
export function refuseOtherFilesDemands(recording: Recording, file: string): void {
  if (!isWorker) return;
  const folder = canonicalHash([recording.folder, process.getuid?.()]).slice(0, 16);
  for (const receipt of receiptsOf(recording)) {
    const name = `${canonicalHash(receiptId(receipt)).slice(0, 16)}.json`;
    const path = join(tmpdir(), `agent-pact-expected-${folder}`, name);
    withLock(path, () => {
      const found = existsSync(path) ? (readJson(path) as unknown as Note) : undefined;
      const files = found?.run === RUN ? found.files : [];
      const isAgreed = found?.demand === receipt.demand;
      // A file that contradicts its own note has been edited and run again, as in watch mode.
      if (!isAgreed && files[0] !== undefined && !files.includes(file)) {
        const both = `${relative('', files[0])} and ${relative('', file)}`;
        throw disagreement(receipt, receipt.key, both);
      }
      if (isAgreed && files.includes(file)) return;
      const note: Note = {
        run: RUN,
        demand: receipt.demand,
        files: isAgreed ? [...files, file] : [file],
      };
      writeAtomically(path, JSON.stringify(note));
    });
  }
}
