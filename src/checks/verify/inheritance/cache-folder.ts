// Sample sets on disk. Each run writes files of its own, so runs side by side lose nothing.

import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { INHERITABLE_SETS } from '../../../broker/client/extra-shapes.ts';
import type { InheritableSet, SampleSet } from '../../../broker/protocol/kept-samples.ts';
import { fileError, readJson } from '../../../support/files/read-document.ts';
import { writeAtomically } from '../../../support/files/write-file.ts';
import { within } from '../../../support/input-error.ts';
import { groupBy } from '../../../support/lists.ts';
import { stringifyAsRead } from '../../../support/numerals.ts';

const FILE_NAME = /^(?<fingerprint>[\da-f]{64})\.(?<time>\d+)\.[\w-]+\.json$/;

function filesIn(folder: string): { file: string; fingerprint: string; time: number }[] {
  try {
    return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => {
      const { fingerprint, time } = FILE_NAME.exec(name)?.groups ?? {};
      return fingerprint ? { file: join(folder, name), fingerprint, time: Number(time) } : [];
    });
  } catch (error) {
    throw fileError(folder, error);
  }
}

/** A file that cannot be read is an error, since it may have held a failure. */
export function readCache(folder: string, fingerprints: ReadonlySet<string>): InheritableSet[] {
  return filesIn(folder)
    .filter(({ fingerprint }) => fingerprints.has(fingerprint))
    .flatMap(({ file }) => {
      const document = readJson(file);
      return within(file, () => INHERITABLE_SETS(document, '').sets);
    });
}

/** Adds one run's sets, and deletes those from before `oldest`. */
export function writeCache(folder: string, sets: readonly SampleSet[], oldest: number): void {
  for (const [fingerprint, own] of groupBy(sets, ({ origin }) => origin?.fingerprint)) {
    if (fingerprint === undefined) continue;
    const { run, madeAt } = own[0]!.origin!;
    const name = `${fingerprint}.${Date.parse(madeAt)}.${run}.json`;
    writeAtomically(join(folder, name), stringifyAsRead({ sets: own }));
  }
  for (const { file, time } of filesIn(folder)) if (time < oldest) rmSync(file, { force: true });
}
