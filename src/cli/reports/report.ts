import { type Finding, isError } from '../../model/finding.ts';
import type { Outcome } from '../../model/outcome.ts';

/** One thing that a command checked. */
export interface CheckResult {
  name: string;
  /** `pending` is a failure that does not count. */
  outcome: Outcome | 'pending';
  findings: readonly Finding[];
  /** What the outcome rests on, in one line. */
  evidence?: string;
  /** Further lines for a reader, such as a witness. */
  notes?: readonly string[];
  /** Where an annotation is pinned. */
  file?: string;
}

/** What JUnit, Markdown and annotations are rendered from. All its text is plain, and may be a user's. */
export interface CheckReport {
  /** Such as "verify orchestrator". */
  title: string;
  outcome: Outcome;
  summary: string;
  notes?: readonly string[];
  results: readonly CheckResult[];
  /** The exit status is 0 whatever the outcome. */
  isDryRun?: boolean;
}

export const isFailure = ({ outcome }: CheckResult): boolean =>
  outcome === 'broken' || outcome === 'undecided';

/** What is not `ok`, and has no error to show for it, is undecided. */
export function outcomeOfCheck(check: { ok: boolean; findings: readonly Finding[] }): Outcome {
  return check.ok ? 'holds' : check.findings.some(isError) ? 'broken' : 'undecided';
}
