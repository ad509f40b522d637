import type { Broker } from './broker.ts';
import type { Placement } from './environments.ts';
import { answerOfRow, judge, type MatrixRow } from './matrix.ts';

export type VersionPlacement = Placement & { version: string };

export interface BrokenPair extends Pick<MatrixRow, 'consumer' | 'provider'> {
  reason: string;
}

/** The pairs of live versions that are broken, and of which one is among the `placements`. */
export async function brokenPairs(
  broker: Broker,
  placements: VersionPlacement[],
): Promise<BrokenPair[]> {
  const asked = placements.map(({ agent: pacticipant, version, environment }) =>
    judge(broker, { candidates: [{ pacticipant, version }], ignored: [], environment }),
  );
  const end = ({ name, version }: MatrixRow['consumer']): MatrixRow['consumer'] => ({
    name,
    version: version && { number: version.number },
  });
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
