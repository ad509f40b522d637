import { isError } from '../../model/finding.ts';
import type { VerifyFinding } from './report.ts';
import { routeKey } from '../../model/route.ts';

const MAX_KINDS = 200;

/** Findings of one kind at one place count as the same, whichever list item shows them. */
export function kindOf({ route, code, group, path }: VerifyFinding): string {
  return routeKey(route) + JSON.stringify([code, group ?? path]);
}

/** What the samples of one interaction have shown. It keeps no message. */
export class SampleTally {
  samples = 0;
  failed = 0;
  waived = 0;
  readonly #kinds = new Map<string, VerifyFinding & { count: number }>();

  get findings(): VerifyFinding[] {
    return [...this.#kinds.values()];
  }

  /** Counts one sample, by its findings after waivers. */
  add(findings: readonly VerifyFinding[]): void {
    this.samples++;
    if (findings.some(isError)) this.failed++;
    else if (findings.some(({ waived }) => waived)) this.waived++;
    const seen = new Set<string>();
    for (const finding of findings) {
      const key = kindOf(finding) + finding.severity + finding.message;
      if (seen.has(key)) continue;
      seen.add(key);
      const known = this.#kinds.get(key);
      if (known) known.count++;
      else if (this.#kinds.size < MAX_KINDS || (isError(finding) && this.failed === 1)) {
        this.#kinds.set(key, { ...finding, count: 1 });
      }
    }
  }
}
