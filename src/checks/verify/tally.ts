import { findingKey, isError } from '../../model/finding.ts';
import type { VerifyFinding } from './report.ts';
import { routeKey } from '../../model/route.ts';

const MAX_KINDS = 200;

/** Findings of one kind at one place count as the same, whichever list item shows them. */
export function kindOf(finding: VerifyFinding): string {
  return routeKey(finding.route) + findingKey(finding);
}

const keyOf = (finding: VerifyFinding): string =>
  kindOf(finding) + finding.severity + finding.message;

/** What the samples of one interaction have shown. It keeps no message. */
export class SampleTally {
  samples = 0;
  failed = 0;
  waived = 0;
  /** Inherited samples that stand beside a failure, and cannot count towards a pass. */
  unsure = 0;
  readonly #kinds = new Map<string, VerifyFinding & { count: number }>();

  get findings(): VerifyFinding[] {
    return [...this.#kinds.values()];
  }

  /** Counts one sample, or several alike, by its findings after waivers. */
  add(findings: readonly VerifyFinding[], count = 1): void {
    const isFirstFailure = this.failed === 0;
    this.samples += count;
    if (findings.some(isError)) this.failed += count;
    else if (findings.some(({ waived }) => waived)) this.waived += count;
    const seen = new Set<string>();
    for (const finding of findings) {
      if (seen.has(keyOf(finding))) continue;
      seen.add(keyOf(finding));
      this.#note({ ...finding, count }, isFirstFailure);
    }
  }

  merge(other: SampleTally): void {
    for (const finding of other.#kinds.values()) this.#note({ ...finding }, this.failed === 0);
    for (const key of ['samples', 'failed', 'waived', 'unsure'] as const) this[key] += other[key];
  }

  #note(finding: VerifyFinding & { count: number }, isFirstFailure: boolean): void {
    const known = this.#kinds.get(keyOf(finding));
    if (known) known.count += finding.count;
    else if (this.#kinds.size < MAX_KINDS || (isError(finding) && isFirstFailure)) {
      this.#kinds.set(keyOf(finding), finding);
    }
  }
}
