import type { RouteEvidence } from '../../protocol/extras.ts';
import type { Finding } from '../../../model/finding.ts';
import { applyWaivers, type Waiver } from '../../../model/waiver.ts';
import type { Pairing, PairingFacts, PairTraffic } from '../model.ts';
import { judgeTraffic } from './observed.ts';
import type { InteractionOutline } from './outline.ts';
import { type DirectionOutcome, judgeProof, whyProofIsNotEnough, withReported } from './proved.ts';
import { provenanceOf } from './provenance.ts';
import { trafficByType } from './route-traffic.ts';
import { coverAll, setsFor, setsOfRoute } from './sample-match.ts';
import { hasFailure, judgeTests, testPool, type Waive } from './tested.ts';
import {
  faultsOfType,
  keyOf,
  reportedRuns,
  type SampleInputs,
  sampleEvidenceFor,
} from './sample-evidence.ts';
import type { Route } from '../../../model/route.ts';

/** `outlines` is empty when only a stock verifier has had a say. */
export interface EvidenceInputs extends SampleInputs {
  /** For each outline, if there was anything to prove. */
  proofs?: readonly (readonly DirectionOutcome[])[];
  environment?: string;
  traffic?: PairTraffic;
  /** Whether the consumer is about to be deployed. Only then can traffic block it. */
  isCandidate: boolean;
  now: Date;
}

export type UnansweredRoute = Omit<RouteEvidence, 'answer'>;

export interface JudgedRoute {
  evidence: UnansweredRoute;
  /** For an interaction without a test, why a proof cannot stand in. Empty if there is no proof. */
  gap?: string;
  /** Whether the broker has the samples that the receiver's own code would have to judge. */
  hasKeptSamples: boolean;
  /** Whether the receiver has code of its own that must judge, and has not waived that. */
  needsValidator: boolean;
  /** Whether the sender makes samples of this type, and keeps them from the broker. */
  isOptedOut: boolean;
}

/** Only the side that reads a message can suffer from it, so only that side's waiver counts. */
export function waiversOfReaders({ consumer, provider }: Pairing): Waiver[] {
  return [consumer, provider].flatMap(
    (version) => version?.waivers.filter(({ to }) => to === version.pacticipant) ?? [],
  );
}

export const waiveOn =
  (route: Route, waivers: readonly Waiver[], now: Date): Waive =>
  (findings) =>
    applyWaivers(findings, route, waivers, now);

/** Stands for the places of a schema that could not be read in time. */
const SOMEWHERE_UNPROVED: Finding = {
  code: 'unproved-place',
  severity: 'warning',
  path: '',
  message: 'has a rule of the receiver that JSON Schema does not carry.',
  fix: "Have the receiver's own validator judge the samples.",
};

/** The three kinds of evidence for each interaction, in the pact's order. */
export function gatherEvidence(facts: PairingFacts, inputs: EvidenceInputs): JudgedRoute[] {
  const { consumer, providerName, parsedSha } = facts;
  const { outlines, otherOutlines, proofs, traffic, isCandidate, now } = inputs;
  const waivers = waiversOfReaders(facts);
  const runs = reportedRuns(facts, inputs);
  const isLive = consumer.environments.some(
    ({ name, reservedUntil }) => name === inputs.environment && !reservedUntil,
  );
  const receiver = { parsedSha, outlines, isCandidate, version: consumer.number, isLive };
  const trafficOf = trafficByType(traffic, receiver, otherOutlines);

  // A result for this pact that names none of its interactions still counts against it.
  const named = new Set(outlines.map(keyOf));
  const strays = [...runs].flatMap(([key, all]): InteractionOutline[] => {
    const run = named.has(key)
      ? undefined
      : all.find(({ result }) => facts.results.includes(result));
    if (!run) return [];
    const { type, description, states = [] } = run;
    const route = { from: providerName, to: consumer.pacticipant, type };
    return [
      { route, received: route, description, states, accepts: '', runHash: '', isLossy: false },
    ];
  });

  return [...outlines, ...strays].map((outline, index) => {
    const { route, received, description, states, isLossy } = outline;
    const waive = waiveOn(received, waivers, now);
    const reported = runs.get(keyOf(outline)) ?? [];
    const own = proofs?.[index] ?? [];
    const sent = own.find((direction) => direction.route.type === received.type);
    const unproved = isLossy ? (sent?.unproved ?? [SOMEWHERE_UNPROVED]) : [];
    const isSchemaAccepted = sent?.proof?.ok === true;
    const situation = { outline, reported, unproved, peer: sent?.peer, isSchemaAccepted };
    const tested = {
      ...judgeTests(sampleEvidenceFor(facts, inputs, situation), waive),
      provenance: provenanceOf(setsFor(outline, facts.sampleSets), facts.provider?.number),
    };

    const same = reported.filter(({ pact }) => pact === 'same');
    const newest = same.filter(({ result }) => result === same.at(-1)?.result);
    const breaks = newest.flatMap((run) => run.breaks ?? []);
    const proved = judgeProof(withReported(own, breaks), waivers, now);
    const isProved = proved.status === 'proved' || proved.status === 'waived';
    const needsValidator = waive(unproved).some(({ waived }) => !waived);
    const observed = judgeTraffic(trafficOf(received.type), { isProved, needsValidator, waive });

    function gap(): string | undefined {
      if (tested.status !== 'none' || index >= outlines.length) return undefined;
      if (!facts.provider?.schemas) return '';
      const faults = faultsOfType(outline, facts, reported);
      return (
        whyProofIsNotEnough(outline, own, facts.ownSamples) ??
        (hasFailure(faults, waive) && testPool(faults, waive).outcome !== 'holds'
          ? `some of its samples of ${received.type} failed`
          : undefined)
      );
    }
    return {
      evidence: Object.assign({}, route, { description, states, tested, proved, observed }),
      gap: gap(),
      needsValidator,
      isOptedOut: setsOfRoute(outline, facts.sampleSets).some(
        ({ made, faults, keptCount }) => made > faults.count && keptCount === 0,
      ),
      hasKeptSamples: coverAll(outline, setsFor(outline, facts.sampleSets)),
    };
  });
}
