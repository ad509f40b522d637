import type { BrokerClient } from './broker.ts';
import type { VersionPlacement } from './environments.ts';
import { answerOfRow, judge, type ReceivedMatrixRow } from './matrix.ts';

export interface BrokenPair extends Pick<ReceivedMatrixRow, 'consumer' | 'provider'> {
  reason: string;
}

type RowEnd = ReceivedMatrixRow['consumer'];
const end = ({ name, version }: RowEnd): RowEnd => ({
  name,
  version: version && { number: version.number },
});

/** The pairs of live versions that are broken, and of which one is among the `placements`. */
export async function brokenPairs(
  broker: BrokerClient,
  placements: VersionPlacement[],
): Promise<BrokenPair[]> {
  const asked = placements.map(({ agent: pacticipant, version, environment }) =>
    judge(broker, { candidates: [{ pacticipant, version }], ignored: [], environment }),
  );
  const pairs = (await Promise.all(asked))
    .flatMap(({ matrix }) => matrix)
    .filter((row) => answerOfRow(row) === 'no')
    .map(({ consumer, provider, agentPact }) => ({
      consumer: end(consumer),
      provider: end(provider),
      reason: agentPact?.reason ?? 'Its verification failed.',
    }));
  const keyOf = ({ consumer, provider }: BrokenPair): string =>
    JSON.stringify([consumer, provider]);
  return [...new Map(pairs.map((pair) => [keyOf(pair), pair])).values()];
}
