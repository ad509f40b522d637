import type { Provenance } from '../../broker/protocol/kept-samples.ts';
import { isError } from '../../model/finding.ts';
import { applyWaivers } from '../../model/waiver.ts';
import { type VerifyCase, sourceName } from './case.ts';
import { checkOwn } from './judge.ts';
import { maskedFinding, withMaskedWitness } from './masked-proof.ts';
import type { SamplingJob } from './plan.ts';
import type { CaseProof } from './prover.ts';
import type { InteractionProof, InteractionReport, VerifyFinding } from './report.ts';
import type { DrawnSamples } from './sampler.ts';
import { takesAnyReply } from './senders/any-reply.ts';
import type { NoSampleSource } from './senders/sender.ts';
import {
  DEFAULT_CONFIDENCE,
  failureRateBound,
  sequentialBound,
  sequentialTest,
} from '../../model/statistics.ts';
import { kindOf } from './tally.ts';
import { unprovedFindings } from './unproved.ts';
import { type Outcome, outcomeOf, worstOf } from '../../model/outcome.ts';
import { moreSamplesFor, shortfalls } from './shortfalls.ts';

/** What one kind of evidence says of an interaction. */
interface CaseEvidence {
  outcome: Outcome;
  findings: VerifyFinding[];
}

const onErrors = (outcome: Outcome, findings: VerifyFinding[]): CaseEvidence => ({
  outcome: findings.some(isError) ? outcome : 'holds',
  findings,
});

function sampled(each: VerifyCase, job: SamplingJob, drawn: DrawnSamples): CaseEvidence {
  const { failed, findings } = each.tally;
  const { tolerance } = job.sampling;
  const tested = tolerance
    ? sequentialTest(each.tally, tolerance)
    : failed > 0
      ? 'broken'
      : 'holds';
  const isTolerated = tolerance && tested === 'holds';
  const lacking = shortfalls(each, job, drawn).map((gap) => ({ ...gap, route: each.route }));
  const shown = findings.map((one): VerifyFinding =>
    isTolerated ? { ...one, severity: 'warning' } : one,
  );
  return {
    outcome: worstOf([tested, lacking.length > 0 ? 'undecided' : 'holds']),
    findings: [...shown, ...lacking],
  };
}

/** Without samples, only a proof of every direction that demands anything can settle it. */
function unsampled(each: VerifyCase, none: NoSampleSource, proofs: CaseProof[]): CaseEvidence {
  const findings = [{ ...none.finding, route: each.route }];
  if (none.outcome !== 'provable') return { outcome: none.outcome, findings };
  const isDecided = ({ proof, role }: CaseProof): boolean =>
    proof && !(role === 'request' ? each.ownRequest : each.own)?.schema.isUnlisted
      ? proof.verdict !== 'unknown'
      : role === 'response' && takesAnyReply(each.interaction);
  const isSettled = proofs.length > 0 && proofs.every(isDecided);
  return isSettled ? { outcome: 'holds', findings: [] } : { outcome: 'undecided', findings };
}

/** The caller's example requests, held against what the callee says that it accepts. */
async function requestFindings({ interaction, ownRequest }: VerifyCase): Promise<VerifyFinding[]> {
  if (interaction.kind === 'message' || !ownRequest) return [];
  const { consumer: from, provider: to, type, request } = interaction;
  const found = await Promise.all(request.examples.map((body) => checkOwn(ownRequest, body)));
  return found.flat().map((one) => ({ ...one, route: { from, to, type }, evidence: 'tested' }));
}

function joinProofs(
  proofs: CaseProof[],
  findings: VerifyFinding[],
  mayBorrow: boolean,
): InteractionProof | null {
  const directions = proofs.flatMap(({ route, proof }) => {
    if (!proof) return [];
    const { findings: _findings, ...verdict } = proof;
    return [{ route, ...(mayBorrow ? withMaskedWitness(verdict) : verdict) }];
  });
  const outcome = worstOf(directions.map(({ verdict }) => outcomeOf(verdict)));
  const worst = directions.find(({ verdict }) => outcomeOf(verdict) === outcome);
  if (!worst) return null;
  const { route: _route, ...verdict } = worst;
  return { ...verdict, ok: directions.every(({ ok }) => ok), findings, directions };
}

type CaseSamples = NoSampleSource | { job: SamplingJob; drawn: DrawnSamples };

function provenanceOf({ inherited }: VerifyCase, from: CaseSamples): Provenance {
  if (!('job' in from)) return { calls: 0 };
  const { fingerprint, sampling } = from.job;
  const { model, inputs } = sampling;
  const { calls, tokens } = from.drawn;
  const earlier = inherited.map(({ origin: { version, madeAt }, tally: { samples } }) => ({
    version,
    madeAt,
    samples,
  }));
  return {
    model,
    inputs,
    fingerprint,
    ...(earlier.length > 0 && { inherited: earlier }),
    calls,
    tokens,
  };
}

/** Weighs the samples and the proofs of one interaction. */
export async function conclude(
  each: VerifyCase,
  from: CaseSamples,
  proofs: CaseProof[],
  areSamplesKept: boolean,
): Promise<InteractionReport> {
  const { interaction, pact, tally, receiverVersions, waivers } = each;
  const waive = (findings: VerifyFinding[]): VerifyFinding[] =>
    findings.flatMap((finding) => applyWaivers([finding], finding.route, waivers));
  const mayBorrow = !!each.own?.kept.length;
  // The findings that a waiver brings forward have no route of their own.
  const proved = proofs.flatMap(({ route, proof }) =>
    applyWaivers(proof?.findings ?? [], route, waivers).map((finding): VerifyFinding => ({
      ...(mayBorrow ? maskedFinding(finding) : finding),
      route,
      evidence: 'proved',
    })),
  );
  // Waiving every break that was listed settles nothing if there may be others.
  const mayHideBreaks = proofs.some(
    ({ route, proof }) =>
      proof?.isExhaustive === false &&
      !proved.some((one) => one.route === route && one.code === 'more-breaks' && one.waived),
  );
  const ofUnproved = (isOfRequest: boolean): CaseEvidence[] =>
    proofs
      .filter(({ role }) => (role === 'request') === isOfRequest)
      .map((direction) => onErrors('undecided', unprovedFindings(each, direction, areSamplesKept)));
  const ofSender: CaseEvidence[] = [
    'job' in from ? sampled(each, from.job, from.drawn) : unsampled(each, from, proofs),
    onErrors('broken', waive(await requestFindings(each))),
    // The proof's unproved places are told below, if no validator has judged them. Samples settle a rule.
    onErrors(
      'broken',
      proved.filter(
        ({ code }) =>
          code !== 'unproved-place' && (code !== 'unproved-rule' || tally.samples === 0),
      ),
    ),
    { outcome: mayHideBreaks ? 'undecided' : 'holds', findings: [] },
    ...ofUnproved(true),
  ];
  const evidence = [...ofSender, ...ofUnproved(false)];
  // A fault that a sample shows is not told again by the proof.
  const told = new Set<string>();
  const findings = evidence.flatMap((part) => {
    const fresh = part.findings.filter((one) => !told.has(kindOf(one) + one.severity));
    for (const one of fresh) told.add(kindOf(one) + one.severity);
    return fresh;
  });

  const outcome = worstOf(evidence.map((part) => part.outcome));
  const { samples, failed, waived } = tally;
  const awaitsReceiver =
    areSamplesKept &&
    samples > 0 &&
    outcome === 'undecided' &&
    ofSender.every((part) => part.outcome === 'holds');
  const confidence = 'job' in from ? from.job.sampling.confidence : DEFAULT_CONFIDENCE;
  const bound =
    'job' in from && from.job.sampling.tolerance
      ? sequentialBound(tally, confidence)
      : failureRateBound(failed, samples - tally.unsure, confidence);
  return {
    receiver: interaction.consumer,
    ...(receiverVersions && { receiverVersions }),
    type: interaction.type,
    description: interaction.description,
    states: interaction.states.map(({ name }) => name),
    ok: outcome === 'holds',
    outcome,
    pending: interaction.pending || pact.fetched?.pending === true,
    ...(awaitsReceiver && { awaitsReceiver }),
    samples,
    failed,
    waived,
    timedOut: 'job' in from ? from.drawn.timedOut : 0,
    passRate: samples > 0 ? (samples - failed) / samples : null,
    passRateBound: samples > 0 ? 1 - bound : null,
    confidence,
    maxFailureRate: 'job' in from ? from.job.sampling.tolerance?.rate : undefined,
    moreSamples: 'job' in from ? moreSamplesFor(each, from.job, from.drawn) : undefined,
    ...provenanceOf(each, from),
    unreached: each.coverage?.unreached(),
    proof: joinProofs(proofs, proved, mayBorrow),
    findings,
    pact: sourceName(pact),
  };
}
