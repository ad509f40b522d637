import { linksOf } from '../../../broker/client/broker.ts';
import {
  describeObserved,
  describeProved,
  describeTested,
} from '../../../broker/protocol/evidence-words.ts';
import type { RouteEvidence } from '../../../broker/protocol/extras.ts';
import {
  answerOfRow,
  type Judgement,
  type MatrixRow,
  type Question,
  type VersionChoice,
} from '../../../broker/client/matrix.ts';
import { shortCommits } from '../../../broker/protocol/short-commits.ts';
import type { Finding } from '../../../model/finding.ts';
import { formatFindings, formatRoute } from '../../../model/format.ts';
import { count, printable } from '../../../support/text.ts';

const MARKS = { yes: '✓', no: '✗', unknown: '?' };

const linesIn = (text: string): string[] => text.split('\n').filter(Boolean);

const findingLines = (findings: readonly Finding[]): string[] =>
  linesIn(formatFindings(findings, '      '));

function routeLines(route: RouteEvidence): string[] {
  const { tested, proved, observed, states } = route;
  const given = states.length > 0 ? `  given ${states.join(' and ')}` : '';
  const counted = observed.findings.map((finding) => ({
    ...finding,
    fix: `${finding.fix} (${count(finding.count, 'message')})`,
  }));
  return [
    `  ${formatRoute(route)}${given}`,
    `    tested    ${describeTested(tested)}`,
    ...findingLines(tested.findings),
    `    proved    ${describeProved(proved)}`,
    ...findingLines(proved.findings),
    ...(proved.witness === undefined ? [] : [`      witness: ${JSON.stringify(proved.witness)}`]),
    `    observed  ${describeObserved(observed)}`,
    ...findingLines(counted),
  ];
}

/** A row without our evidence, as a stock broker gives it. */
function stockReason({ provider, verificationResult: result }: MatrixRow): string {
  if (!result)
    return provider.version
      ? 'It has not verified this pact.'
      : 'No version there has verified this pact.';
  const details = linksOf(result, 'self')[0]?.href;
  return result.success
    ? 'Its verification passed.'
    : `Its verification failed${details ? `: ${details}` : '.'}`;
}

function rowLines(row: MatrixRow): string[] {
  const { consumer, provider, agentPact, ignored } = row;
  const answer = answerOfRow(row);
  const [receiver, sender] = [consumer, provider].map(({ name, version }) =>
    version ? `${name} ${version.number}` : name,
  );
  const command = agentPact
    ? agentPact.command
    : answer === 'unknown' && `verify the pact with ${sender} and publish the result`;
  const pair = `${receiver} with ${sender}${ignored ? ' (ignored)' : ''}`;
  return [
    shortCommits(`${MARKS[answer]} ${pair}: ${agentPact?.reason ?? stockReason(row)}`),
    ...(agentPact?.routes ?? []).flatMap(routeLines),
    ...(command ? [`  To settle it: ${command}`] : []),
    '',
  ];
}

function nameOf({ pacticipant, version, branch, tag, mainBranch, latest }: VersionChoice): string {
  if (version) return `${pacticipant} ${version}`;
  const details = [
    branch && ` on ${branch}`,
    mainBranch && ' on its main branch',
    tag && ` tagged ${tag}`,
  ];
  return `${latest ? 'the newest' : 'every'} ${pacticipant}${details.filter(Boolean).join('')}`;
}

function verdictLine(
  { candidates, environment, tag, mainBranch }: Question,
  { answer }: Judgement,
): string {
  const who = candidates.map(nameOf).join(' and ');
  const beside = tag
    ? ` beside the versions tagged ${tag}`
    : candidates.length === 1
      ? ' beside the newest versions of its counterparts'
      : '';
  const action = mainBranch ? 'merged' : `deployed${environment ? ` to ${environment}` : beside}`;
  return {
    yes: `Yes: ${who} can be ${action}.`,
    no: `No: ${who} cannot be ${action}.`,
    unknown: `Unknown: there is too little evidence that ${who} can be ${action}.`,
  }[answer];
}

/** The broker's warnings, but for those that start with a row's reason and so repeat that row. */
function warningsOf({ matrix, notices = [] }: Judgement): string[] {
  const reasons = new Set(matrix.map(({ agentPact }) => printable(agentPact?.reason ?? '')));
  return notices
    .filter(({ type }) => type === 'warning')
    .map(({ text }) => text)
    .filter((text) => !reasons.has(text.replace(/^Ignoring: |\n.*/gs, '')));
}

/** With the worst pair of versions last, where a log ends. */
function evidenceLines(judgement: Judgement): string[] {
  const { answer, matrix, summary, notices = [] } = judgement;
  const rank = (row: MatrixRow): number =>
    row.ignored ? -1 : ['yes', 'unknown', 'no'].indexOf(answerOfRow(row));
  const rowsWith = (remarks: string[]): string[] => [
    ...matrix.toSorted((a, b) => rank(a) - rank(b)).flatMap(rowLines),
    ...remarks.flatMap(linesIn),
  ];
  if (matrix.some((row) => !row.ignored && answerOfRow(row) === answer)) {
    return rowsWith(warningsOf(judgement));
  }
  if (answer === 'yes') {
    const alone = `There is no ${matrix.length > 0 ? 'other ' : ''}counterpart to meet.`;
    return rowsWith([...warningsOf(judgement), alone]);
  }
  if (answer === 'unknown') return rowsWith([summary.reason ?? '']);
  // A no that no row gives is about the question itself, such as a version that was never published.
  return linesIn(notices.find(({ type }) => type === 'error')?.text ?? summary.reason ?? '');
}

export function judgementLines(question: Question, judgement: Judgement): string[] {
  const missing = judgement.missingExtras.join(', ').replace(/, (?!.*,)/, ' or ');
  return [
    ...evidenceLines(judgement),
    ...(missing ? [`This broker keeps no ${missing}, so only the newest test results count.`] : []),
    verdictLine(question, judgement),
  ];
}
