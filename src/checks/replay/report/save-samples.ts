import { join } from 'node:path';
import { toFileName } from '../../../support/files/file-name.ts';
import { writeAtomically } from '../../../support/files/write-file.ts';
import { canonicalHash } from '../../../support/canonical.ts';
import type { Tally } from '../tally/tally.ts';
import { earliest, groupRows } from './report.ts';

const MAX_NAME_PART = 40;
/** As for recordings: a sample holds production values. */
const OWNER_ONLY = 0o600;

/** Writes each finding's sample as a recording of one line. Gives how many had none. */
export function saveSamples(tally: Tally, folder: string): { saved: number; missing: number } {
  const counts = { saved: 0, missing: 0 };
  for (const { route, rows } of groupRows(tally)) {
    const { sample, path, finding } = earliest(rows);
    // It is a finding about the contract, which no message shows.
    if (finding.code === 'unproved-place') continue;
    counts[sample ? 'saved' : 'missing']++;
    if (!sample) continue;
    // The same finding always gets the same name, so a later run replaces its sample.
    const hash = canonicalHash([route, finding.code, finding.severity, path]).slice(0, 10);
    const type = toFileName(route.type).slice(0, MAX_NAME_PART);
    writeAtomically(
      join(folder, `${type}.${finding.code}.${hash}.jsonl`),
      `${sample}\n`,
      OWNER_ONLY,
    );
  }
  return counts;
}
