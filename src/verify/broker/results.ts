import type { InteractionSamples, OwnSamples, VersionExtras } from '../../broker-client/extras.ts';
import type { VerificationResult } from '../../broker-client/verification.ts';
import { type Finding, isError } from '../../finding/finding.ts';
import type { Case, SenderPact } from '../case.ts';
import { type InteractionReport, type VerifyFinding, worstOf } from '../report.ts';

/** A verified interaction. */
export interface Judged {
  case: Case;
  report: InteractionReport;
  maxFailureRate: number | undefined;
}

/** Values and stacks stay on the machine that ran the sender. */
function shareable({ code, severity, path, group, message, fix, waived }: VerifyFinding): Finding {
  return { code, severity, path, group, message, fix, waived };
}

function toSamples({ case: { tally }, report, maxFailureRate }: Judged): InteractionSamples {
  const { description, states, type } = report;
  return {
    description,
    states,
    type,
    samples: tally.samples,
    // The broker applies waivers on the day that it is asked.
    failed: tally.failed + tally.waived,
    toleratedFailureRate: maxFailureRate,
    findings: tally.findings.map(shareable),
  };
}

function ownSamplesOf(judged: readonly Judged[]): OwnSamples[] {
  return [...new Set(judged.flatMap((each) => each.case.own ?? []))]
    .filter(({ samples }) => samples > 0)
    .map(({ schema: { type, peer }, samples, failed }) => ({ type, peer, samples, failed }));
}

function toTestResult({
  case: { interaction },
  report,
}: Judged): NonNullable<VerificationResult['testResults']>[number] {
  const { _id } = interaction.source;
  return {
    interactionId: typeof _id === 'string' ? _id : undefined,
    interactionDescription: interaction.description,
    success: report.ok,
    mismatches: report.findings.filter(isError).map(({ path, message, fix }) => ({
      attribute: 'body',
      identifier: path,
      description: `${message} ${fix}`,
    })),
  };
}

/** One result for each pact with a verdict, and the receivers whose pacts have none. */
export function toResults(
  judged: readonly Judged[],
  own: VersionExtras,
): { results: VerificationResult[]; undecided: string[] } {
  const byPact = new Map<SenderPact, Judged[]>();
  for (const each of judged) {
    const { pact } = each.case;
    if (!byPact.has(pact)) byPact.set(pact, []);
    byPact.get(pact)?.push(each);
  }
  const ownSamples = ownSamplesOf(judged);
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
      extras: { ...own, ownSamples, interactions: ofPact.map(toSamples) },
    });
  }
  return { results, undecided };
}
