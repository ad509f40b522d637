import type {
  InheritedSamples,
  InteractionSamples,
  OwnSamples,
} from '../../../broker/protocol/extras.ts';
import { promptsOf } from '../../../broker/protocol/kept-samples.ts';
import type { VerificationResult } from '../../../broker/client/verification.ts';
import { type Finding, isError } from '../../../model/finding.ts';
import { groupBy, sum } from '../../../support/lists.ts';
import { shareable } from '../../../traffic/masking/shareable.ts';
import type { VerifyCase } from '../case.ts';
import type { InteractionReport, VerifyFinding } from '../report.ts';
import { worstOf } from '../../../model/outcome.ts';

/** A verified interaction. */
export interface JudgedInteraction {
  case: VerifyCase;
  report: InteractionReport;
}

/**
 * The faults that no sample showed and that the broker's own proof would miss: a tool that is gone,
 * a refused example request, and a witness that only the contract's validator can confirm.
 */
function unprovable({
  case: { route, own, ownRequest },
  report,
}: JudgedInteraction): VerifyFinding[] {
  const hasLosses = [own, ownRequest].some((check) => check?.schema.losses?.length);
  return report.findings.filter(isError).filter((finding) => {
    if (finding.evidence === 'proved') return hasLosses;
    if (finding.code === 'unproved-place') return false;
    if (finding.code === 'broken-protocol') return finding.evidence === undefined;
    return finding.code === 'missing-tool' || finding.route.type !== route.type;
  });
}

/** A proof's finding and those behind it, before waivers, each at the path that a waiver must cover. */
function allBreaksIn(finding: Finding): Finding[] {
  const { code, path, standsFor = path, behind = [], waived } = finding;
  if (code === 'more-breaks') return [shareable({ ...finding, waived: undefined })];
  const isBreak = isError(finding) || (waived && code !== 'unproved-place');
  const own = shareable({
    ...finding,
    path: standsFor,
    severity: 'error',
    waived: undefined,
    behind: undefined,
  });
  return [...(isBreak ? [own] : []), ...behind.flatMap(allBreaksIn)];
}

/** What the proofs found, waived or not, in case the broker's own run out of time. */
function breaksOf({ proof }: InteractionReport): InteractionSamples['breaks'] {
  const breaks = [...groupBy(proof?.findings ?? [], ({ route }) => route)]
    .map(([route, findings]) => ({ route, findings: findings.flatMap(allBreaksIn) }))
    .filter(({ findings }) => findings.length > 0);
  return breaks.length > 0 ? breaks : undefined;
}

function byRun(inherited: VerifyCase['inherited']): InheritedSamples[] {
  return [...groupBy(inherited, ({ origin }) => origin.run)].map(([run, sets]) => ({
    run,
    samples: sum(sets, ({ tally }) => tally.samples),
    failed: sum(sets, ({ tally }) => tally.failed + tally.waived),
    unsure: sum(sets, ({ tally }) => tally.unsure),
  }));
}

function toSamples(judged: JudgedInteraction): InteractionSamples {
  const { tally, validators, pact, interaction, inherited } = judged.case;
  const { description, states, type, maxFailureRate, shifts } = judged.report;
  const others = unprovable(judged);
  // The broker heeds findings only beside samples, so these count as one that failed.
  const extra = others.length > 0 && tally.samples === 0 ? 1 : 0;
  return {
    description,
    states,
    type,
    samples: tally.samples + extra,
    // The broker applies waivers on the day that it is asked.
    failed: tally.failed + tally.waived + extra,
    inherited: inherited.length > 0 ? byRun(inherited) : undefined,
    prompts: interaction.origin === 'stock' ? [] : promptsOf(interaction),
    // No rate excuses a fault that is not a sample's.
    toleratedFailureRate: others.length > 0 || shifts?.some(isError) ? undefined : maxFailureRate,
    confidence: judged.report.confidence,
    findings: [...tally.findings, ...others, ...(shifts ?? [])].map(shareable),
    shifts,
    breaks: breaksOf(judged.report),
    validatedFor:
      validators.length > 0 && tally.samples > 0 ? [...(pact.fetched?.versions ?? [])] : undefined,
  };
}

export function ownSamplesOf(judged: readonly JudgedInteraction[]): OwnSamples[] {
  return [...new Set(judged.flatMap((each) => each.case.own ?? []))]
    .filter(({ samples }) => samples > 0)
    .map(({ schema: { type, peer }, samples, failed }) => ({ type, peer, samples, failed }));
}

function toTestResult({
  case: { interaction },
  report,
}: JudgedInteraction): NonNullable<VerificationResult['testResults']>[number] {
  const { _id } = interaction.source;
  return {
    interactionId: typeof _id === 'string' ? _id : undefined,
    interactionDescription: interaction.description,
    success: report.ok,
    mismatches: report.findings
      .filter(isError)
      .map(shareable)
      .map(({ path, message, fix }) => ({
        attribute: 'body',
        identifier: path,
        description: `${message} ${fix}`,
      })),
  };
}

/** One result for each pact with a verdict, and the receivers whose pacts have none. */
export function toResults(judged: readonly JudgedInteraction[]): {
  results: VerificationResult[];
  undecided: string[];
} {
  const byPact = groupBy(judged, (each) => each.case.pact);
  const results: VerificationResult[] = [];
  const undecided: string[] = [];
  for (const [{ fetched, interactions, consumer }, ofPact] of byPact) {
    const counted = ofPact.filter((each) => !each.case.interaction.pending);
    const outcome = worstOf(counted.map(({ report }) => report.outcome));
    // A run that was filtered can show that a pact is broken, but not that it holds.
    const isPartial = ofPact.length < interactions.length;
    if (!fetched || outcome === 'undecided' || (outcome === 'holds' && isPartial)) {
      undecided.push(consumer);
      continue;
    }
    results.push({
      pact: fetched,
      success: outcome === 'holds',
      testResults: ofPact.map(toTestResult),
      interactions: ofPact.map(toSamples),
    });
  }
  return { results, undecided };
}
