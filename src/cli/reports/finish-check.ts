import { writeAtomically } from '../../support/files/write-file.ts';
import type { ReportFlags } from '../options.ts';
import { finish } from '../output.ts';
import { toAnnotations } from './github.ts';
import { toJUnit } from './junit.ts';
import { toMarkdown } from './markdown.ts';
import type { CheckReport } from './report.ts';

let hasReported = false;

/** CI reads only the results, so they must not look better than the whole, nor be none. */
function withOwnOutcome(report: CheckReport): CheckReport {
  const { title: name, outcome, summary, notes = [], results } = report;
  if (results.some((result) => result.outcome === outcome)) return report;
  const evidence = [summary, ...notes].join(' ');
  return { ...report, results: [...results, { name, outcome, evidence, findings: [] }] };
}

/** Writes the reports that the flags ask for, unless this run has done so. */
export function writeReports(flags: ReportFlags, given: CheckReport): void {
  if (hasReported) return;
  hasReported = true;
  const report = withOwnOutcome(given);
  if (flags.github ?? process.env.GITHUB_ACTIONS === 'true') {
    (flags.json ? process.stderr : process.stdout).write(toAnnotations(report));
  }
  if (flags.junit) writeAtomically(flags.junit, toJUnit(report));
  if (flags.markdown) writeAtomically(flags.markdown, toMarkdown(report));
}

/** Ends a command that checks something. Its result is printed even if a file cannot be written. */
export function finishCheck(
  flags: ReportFlags,
  report: CheckReport,
  json: unknown,
  render: () => string,
): void {
  try {
    writeReports(flags, report);
  } finally {
    finish(report.isDryRun ? 'holds' : report.outcome, flags, json, render);
  }
}
