// Runners that give each test file a process of its own tell us nothing of the other files. So
// each file notes what it expects where the others of the run can see it.

import { relative } from 'node:path';
import { changeRunNote, isWorker } from '../../contracts/pact/run-notes.ts';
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
  demand: string;
  files: string[];
}

/** Throws if another test file of this run expects something else of one of these interactions. */
export function refuseOtherFilesDemands(recording: Recording, file: string): void {
  if (!isWorker) return;
  for (const receipt of receiptsOf(recording)) {
    changeRunNote<Note>(recording.folder, receiptId(receipt), (note) => {
      const { demand } = receipt;
      if (note?.demand === demand) {
        return note.files.includes(file) ? note : { demand, files: [...note.files, file] };
      }
      // A file that contradicts its own note has been edited and run again, as in watch mode.
      if (!note || note.files.includes(file)) return { demand, files: [file] };
      const both = `${relative('', note.files[0]!)} and ${relative('', file)}`;
      throw disagreement(receipt, receipt.key, both);
    });
  }
}
