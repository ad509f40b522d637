import { reportOf, type VerifyReport } from '../../checks/verify/report.ts';
import { costOf } from '../../broker/protocol/kept-samples.ts';

export const noticeOf = (start: string, names: string[]): string[] =>
  names.length > 0 ? [`${start} ${names.join(', ')}.`] : [];

export function joinReports(reports: VerifyReport[], notices: string[]): VerifyReport {
  const interactions = reports.flatMap(({ sender, interactions: own }) =>
    // A type that is fed costs no call of its own.
    own.map((each) => ({ ...each, sender, calls: each.calls || reports[0]!.calls })),
  );
  // The agent's own schemas are contracts, so it needs no pact.
  const findings = reports
    .flatMap((each) => each.findings)
    .filter(({ code }) => code !== 'no-pacts');
  const pactless = reports.filter((each) => each.findings.some(({ code }) => code === 'no-pacts'));
  const all = [
    ...notices,
    ...noticeOf(
      'No receiver has a pact with',
      pactless.map(({ sender }) => sender),
    ),
    ...reports.flatMap((each) => each.notices),
  ];
  return { ...reportOf(reports[0]!.sender, interactions, findings, all), ...costOf(reports) };
}
