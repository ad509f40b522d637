import type { InteractionSamples, TestedEvidence } from '../../broker-client/extras.ts';
import { type Finding, isError, type Route } from '../../finding/finding.ts';
import { sum } from '../../finding/lists.ts';
import { applyWaivers, type Waiver } from '../../finding/waiver.ts';
import { DEFAULT_CONFIDENCE } from '../../verify/sampling.ts';
import { failureRateBound } from '../../verify/statistics.ts';
import type { Result } from '../model.ts';

/** What one of our results says of one interaction. */
export interface Run extends InteractionSamples {
  resultId: number;
}

/** A finding that came waived is an error again, with a waiver that can expire. */
function reopen(findings: readonly Finding[], route: Route): [Finding[], Waiver[]] {
  const distinct = new Map<string, Finding>();
  const waivers: Waiver[] = [];
  for (const { waived, ...finding } of findings) {
    if (waived) waivers.push({ ...route, code: finding.code, path: finding.path, ...waived });
    const severity = waived ? 'error' : finding.severity;
    distinct.set(JSON.stringify([finding.code, finding.path, severity]), { ...finding, severity });
  }
  return [[...distinct.values()], waivers];
}

/** The test that `verify` applies to one run, so that a pool passes only if one run like it would. */
function isTolerated(failed: number, samples: number, newest?: Run): boolean {
  const { toleratedFailureRate: rate = 0, confidence = DEFAULT_CONFIDENCE } = newest ?? {};
  return (
    failed > 0 && failed / samples <= rate && failureRateBound(failed, samples, confidence) <= rate
  );
}

/**
 * Pools every run of one provider version for one interaction, so that no rerun erases a failure.
 * A stock verifier's failure stands until a later result.
 */
export function judgeTests(
  runs: readonly Run[],
  stock: Result | undefined,
  route: Route,
  waivers: readonly Waiver[],
  now: Date,
): TestedEvidence {
  const samples = sum(runs, (run) => run.samples);
  const failed = sum(runs, (run) => run.failed);
  const [reopened, carried] = reopen(
    runs.flatMap((run) => run.findings),
    route,
  );
  const findings = applyWaivers(reopened, route, [...waivers, ...carried], now);
  const evidence = (status: TestedEvidence['status']): TestedEvidence => ({
    status,
    samples,
    failed,
    findings,
  });

  if (stock?.success === false && !runs.some((run) => run.samples > 0 && run.resultId > stock.id)) {
    return evidence('failed');
  }
  if (samples === 0) return evidence(stock ? 'example-only' : 'none');
  const isUnexplained = runs.some(
    (run) => run.failed > 0 && !run.findings.some((each) => isError(each) || each.waived),
  );
  if (isUnexplained || findings.some(isError)) {
    return evidence(isTolerated(failed, samples, runs.at(-1)) ? 'passed' : 'failed');
  }
  return evidence(findings.some(({ waived }) => waived) ? 'waived' : 'passed');
}
