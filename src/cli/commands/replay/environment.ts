import type { ReplaySummary } from '../../../broker-client/extras.ts';
import { publishReplay } from '../../../broker-client/live-contracts.ts';
import { pactContentHash } from '../../../broker-client/pact-document.ts';
import type { Config } from '../../../config/config-schema.ts';
import { count, printable } from '../../../finding/format.ts';
import type { Pact } from '../../../pact/model.ts';
import { planComparisons } from '../../../replay/summaries.ts';
import { connectToBroker, readsFromBroker } from '../../contract-source.ts';
import { note } from '../../output.ts';
import { fetchContracts } from '../broker-client/fetch-contracts.ts';
import { joinPacts } from '../broker-client/join-pacts.ts';
import type { ReplayFlags } from './define.ts';

/**
 * Pacts from a folder are the candidates, joined as `publish` joins them, or their summaries would
 * match no published content. Without a folder, the broker's newest pacts are.
 */
export async function compareWithLive(
  reported: readonly Pact[],
  flags: ReplayFlags,
  config: Config,
): Promise<ReturnType<typeof planComparisons>> {
  const broker = await connectToBroker(flags, config);
  const pactsIn = async (environment?: string): Promise<Pact[]> =>
    (await fetchContracts(broker, { environment })).pacts;
  const pacts = readsFromBroker(flags, config)
    ? { reported, live: reported, upcoming: await pactsIn() }
    : { reported: joinPacts(reported), live: await pactsIn(flags.environment), upcoming: [] };
  return planComparisons(pacts, ({ document }) => pactContentHash(document));
}

export async function publishSummaries(
  summaries: ReplaySummary[],
  environment: string,
  flags: ReplayFlags,
  config: Config,
): Promise<void> {
  if (summaries.length === 0)
    return note('No route of a pact had traffic, so nothing was published.');
  const broker = await connectToBroker(flags, config);
  const isKept = await publishReplay(broker, environment, { summaries, waivers: config.waivers });
  note(
    isKept
      ? `Published ${count(summaries.length, 'summary', 'summaries')} for ${printable(environment)}.`
      : 'This broker does not keep replay summaries, which are an extra of the agent-pact broker. Nothing was published.',
  );
}
