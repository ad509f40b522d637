import { writeAtomically } from '../../../support/files/write-file.ts';
import { formatRoute } from '../../../model/format.ts';
import { groupBy } from '../../../support/lists.ts';
import { lacksCoverage } from '../../../checks/replay/report/coverage.ts';
import { atRoot, type Finding, isError } from '../../../model/finding.ts';
import type { ReplayReport } from '../../../checks/replay/report/report.ts';
import { shiftsByRoute } from '../../../checks/replay/report/shifts.ts';
import {
  groupsByRoute,
  listed,
  omissionsOf,
  UNCOVERED_HEADING,
  verdictOf,
  volumeOf,
} from '../../../checks/replay/report/text.ts';
import type { Tally } from '../../../checks/replay/tally/tally.ts';
import { note } from '../../output.ts';
import type { CheckReport, CheckResult } from '../../reports/report.ts';
import { count, printable } from '../../../support/text.ts';
import type { ReplayFlags } from './flags.ts';

const LISTED_UNCOVERED = 20;

/** The checked share and the busiest routes with no contract. As findings, they become annotations. */
function coverageResults(report: ReplayReport): CheckResult[] {
  const { uncovered } = report;
  if (uncovered.length === 0) return [];
  const warning = (finding: Finding): Finding => ({ ...finding, severity: 'warning' });
  const isLacking = lacksCoverage(report);
  const share = atRoot(
    'low-coverage',
    verdictOf(report),
    `Give ${count(uncovered.length, 'more route')} a contract.`,
  );
  return [
    {
      name: 'Coverage',
      outcome: isLacking ? 'broken' : 'pending',
      findings: [isLacking ? share : warning(share)],
      evidence: share.message,
    },
    ...uncovered.slice(0, LISTED_UNCOVERED).map((route): CheckResult => ({
      name: `${formatRoute(route)} (no contract)`,
      outcome: 'pending',
      findings: [
        warning(
          atRoot('no-contract', `has no contract: ${volumeOf(route)}.`, `Run: ${route.command}`),
        ),
      ],
      evidence: volumeOf(route),
    })),
  ];
}

/** A case for each route that has a contract or a doubt, and one for each list of omissions. */
export function toCheckReport(report: ReplayReport): CheckReport {
  const groups = new Map(groupsByRoute(report.groups));
  const doubts = groupBy(report.doubts, formatRoute);
  const checked = report.routes
    .filter((route) => route.isChecked || groups.has(formatRoute(route)))
    .map((route): CheckResult => {
      const name = formatRoute(route);
      const findings = [...(groups.get(name) ?? []), ...(doubts.get(name) ?? [])];
      const evidence = `${count(route.violations, 'violation')} in ${count(route.messages, 'message')}`;
      doubts.delete(name);
      // A warning does not leave a route that has no contract any more in doubt than it was.
      const outcome = route.isChecked || route.violations > 0 ? route.outcome : 'pending';
      return { name, outcome, findings, evidence };
    });
  const doubted = [...doubts].map(([name, findings]): CheckResult => {
    const outcome = findings.every(({ waived }) => waived) ? 'pending' : 'undecided';
    return { name, outcome, findings };
  });
  const omitted = omissionsOf(report)
    .filter(({ heading, lines }) => lines.length > 0 && heading !== UNCOVERED_HEADING)
    .map(({ heading, lines, total, isDecisive }): CheckResult => {
      const evidence = listed(lines, total).join('; ');
      return {
        name: heading,
        outcome: isDecisive ? 'undecided' : 'pending',
        findings: [],
        evidence,
      };
    });
  const shifted = shiftsByRoute(report.shifts).map(([name, findings]): CheckResult => {
    return { name, outcome: findings.some(isError) ? 'broken' : 'pending', findings };
  });
  const results = [...checked, ...shifted, ...doubted, ...coverageResults(report), ...omitted];
  return { title: 'replay', outcome: report.outcome, summary: verdictOf(report), results };
}

/** Writes the files that the flags ask for. */
export async function writeOutputs(
  report: ReplayReport,
  tally: Tally,
  flags: ReplayFlags,
): Promise<void> {
  if (flags.html !== undefined) {
    const { renderPage } = await import('../../../checks/replay/report/html/page.ts');
    writeAtomically(flags.html, await renderPage(report, tally));
  }
  if (flags.save !== undefined) {
    const { saveSamples } = await import('../../../checks/replay/report/save-samples.ts');
    const { saved, missing } = saveSamples(tally, flags.save);
    const without =
      missing > 0 ? ` ${count(missing, 'finding has', 'findings have')} no small sample.` : '';
    note(`Saved ${count(saved, 'sample')} in ${printable(flags.save)}.${without}`);
  }
}
