import type { InteractionSamples, TestedEvidence } from '../../protocol/extras.ts';
import { type Finding, isError } from '../../../model/finding.ts';
import { sum } from '../../../support/lists.ts';
import { type Outcome, worstOf } from '../../../model/outcome.ts';
import {
  DEFAULT_CONFIDENCE,
  failureRateBound,
  likelyToSettle,
  sequentialTest,
} from '../../../model/statistics.ts';

/** What some samples of one run of the sender showed of one interaction. */
export type SampleRun = Pick<
  InteractionSamples,
  'samples' | 'failed' | 'findings' | 'toleratedFailureRate' | 'confidence'
> & {
  /** Its messages were not held against this interaction, so only the sender's faults are known. */
  isFaultsOnly?: boolean;
  /** Those of its passes that cannot count towards a yes. */
  unsure?: number;
  /** It comes from a release that had no sequential test, and took as many samples as its bound needed. */
  isOfFixedSize?: boolean;
};

/** All that the samples of one sender version say of one interaction. */
export interface SampleEvidence {
  /** Oldest first. */
  runs: SampleRun[];
  /** Whether they tried all that the interaction asks for. If not, they can only show a failure. */
  isComplete: boolean;
  /** A stock verifier's verdict, unless samples came after its failure. */
  stockSuccess?: boolean;
  /** What the receiver's own code found. No failure rate excuses it. */
  validated: Pick<SampleRun, 'failed' | 'findings'>[];
  /** Why the receiver's own code must still judge. Each can be waived. */
  unvalidated: Finding[];
}

export type Waive = <Found extends Finding>(findings: readonly Found[]) => Found[];

/**
 * A waiver that a verifier applied may be the sender's own, so the finding is an error again. One
 * item of a list stands for all that failed alike, so a waiver has to cover them all.
 */
function reopened(findings: readonly Finding[]): Finding[] {
  const distinct = new Map<string, Finding>();
  for (const { waived, group, ...finding } of findings) {
    const [severity, path] = [waived ? 'error' : finding.severity, group ?? finding.path] as const;
    distinct.set(JSON.stringify([finding.code, path, severity, finding.rule]), {
      ...finding,
      severity,
      path,
    });
  }
  return [...distinct.values()];
}

/** Whether some samples failed, and the receiver has not waived all that was wrong with them. */
export function hasFailure(
  runs: readonly Pick<SampleRun, 'failed' | 'findings'>[],
  waive: Waive,
): boolean {
  return runs.some(({ failed, findings }) => {
    const errors = reopened(findings).filter(isError);
    return errors.length === 0 ? failed > 0 : waive(errors).some(isError);
  });
}

/** The test that `verify` applies to one run, applied to several as one. */
export function testPool(
  runs: readonly SampleRun[],
  waive: Waive,
): { outcome: Outcome; moreSamples?: number } {
  const { toleratedFailureRate: rate, confidence = DEFAULT_CONFIDENCE } = runs.at(-1) ?? {};
  const failing = runs.filter((run) => hasFailure([run], waive));
  const [samples, failed] = [sum(runs, (run) => run.samples), sum(failing, (run) => run.failed)];
  // No rate excuses a fault that is not a sample's.
  if (!rate || (failing.length > 0 && failed === 0)) {
    return { outcome: failing.length > 0 ? 'broken' : 'holds' };
  }
  // Evidence from before the sequential test keeps the answer that it was published for.
  if (runs.every(({ isOfFixedSize }) => isOfFixedSize)) {
    const holds = failed === 0 || failureRateBound(failed, samples, confidence) <= rate;
    return { outcome: holds ? 'holds' : 'broken' };
  }
  const counts = { samples, failed, unsure: sum(runs, (run) => run.unsure ?? 0) };
  const outcome = sequentialTest(counts, { rate, confidence });
  if (outcome !== 'undecided') return { outcome };
  return { outcome, moreSamples: likelyToSettle(counts, { rate, confidence }) };
}

/** Pools every run of one sender version for one interaction, so that no rerun erases a failure. */
export function judgeTests(sampleEvidence: SampleEvidence, waive: Waive): TestedEvidence {
  const { runs, isComplete, stockSuccess, validated, unvalidated } = sampleEvidence;
  const samples = sum(runs, (run) => run.samples);
  // A sample may have failed both ways, so the larger count is all that is known.
  const failed = Math.max(...[runs, validated].map((each) => sum(each, (run) => run.failed)));
  const shown = waive(reopened([...runs, ...validated].flatMap((run) => run.findings)));
  const evidence = (status: TestedEvidence['status'], findings = shown): TestedEvidence => ({
    status,
    samples,
    failed,
    findings,
  });

  // Messages that nobody judged must not thin out the failures among the others.
  const pools = [runs, runs.filter(({ isFaultsOnly }) => !isFaultsOnly)];
  const tests = pools.map((pool) => testPool(pool, waive));
  const outcome = worstOf(tests.map((test) => test.outcome));
  if (stockSuccess === false || outcome === 'broken' || hasFailure(validated, waive)) {
    return evidence('failed');
  }
  if (outcome === 'undecided' && (isComplete || hasFailure(runs, waive))) {
    const moreSamples = Math.max(...tests.map((test) => test.moreSamples ?? 0));
    return { ...evidence('undecided'), moreSamples };
  }
  if (!isComplete && !stockSuccess) return evidence('none');
  const open = waive(unvalidated);
  const findings = [...shown, ...open];
  if (open.some(({ waived }) => !waived)) return evidence('unvalidated', findings);
  if (!isComplete) return evidence('example-only', findings);
  const isWaived = !findings.some(isError) && findings.some(({ waived }) => waived);
  return evidence(isWaived ? 'waived' : 'passed', findings);
}
