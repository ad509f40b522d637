import type { Config } from '../../../config/config-schema.ts';
import { toFilter } from '../../../checks/replay/filter.ts';
import { expectationsOf, type ReplayJob } from '../../../checks/replay/job.ts';
import type { Comparison } from '../../../checks/replay/summaries.ts';
import { loadContracts } from '../../contract-source.ts';
import { note } from '../../output.ts';
import type { ReplayFlags } from './flags.ts';

/** What the flags and the configuration ask to be checked, wherever the lines come from. */
export async function jobOf(
  flags: ReplayFlags,
  config: Config,
): Promise<{ job: ReplayJob; comparisons: Comparison[] }> {
  const { values, drift, environment } = flags;
  const filter = toFilter(flags);
  const {
    pacts,
    schemas,
    origin,
    conversations: published = [],
  } = await loadContracts(flags, config, { environment });
  const rules = [...(config.conversations ?? []), ...published];
  const contractsModule = flags.contracts ?? config.contracts;
  if (pacts.length + schemas.length + rules.length === 0 && !contractsModule) {
    note(
      `There is no pact in ${origin}, and no published schema. agent-pact init --from PATH makes them from traffic.`,
    );
  }
  const {
    comparisons,
    conversations = [],
    ...planned
  } = environment === undefined
    ? { expectations: pacts.flatMap(expectationsOf), comparisons: [], conversations: [] }
    : await (await import('./environment.ts')).compareWithLive(pacts, flags, config);
  const { redact, keep, sample = 1 } = config.record ?? {};
  const job: ReplayJob = {
    ...planned,
    published: schemas,
    contractsModule,
    waivers: config.waivers,
    mapping: config.replay?.mapping,
    names: config.replay?.names,
    conversations: [...rules, ...conversations],
    isWhole: flags.whole,
    isSampled: sample < 1,
    filter,
    values,
    drift,
    isSummarised: environment !== undefined,
    timeline: flags.html !== undefined,
    samples: flags.save === undefined ? undefined : { redact, keep },
  };
  return { job, comparisons };
}
