import { describeProvenance } from '../../broker/protocol/evidence-words.ts';
import { shortCommits } from '../../broker/protocol/short-commits.ts';
import { type Finding, isError } from '../../model/finding.ts';
import {
  formatFindings,
  formatRouteGiven,
  formatRunFinding,
  OUTCOME_MARKS,
} from '../../model/format.ts';
import type { InteractionReport, VerifyFinding, VerifyReport } from './report.ts';
import { count, listSome, printable, shorten } from '../../support/text.ts';
import type { Outcome } from '../../model/outcome.ts';

/** A user's CommonJS bundle has no such folder. */
const OWN_CODE = import.meta.dirname;
const SHOWN_FRAMES = 3;
const SHOWN_WITNESS_CHARACTERS = 600;

/** Rounded down, so that 99.96% is never shown as 100%. */
const percent = (share: number): string => `${Math.floor(share * 1000 + 1e-9) / 10}%`;

/** The route, and what tells this interaction from the others on it. */
export function interactionTitle(
  sender: string,
  report: Pick<InteractionReport, 'receiver' | 'receiverVersions' | 'type' | 'states'>,
): string {
  const { receiver, receiverVersions, type, states } = report;
  const of = receiverVersions?.length
    ? printable(`  for ${receiver} ${shortCommits(receiverVersions.join(', '))}`)
    : '';
  return formatRouteGiven({ from: sender, to: receiver, type }, states) + of;
}

/** What was tested and what was proved, in one line. */
function verdictLine(report: InteractionReport): string {
  const { samples, failed, waived, passRate, passRateBound, confidence, proof } = report;
  const rate =
    samples > 1 && passRate && passRateBound !== null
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

const SHOWN_UNREACHED = 12;

function unreachedLine({ unreached = [] }: InteractionReport): string {
  const names = unreached.map(({ kind, path, name }) => {
    if (kind === 'field') return path;
    return `${path || 'the message'} ${kind === 'value' ? '=' : 'as'} ${name}`;
  });
  return `no sample reached ${listSome(names, SHOWN_UNREACHED)}`;
}

/** What was tested and proved, then what the samples are for and cost, and what they missed. */
export function evidenceLines(report: InteractionReport): string[] {
  const { model, inputs, tokens, calls, samples, unreached, outcome } = report;
  // A plain run's cost is its number of samples.
  const isPlain = (model ?? inputs ?? tokens) === undefined && (calls === samples || samples === 0);
  return [
    verdictLine(report),
    ...(isPlain ? [] : [describeProvenance(report)]),
    ...(unreached?.length && outcome !== 'broken' ? [unreachedLine(report)] : []),
  ].map(printable);
}

function evidenceTag({ evidence, count: times }: VerifyFinding, samples: number): string {
  if (evidence === 'proved') return ' [proof]';
  return times !== undefined && samples > 1 ? ` [${times} of ${samples}]` : '';
}

/** Says so when a finding is about the caller's request, and not about what the sender made. */
function located(finding: VerifyFinding, { receiver, type }: InteractionReport): Finding {
  const isRequest = finding.route.from === receiver && finding.route.type === type;
  return isRequest ? { ...finding, message: `in the request ${finding.message}` } : finding;
}

/** A finding that tells its own evidence, for reports that show it apart from its interaction. */
export function withEvidence(finding: VerifyFinding, report: InteractionReport): Finding {
  return { ...located(finding, report), fix: finding.fix + evidenceTag(finding, report.samples) };
}

/** The rest of a sender's error, as it wrote it, and the frames that are its own. */
function errorLines({ message, stack = '' }: VerifyFinding): string[] {
  const [beforeOurs = ''] = stack.split(OWN_CODE, 1);
  const lines = beforeOurs.split('\n').slice(0, beforeOurs === stack ? undefined : -1);
  const frames = lines.filter((line) => /^\s+at /.test(line) && !/\bnode:/.test(line));
  return [...message.split(/\r?\n/).slice(1), ...frames.slice(0, SHOWN_FRAMES)].map(
    (line) => `    ${printable(line.replaceAll('\t', '  '))}`,
  );
}

function findingLines(report: InteractionReport): string[] {
  const firstLines = report.findings.map((finding) => {
    const [first = ''] = finding.message.split(/\r?\n/, 1);
    const message = /[.:!?]$/.test(first) ? first : `${first}.`;
    return located({ ...finding, message }, report);
  });
  const lines = formatFindings(firstLines).split('\n');
  return report.findings.flatMap((finding, index) => [
    `${lines[index]}${evidenceTag(finding, report.samples)}`,
    ...errorLines(finding),
  ]);
}

function witnessLines({ proof }: InteractionReport): string[] {
  return (proof?.directions ?? []).flatMap(({ route, witness: first }) => {
    // The proof's first witness may show only a break that is waived.
    const standing = proof?.findings.find((each) => each.route === route && isError(each));
    const witness = standing?.witness === undefined ? first : standing.witness;
    if (witness === undefined) return [];
    const text = shorten(JSON.stringify(witness), SHOWN_WITNESS_CHARACTERS);
    return printable(`  ${route.from} may send ${text}`);
  });
}

export function formatInteraction(sender: string, report: InteractionReport): string {
  return [
    `${OUTCOME_MARKS[report.outcome]} ${interactionTitle(report.sender ?? sender, report)}`,
    ...evidenceLines(report).map((line) => `  ${line}`),
    ...findingLines(report),
    ...witnessLines(report),
  ].join('\n');
}

export function summaryLine({
  interactions,
  outcome,
  sender,
  calls,
  tokens,
}: VerifyReport): string {
  const counted = interactions.filter(({ pending, ok }) => ok || !pending);
  const amountOf = (wanted: Outcome): number =>
    counted.filter((each) => each.outcome === wanted).length;
  const amounts = {
    passed: amountOf('holds'),
    broken: amountOf('broken'),
    undecided: amountOf('undecided'),
    pending: interactions.length - counted.length,
  };
  const parts = Object.entries(amounts).flatMap(([word, amount]) =>
    amount > 0 ? count(amount, word, word) : [],
  );
  const verdict = {
    holds: 'meets its pacts',
    broken: 'breaks a pact',
    undecided: 'is not verified',
  };
  const detail = parts.length > 0 ? `: ${parts.join(', ')}` : '';
  const isCostTold =
    tokens !== undefined ||
    interactions.some((each) => each.inputs ?? each.model ?? each.maxFailureRate);
  const cost = isCostTold ? ` The run ${describeProvenance({ calls, tokens })}.` : '';
  return `${printable(sender)} ${verdict[outcome]}. ${count(interactions.length, 'interaction')}${detail}.${cost}`;
}

/** A broker's notices have several lines, and addresses whose long end says nothing to a reader. */
export function noticeLines({ notices }: VerifyReport): string[] {
  return notices
    .flatMap((notice) => notice.split('\n'))
    .map((line) => printable(line.replace(/\/metadata\/\S+/, '')));
}

/** The report as the `verify` command prints it. */
export function formatVerifyReport(report: VerifyReport): string {
  return [
    ...report.interactions.map((each) => formatInteraction(report.sender, each)),
    ...report.findings.map((finding) => `? ${formatRunFinding(finding)}`),
    '',
    ...noticeLines(report),
    summaryLine(report),
  ].join('\n');
}
