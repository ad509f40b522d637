import { shortCommits } from '../../../broker/protocol/short-commits.ts';
import {
  formatEachFinding,
  formatRouteGiven,
  formatRunFinding,
  OUTCOME_MARKS,
} from '../../../model/format.ts';
import type { SamplesVerdict } from './judge-samples.ts';
import { count, printable } from '../../../support/text.ts';
import type { ReceiverReport, SamplesReport } from './report.ts';

type KeptCounts = Pick<SamplesVerdict, 'samples' | 'masked'> & { failed: number };

/** Such as "3 of 20 kept samples of orchestrator 2.0.1 failed". */
export function samplesLine(
  sender: string,
  version: string,
  { samples, failed, masked }: KeptCounts,
): string {
  const all = printable(`${count(samples, 'kept sample')} of ${sender} ${shortCommits(version)}`);
  const hidden = masked > 0 ? `; masks hid ${masked} from the receiver's own rules` : '';
  return (failed > 0 ? `${failed} of ${all} failed` : `${all} passed`) + hidden;
}

export const routeTitle = ({ sender, receiver, type, states }: SamplesReport): string =>
  formatRouteGiven({ from: sender, to: receiver, type }, states);

export function evidenceLine(route: SamplesReport): string {
  const pending =
    route.pending && !route.ok ? '; that version is not live, so it does not count' : '';
  return samplesLine(route.sender, route.senderVersion, route) + pending;
}

export function summaryLine({ receiver, version, outcome }: ReceiverReport): string {
  const verdict = {
    holds: "accepts its senders' samples",
    broken: 'rejects samples of a sender',
    undecided: 'is not verified',
  };
  return printable(`${receiver}${version ? ` ${shortCommits(version)}` : ''} ${verdict[outcome]}.`);
}

function routeLines(route: SamplesReport): string[] {
  const lines = formatEachFinding(route.findings);
  return [
    `${OUTCOME_MARKS[route.outcome]} ${routeTitle(route)}`,
    `  ${evidenceLine(route)}`,
    ...route.findings.map((each, index) =>
      (lines[index] ?? '').replace(/$/m, ` [${each.count} of ${route.samples}]`),
    ),
  ];
}

/** The report as the `verify-receiver` command prints it. */
export function formatReceiverReport(report: ReceiverReport): string {
  return [
    ...report.routes.flatMap(routeLines),
    ...report.findings.map((finding) => `? ${formatRunFinding(finding)}`),
    '',
    ...report.notices.map(printable),
    summaryLine(report),
  ].join('\n');
}
