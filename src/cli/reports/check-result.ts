import type { Finding } from '../../model/finding.ts';

/** One thing that a command checked, as reports for CI show it. */
export interface CheckResult {
  name: string;
  /** `pending` is a failure that does not count. */
  outcome: 'holds' | 'broken' | 'undecided' | 'pending';
  findings: readonly Finding[];
  /** What the outcome rests on, in one line. */
  evidence?: string;
  /** Where an annotation is pinned. */
  file?: string;
  line?: number;
}

export interface CheckRun {
  /** Such as "verify orchestrator". */
  title: string;
  summary: string;
  results: readonly CheckResult[];
}
