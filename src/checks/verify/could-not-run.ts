import { InputError } from '../../support/input-error.ts';
import { formatInteraction } from './render.ts';
import type { VerifyReport } from './report.ts';

/** The sender only threw. That says nothing of its version, so nothing was published. */
export class CouldNotRun extends InputError {
  readonly report: VerifyReport;

  constructor(report: VerifyReport, firstFailure: string) {
    super(`${report.sender} could not run: it made no message at all.\n${firstFailure}`);
    this.report = report;
  }
}

/** A break that a proof has found stands without samples, and is reported as usual. */
export function refuseIfNotRun(report: VerifyReport): void {
  const { sender, outcome, interactions } = report;
  if (outcome === 'broken' || interactions.some(({ samples }) => samples > 0)) return;
  const first = interactions.find(({ findings }) =>
    findings.some(({ code }) => code === 'could-not-run'),
  );
  if (first) throw new CouldNotRun(report, formatInteraction(sender, first));
}
