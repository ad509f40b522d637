import type { InteractionSamples, ProvedEvidence } from '../../protocol/extras.ts';
import { type Finding, isError } from '../../../model/finding.ts';
import type { Json } from '../../../support/json.ts';
import { sum } from '../../../support/lists.ts';
import { applyWaivers, type Waiver } from '../../../model/waiver.ts';
import type { ProofFinding } from '../../../schema/prove/types.ts';
import type { PairingFacts } from '../model.ts';
import type { InteractionOutline } from './outline.ts';
import type { Route } from '../../../model/route.ts';

/** The proof of one direction of an interaction. */
export interface DirectionOutcome {
  route: Route;
  /** Absent where the provider published no schema for it. */
  proof?: { ok: boolean; findings: ProofFinding[]; witness?: Json };
  /** The `peer` of the provider's schema. */
  peer?: string;
  /** Whether either schema lost meaning in its export. */
  isLossy?: boolean;
  /** Whether it was proved only by assuming that no undeclared field is sent. */
  isAssumed?: boolean;
  /** The places where the consumer has code of its own. Absent if that was not worked out. */
  unproved?: Finding[];
}

/** The outcome of a proof that could not be finished. */
export function noProof(route: Route, reason: string): DirectionOutcome[] {
  const finding: Finding = {
    code: 'proof-unknown',
    severity: 'warning',
    path: '',
    message: `is not proved: ${reason}.`,
    fix: 'Verify the sender with samples.',
  };
  return [{ route, proof: { ok: false, findings: [finding] } }];
}

/**
 * The broker's proofs and the breaks that a verifier found. Those count where the broker's leave
 * something open, or rest on a schema for one receiver, which the verifier may have known to be stale.
 */
export function withReported(
  own: readonly DirectionOutcome[],
  reported: NonNullable<InteractionSamples['breaks']>,
): readonly DirectionOutcome[] {
  const isSettled = ({ proof, peer }: DirectionOutcome): boolean =>
    !proof || (proof.findings.every(isError) && !(proof.ok && peer !== undefined));
  if (own.every(isSettled)) return own;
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
  if (broken) {
    // The proof's own witness may show only what is waived.
    const { witness = broken.witness } = broken.findings.find(isError)!;
    return { status: 'failed', findings, witness };
  }
  if (findings.some(({ waived }) => waived)) {
    const witness = judged.find((direction) => direction.witness !== undefined)?.witness;
    return {
      status: findings.every(({ waived }) => waived) ? 'waived' : 'undecided',
      findings,
      witness,
    };
  }
  return { status: directions.every(({ proof }) => proof?.ok) ? 'proved' : 'undecided', findings };
}

/** Whether a proof found breaks, and could not list them all. A waiver for some then settles nothing. */
export const mayBreakFurther = ({ findings }: ProvedEvidence): boolean =>
  findings.some(({ code, waived }) => code === 'more-breaks' && !waived);

/** Why the proofs of an interaction cannot stand in for its test, or undefined if they can. */
export function whyProofIsNotEnough(
  { route, received, beyondSchemas }: InteractionOutline,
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
