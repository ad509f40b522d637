import type { InteractionSamples, ProvedEvidence } from '../../broker-client/extras.ts';
import { type Finding, isError, type Route } from '../../finding/finding.ts';
import type { Json } from '../../finding/json.ts';
import { sum } from '../../finding/lists.ts';
import { applyWaivers, type Waiver } from '../../finding/waiver.ts';
import type { PairingFacts } from '../model.ts';
import type { Outline } from './outline.ts';

/** The proof of one direction of an interaction. */
export interface DirectionOutcome {
  route: Route;
  /** Absent where the provider published no schema for it. */
  proof?: { ok: boolean; findings: Finding[]; witness?: Json };
  /** The `peer` of the provider's schema. */
  peer?: string;
  /** Whether either schema lost meaning in its export. */
  isLossy?: boolean;
  /** Whether it was proved only by assuming that no undeclared field is sent. */
  isAssumed?: boolean;
}

/** The outcome of a proof that could not be finished. */
export function noProof({ received }: Outline, reason: string): DirectionOutcome[] {
  const finding: Finding = {
    code: 'proof-unknown',
    severity: 'warning',
    path: '',
    message: `is not proved: ${reason}.`,
    fix: 'Verify the sender with samples.',
  };
  return [{ route: received, proof: { ok: false, findings: [finding] } }];
}

/** The broker's proofs and, where they leave something open, the breaks that a verifier found. */
export function withReported(
  own: readonly DirectionOutcome[],
  reported: NonNullable<InteractionSamples['breaks']>,
): readonly DirectionOutcome[] {
  if (own.every(({ proof }) => proof?.findings.every(isError) ?? true)) return own;
  return [
    ...own,
    ...reported.map(({ route, findings }) => ({ route, proof: { ok: false, findings } })),
  ];
}

export function judgeProof(
  directions: readonly DirectionOutcome[],
  waivers: readonly Waiver[],
  now: Date,
): ProvedEvidence {
  if (!directions.some(({ proof }) => proof)) return { status: 'none', findings: [] };
  const judged = directions.map(({ route, proof }) => ({
    findings: applyWaivers(proof?.findings ?? [], route, waivers, now),
    witness: proof?.witness,
  }));
  const findings = judged.flatMap((direction) => direction.findings);
  const broken = judged.find((direction) => direction.findings.some(isError));
  if (broken) return { status: 'failed', findings, witness: broken.witness };
  if (findings.some(({ waived }) => waived)) {
    const witness = judged.find((direction) => direction.witness !== undefined)?.witness;
    return { status: 'waived', findings, witness };
  }
  return { status: directions.every(({ proof }) => proof?.ok) ? 'proved' : 'undecided', findings };
}

function gapIn(
  { route, received, beyondSchemas }: Outline,
  directions: readonly DirectionOutcome[],
  ownSamples: PairingFacts['ownSamples'],
): string | undefined {
  const { type } = route;
  if (beyondSchemas) return `${type} expects ${beyondSchemas}, which only a test can show`;
  const sent = directions.find((direction) => direction.route.type === received.type);
  if (!sent || directions.some(({ proof }) => !proof)) return `it published no schema for ${type}`;
  if (directions.some(({ proof }) => !proof?.ok)) return `${type} is not proved`;
  if (directions.some(({ isAssumed }) => isAssumed)) {
    return `${type} is proved only if no undeclared field is sent`;
  }
  if (directions.some(({ isLossy }) => isLossy)) {
    return `a schema of ${type} lost meaning in its export`;
  }
  const samples = (ownSamples?.get(received.type) ?? []).filter(({ peer }) => peer === sent.peer);
  if (sum(samples, (own) => own.failed) > 0) return `its samples of ${type} broke its own schema`;
  return sum(samples, (own) => own.samples) > 0 ? undefined : `it has no real sample of ${type}`;
}

/** Why the proofs of a pact's interactions cannot stand in for its test, or undefined if they can. */
export function whyProofIsNotEnough(
  outlines: readonly Outline[],
  proofs: readonly (readonly DirectionOutcome[])[],
  ownSamples: PairingFacts['ownSamples'],
): string | undefined {
  if (outlines.length === 0) return 'the pact has no interaction that can be proved';
  return outlines
    .map((outline, index) => gapIn(outline, proofs[index] ?? [], ownSamples))
    .find(Boolean);
}
