import manifest from '../../../package.json' with { type: 'json' };
import { canonicalHash } from '../../support/canonical.ts';
import { importContracts } from '../../contracts/import-contracts.ts';
import type { ReplayJob } from './job.ts';

/** Equal on machines that judge alike, so that their tallies may be added. `input` is what they read. */
export async function fingerprintOf(job: ReplayJob, input: unknown): Promise<string> {
  const contracts = job.contractsModule ? await importContracts(job.contractsModule) : [];
  return canonicalHash({
    ...job,
    contractsModule: contracts.map(({ hash }) => hash),
    now: undefined,
    filter: { ...job.filter, since: undefined, until: undefined },
    version: manifest.version,
    input,
  });
}
