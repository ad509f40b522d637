import type { Config } from '../../../config/config-schema.ts';
import { toMoment } from '../../../replay/filter.ts';
import { expectationsOf, type ReplayJob } from '../../../replay/job.ts';
import type { Comparison } from '../../../replay/summaries.ts';
import { loadContracts } from '../../contract-source.ts';
import { note } from '../../output.ts';
import type { ReplayFlags } from './define.ts';

/** What the flags and the configuration ask to be checked, wherever the lines come from. */
export async function jobOf(
  flags: ReplayFlags,
  config: Config,
): Promise<{ job: ReplayJob; comparisons: Comparison[] }> {
  const { from, to, type, since, until, values, drift, environment } = flags;
  const filter = { from, to, type, since: toMoment(since), until: toMoment(until) };
  const { pacts, schemas, origin } = await loadContracts(flags, config, { environment });
  if (pacts.length + schemas.length === 0 && !flags.contracts) {
    note(`There is no pact in ${origin}, and no published schema.`);
  }
  const { expectations, comparisons } =
    environment === undefined
      ? { expectations: pacts.flatMap(expectationsOf), comparisons: [] }
      : await (await import('./environment.ts')).compareWithLive(pacts, flags, config);
  const { redact, keep } = config.record ?? {};
  const job: ReplayJob = {
    expectations,
    published: schemas,
    contractsModule: flags.contracts,
    waivers: config.waivers,
    mapping: config.replay?.mapping,
    filter,
    values,
    drift,
    timeline: flags.html !== undefined,
    samples: flags.save === undefined ? undefined : { redact, keep },
  };
  return { job, comparisons };
}
