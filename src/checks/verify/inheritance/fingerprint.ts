import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { resolve, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { canonicalHash } from '../../../support/canonical.ts';
import { findFiles } from '../../../support/files/glob.ts';
import { fileError } from '../../../support/files/read-document.ts';
import { InputError } from '../../../support/input-error.ts';
import type { OwnSchemaCheck } from '../case.ts';
import type { SamplingJob } from '../plan.ts';

async function hashOfFile(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash).catch((error: unknown) => {
    throw fileError(file, error);
  });
  return hash.digest('hex');
}

/** A hash of the names and the contents of the files that `inputs` match in `folder`. */
export async function hashOfInputs(
  inputs: readonly string[],
  folder: string,
  cache: string,
): Promise<string> {
  const excluded = inputs.flatMap((input) => (input.startsWith('!') ? input.slice(1) : []));
  // Git's own files change with every commit.
  const ignore = [...excluded, '**/.git'];
  const files = new Set<string>();
  for (const input of inputs.filter((each) => !each.startsWith('!'))) {
    const matches = await findFiles(input, folder, { dot: true, ignore });
    const own = matches.filter((file) => !resolve(folder, file).startsWith(cache + sep));
    if (own.length === 0) {
      throw new InputError(`inputs has "${input}", which matches no file in ${folder}.`);
    }
    for (const file of own) files.add(file);
  }
  const hashes: string[][] = [];
  for (const file of [...files].toSorted()) {
    hashes.push([file, await hashOfFile(resolve(folder, file))]);
  }
  return canonicalHash(hashes);
}

function hashOfContract(own: OwnSchemaCheck | undefined): string {
  const { schema, losses, allow, rules } = own?.schema ?? {};
  return canonicalHash([schema, losses, allow, rules]);
}

/**
 * Names all that decides what a job's samples are like. What the receivers expect has no part in
 * it, so that they are judged on the same samples when they change.
 */
export function fingerprintOf(job: SamplingJob, ofRun: unknown): string {
  const { interaction, cases, requests, peer, source, sampling } = job;
  const { provider, kind, type, states } = interaction;
  const contracts = cases.map(({ own, ownRequest }) =>
    [own, ownRequest].map(hashOfContract).join(),
  );
  return canonicalHash([
    [provider, kind, type, peer, states, requests, source.key],
    [...new Set(contracts)].toSorted(),
    sampling.model,
    ofRun,
  ]);
}
