import { writeAtomically } from '../../../files/write-file.ts';
import { isError } from '../../../finding/finding.ts';
import { count, formatRoute, printable } from '../../../finding/format.ts';
import type { ReplayReport } from '../../../replay/report/report.ts';
import { groupsByRoute, verdictOf } from '../../../replay/report/text.ts';
import type { Tally } from '../../../replay/tally/tally.ts';
import { note } from '../../output.ts';
import type { CheckResult } from '../../reports/check-result.ts';
import type { ReplayFlags } from './define.ts';

function resultsOf(report: ReplayReport): CheckResult[] {
  const groups = new Map(groupsByRoute(report.groups));
  const results = report.routes
    .filter(({ isChecked }) => isChecked)
    .map((route): CheckResult => {
      const name = formatRoute(route);
      const findings = groups.get(name) ?? [];
      const evidence = `${count(route.violations, 'violation')} in ${count(route.messages, 'message')}`;
      return { name, outcome: findings.some(isError) ? 'broken' : 'holds', findings, evidence };
    });
  const { outcome } = report;
  const whole = { name: 'the recordings', outcome, findings: [], evidence: verdictOf(report) };
  return outcome === 'undecided' ? [...results, whole] : results;
}

/** Writes the files that the flags ask for. */
export async function writeOutputs(
  report: ReplayReport,
  tally: Tally,
  flags: ReplayFlags,
): Promise<void> {
  if (flags.html !== undefined) {
    const { renderPage } = await import('../../../replay/report/html/page.ts');
    writeAtomically(flags.html, await renderPage(report, tally));
  }
  if (flags.save !== undefined) {
    const { saveSamples } = await import('../../../replay/report/save-samples.ts');
    const { saved, missing } = saveSamples(tally, flags.save);
    const without =
      missing > 0 ? ` ${count(missing, 'finding has', 'findings have')} no small sample.` : '';
    note(`Saved ${count(saved, 'sample')} in ${printable(flags.save)}.${without}`);
  }
  const { writeReports } = await import('../../reports/write-reports.ts');
  writeReports(flags, { title: 'replay', summary: verdictOf(report), results: resultsOf(report) });
}
