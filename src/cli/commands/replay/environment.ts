import type { BrokerClient } from '../../../broker/client/broker.ts';
import { ownedAgents } from '../../../broker/client/teams.ts';
import { findVersion } from '../../../broker/client/build.ts';
import type { ReplaySummary } from '../../../broker/protocol/extras.ts';
import { publishReplay } from '../../../broker/client/live-contracts.ts';
import { isBrokerName } from '../../../broker/protocol/names.ts';
import { pactContentHash } from '../../../broker/protocol/pact-document.ts';
import type { Config } from '../../../config/config-schema.ts';
import { groupBy } from '../../../support/lists.ts';
import type { OwnedRule } from '../../../contracts/conversation-rules.ts';
import type { Pact } from '../../../contracts/pact/model.ts';
import type { ReplayJob } from '../../../checks/replay/job.ts';
import { planComparisons } from '../../../checks/replay/summaries.ts';
import { connectToBroker, readsFromBroker } from '../../contract-source.ts';
import { note } from '../../output.ts';
import { fetchContracts } from '../../../broker/client/fetch-contracts.ts';
import { joinPacts } from '../../../broker/client/join-pacts.ts';
import { count, printable } from '../../../support/text.ts';
import type { ReplayFlags } from './flags.ts';

const silenced = (rules: readonly OwnedRule[] = []): OwnedRule[] =>
  rules.map((rule) => ({ ...rule, isSilent: true }));

/**
 * Pacts from a folder are the candidates, joined as `publish` joins them, or their summaries would
 * match no published content. Without a folder, the broker's newest pacts are.
 */
export async function compareWithLive(
  reported: readonly Pact[],
  flags: ReplayFlags,
  config: Config,
): Promise<ReturnType<typeof planComparisons> & Pick<ReplayJob, 'liveSchemas' | 'conversations'>> {
  const broker = await connectToBroker(flags, config);
  const contentOf = ({ document }: Pact): string => pactContentHash(document);
  if (readsFromBroker(flags, config)) {
    const { pacts: upcoming, conversations } = await fetchContracts(broker, {});
    return {
      ...planComparisons({ reported, live: reported, upcoming }, contentOf),
      conversations: silenced(conversations),
    };
  }
  const {
    pacts: live,
    schemas,
    conversations,
  } = await fetchContracts(broker, { environment: flags.environment });
  return {
    ...planComparisons({ reported: joinPacts(reported), live, upcoming: [] }, contentOf),
    conversations: silenced(conversations),
    liveSchemas: schemas.filter(({ direction }) => direction === 'sends'),
  };
}

/** A receiver can change a refinement and keep its pact, so a summary says whose code judged. */
export function withReceiverVersion(
  summaries: ReplaySummary[],
  flags: ReplayFlags,
): ReplaySummary[] {
  if (!summaries.some(({ isValidated }) => isValidated)) return summaries;
  const receiverVersion = flags.receiverVersion ?? findVersion();
  return summaries.map((each) => (each.isValidated ? { ...each, receiverVersion } : each));
}

/** Far below what a broker takes in one request, and quick enough not to hold up its other writers. */
const REQUEST_CHARACTERS = 2 ** 20;

function inRequests(summaries: readonly ReplaySummary[]): ReplaySummary[][] {
  let characters = 0;
  const requests = groupBy(summaries, (summary) =>
    Math.floor((characters += JSON.stringify(summary).length) / REQUEST_CHARACTERS),
  );
  return [...requests.values()];
}

/** A recording also holds what the team's agents sent, and only a receiver's team may publish counts. */
async function ofOwnReceivers(
  broker: BrokerClient,
  all: ReplaySummary[],
): Promise<ReplaySummary[]> {
  const isOwned = await ownedAgents(broker);
  const own = all.filter(({ to }) => isOwned(to));
  // With none of its own, the broker's refusal says whose they are.
  if (own.length === 0 || own.length === all.length) return all;
  const others = [...new Set(all.map(({ to }) => to))].filter((to) => !isOwned(to));
  note(
    printable(
      `Left out the traffic to ${others.join(', ')}, for which these credentials do not write.`,
    ),
  );
  return own;
}

export async function publishSummaries(
  all: ReplaySummary[],
  environment: string,
  flags: ReplayFlags,
  config: Config,
): Promise<void> {
  // No version of an agent with such a name can be in a broker, which would refuse the whole request.
  const named = all.filter(({ from, to }) => isBrokerName(from) && isBrokerName(to));
  if (named.length < all.length) {
    note(`Left out ${count(all.length - named.length, 'route')} with a name that no broker takes.`);
  }
  if (named.length === 0) return note('No route had traffic, so nothing was published.');
  const broker = await connectToBroker(flags, config);
  const summaries = await ofOwnReceivers(broker, named);
  // If a request fails, the broker should already have what says no.
  const worstFirst = summaries.toSorted((a, b) => b.rejected.count - a.rejected.count);
  for (const request of inRequests(worstFirst)) {
    if (await publishReplay(broker, environment, { summaries: request })) continue;
    return note(
      'This broker does not keep replay summaries, which are an extra of the agent-pact broker. Nothing was published.',
    );
  }
  note(
    `Published ${count(summaries.length, 'summary', 'summaries')} for ${printable(environment)}.`,
  );
}
