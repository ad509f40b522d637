import type { Finding } from '../finding/finding.ts';
import { count, formatFindings, formatRoute, printable } from '../finding/format.ts';
import type { InteractionReport, VerifyFinding, VerifyReport } from './report.ts';

const MARKS = { holds: '✓', broken: '✗', undecided: '?' };
const SHOWN_WITNESS_CHARACTERS = 600;

/** Rounded down, so that 99.96% is never shown as 100%. */
const percent = (share: number): string => `${Math.floor(share * 1000 + 1e-9) / 10}%`;

/** The route, and what tells this interaction from the others on it. */
export function interactionTitle(
  sender: string,
  { receiver, type, states }: Pick<InteractionReport, 'receiver' | 'type' | 'states'>,
): string {
  const given = states.length > 0 ? printable(`  given ${states.join(' and ')}`) : '';
  return formatRoute({ from: sender, to: receiver, type }) + given;
}

/** What was tested and what was proved, in one line. */
export function evidenceLine(report: InteractionReport): string {
  const { samples, failed, waived, passRate, passRateBound, confidence, proof } = report;
  const rate =
    samples > 1 && passRate !== null && passRateBound !== null
      ? ` (pass rate ${percent(passRate)}, at least ${percent(passRateBound)} with ${percent(confidence)} confidence)`
      : '';
  const tested =
    failed > 0
      ? `${failed} of ${count(samples, 'sample')} failed${rate}`
      : `${count(samples, 'sample')} passed${rate}`;
  return [
    samples > 0 ? tested : 'no samples',
    waived > 0 && `${waived} only by a waiver`,
    proof && `proof: ${proof.verdict}`,
    report.pending && 'pending, so it does not count',
  ]
    .filter(Boolean)
    .join('; ');
}

/** A finding with its evidence told in its own words, for any kind of report. */
export function withEvidence(finding: VerifyFinding, report: InteractionReport): Finding {
  const { route, evidence, count: times, message, fix } = finding;
  const place =
    route.from === report.receiver && route.type === report.type ? 'in the request ' : '';
  const source =
    evidence === 'proved'
      ? ' [proof]'
      : times !== undefined && report.samples > 1
        ? ` [${times} of ${report.samples}]`
        : '';
  return { ...finding, message: place + message, fix: fix + source };
}

/** A sender's error may run over many lines. They follow the findings, as it wrote them. */
function findingLines(report: InteractionReport): string[] {
  const shown = report.findings.map((finding) => withEvidence(finding, report));
  const firstLines = shown.map((each) => ({
    ...each,
    message: each.message.split(/\r?\n/, 1).join(),
  }));
  const further = report.findings.flatMap(({ message, stack = '' }) => [
    ...message.split(/\r?\n/).slice(1),
    ...stack
      .split('\n')
      .filter((line) => /^\s+at /.test(line))
      .slice(0, 3),
  ]);
  return [
    ...(shown.length > 0 ? [formatFindings(firstLines)] : []),
    ...further.map((line) => `    ${printable(line.replaceAll('\t', '  '))}`),
  ];
}

function witnessLines({ proof }: InteractionReport): string[] {
  return (proof?.directions ?? []).flatMap(({ route, witness }) => {
    if (witness === undefined) return [];
    const text = JSON.stringify(witness);
    const cut = text.length > SHOWN_WITNESS_CHARACTERS ? '…' : '';
    return printable(`  ${route.from} may send ${text.slice(0, SHOWN_WITNESS_CHARACTERS)}${cut}`);
  });
}

export function formatInteraction(sender: string, report: InteractionReport): string {
  return [
    `${MARKS[report.outcome]} ${interactionTitle(sender, report)}`,
    `  ${evidenceLine(report)}`,
    ...findingLines(report),
    ...witnessLines(report),
  ].join('\n');
}

export function formatRunFinding({ message, fix }: Finding): string {
  return printable(`${message} ${fix}`);
}

export function summaryLine({ interactions, outcome, sender }: VerifyReport): string {
  const counted = interactions.filter(({ pending, ok }) => ok || !pending);
  const tallies = (['holds', 'broken', 'undecided'] as const).map((each): [number, string] => [
    counted.filter((report) => report.outcome === each).length,
    each === 'holds' ? 'passed' : each,
  ]);
  const parts = [...tallies, [interactions.length - counted.length, 'pending']]
    .filter(([amount]) => amount !== 0)
    .map((part) => part.join(' '));
  const verdict = {
    holds: 'meets its pacts',
    broken: 'breaks a pact',
    undecided: 'is not verified',
  };
  const detail = parts.length > 0 ? `: ${parts.join(', ')}` : '';
  return `${printable(sender)} ${verdict[outcome]}. ${count(interactions.length, 'interaction')}${detail}.`;
}

/** The report as the `verify` command prints it. */
export function formatVerifyReport(report: VerifyReport): string {
  return [
    ...report.interactions.map((each) => formatInteraction(report.sender, each)),
    ...report.findings.map((finding) => `? ${formatRunFinding(finding)}`),
    '',
    ...report.notices.map(printable),
    summaryLine(report),
  ].join('\n');
}
