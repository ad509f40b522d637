import type { RouteEvidence } from '../../broker-client/extras.ts';
import { groupBy } from '../../finding/lists.ts';
import type { PairingFacts } from '../model.ts';
import { judgeTraffic } from './observed.ts';
import type { Outline } from './outline.ts';
import { type DirectionOutcome, judgeProof, withReported } from './proved.ts';
import { judgeTests, type Run } from './tested.ts';

export interface EvidenceInputs {
  /** The pact's interactions. Empty when only a stock verifier has had a say. */
  outlines: readonly Outline[];
  /** For each of them, if the provider published schemas. */
  proofs?: readonly (readonly DirectionOutcome[])[] | 'running';
  /** The other live contents of the pair, when the consumer is the one to be deployed. */
  rivals: readonly string[];
  now: Date;
}

const keyOf = ({ description, states = [] }: { description: string; states?: string[] }): string =>
  JSON.stringify([description, ...states.toSorted()]);

/** Interactions that differ only in their states' parameters count as tested once all of them are. */
function runsFor(runs: readonly Run[], namesakes: number): readonly Run[] {
  const sampled = runs.filter(({ samples }) => samples > 0);
  const byResult = [...groupBy(sampled, ({ resultId }) => resultId).values()];
  const isCovered = byResult.some(({ length }) => length >= namesakes);
  return isCovered ? sampled : sampled.filter(({ failed }) => failed > 0);
}

export type UnansweredRoute = Omit<RouteEvidence, 'answer'>;

/** The three kinds of evidence for each interaction, in the pact's order. */
export function gatherEvidence(facts: PairingFacts, inputs: EvidenceInputs): UnansweredRoute[] {
  const { consumer, provider, providerName, results, summaries } = facts;
  const { outlines, proofs, rivals, now } = inputs;
  const waivers = [...consumer.waivers, ...(provider?.waivers ?? [])];
  const stock = results.findLast(({ interactions }) => !interactions);
  const runs = groupBy(
    results.flatMap(({ id, interactions = [] }) =>
      interactions.map((samples) => ({ ...samples, resultId: id })),
    ),
    keyOf,
  );
  const traffic = groupBy(summaries, ({ type }) => type);
  const namesakes = groupBy(outlines, keyOf);

  // Evidence that names no interaction of the pact still counts against it.
  const stray = (type: string, description: string, states: string[] = []): Outline => {
    const route = { from: providerName, to: consumer.pacticipant, type };
    return { route, received: route, description, states };
  };
  const receivedTypes = new Set(outlines.map(({ received }) => received.type));
  const strays = [
    ...[...runs]
      .filter(([key]) => !namesakes.has(key))
      .map(([, [run]]) => stray(run!.type, run!.description, run!.states)),
    ...[...traffic.keys()]
      .filter((type) => !receivedTypes.has(type))
      .map((type) => stray(type, type)),
  ];

  return [...outlines, ...strays].map((outline, index) => {
    const { route, received, description, states } = outline;
    const key = keyOf(outline);
    const allRuns = runs.get(key) ?? [];
    const ownRuns = runsFor(allRuns, namesakes.get(key)?.length ?? 1);
    const newest = allRuns.filter(({ resultId }) => resultId === allRuns.at(-1)?.resultId);
    const directions = withReported(
      (proofs !== 'running' && proofs?.[index]) || [],
      newest.flatMap(({ breaks = [] }) => breaks),
    );
    return {
      ...route,
      description,
      states,
      tested: judgeTests(ownRuns, stock, received, waivers, now),
      proved: judgeProof(directions, waivers, now),
      observed: judgeTraffic(traffic.get(received.type) ?? [], rivals, received, waivers, now),
    };
  });
}
