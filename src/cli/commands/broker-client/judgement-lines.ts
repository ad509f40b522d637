import { linksOf } from '../../../broker-client/broker.ts';
import {
  describeObserved,
  describeProved,
  describeTested,
} from '../../../broker-client/evidence-words.ts';
import type { RouteEvidence } from '../../../broker-client/extras.ts';
import {
  answerOfRow,
  type Judgement,
  type MatrixRow,
  type Question,
  type VersionChoice,
} from '../../../broker-client/matrix.ts';
import { shortCommits } from '../../../broker-client/short-commits.ts';
import type { Finding } from '../../../finding/finding.ts';
import { count, formatFindings, formatRoute, printable } from '../../../finding/format.ts';

const MARKS = { yes: '✓', no: '✗', unknown: '?' };

const findingLines = (findings: readonly Finding[]): string[] =>
  findings.length > 0 ? formatFindings(findings, '      ').split('\n') : [];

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

/** The evidence for each pair of versions, with the worst last, where a log ends. Then the answer. */
export function judgementLines(question: Question, judgement: Judgement): string[] {
  const { matrix, summary, notices = [], missingExtras } = judgement;
  const rank = (row: MatrixRow): number =>
    row.ignored ? -1 : ['yes', 'unknown', 'no'].indexOf(answerOfRow(row));
  const isExplained = matrix.some((row) => !row.ignored && answerOfRow(row) === judgement.answer);
  const reasons = new Set(matrix.map(({ agentPact }) => printable(agentPact?.reason ?? '')));
  // A notice that starts with a row's reason repeats that row.
  const warnings = notices
    .filter(
      ({ type, text }) =>
        type === 'warning' && !reasons.has(text.replace(/^Ignoring: |\n.*/gs, '')),
    )
    .map(({ text }) => text);
  // A no that no row gives is about the question itself, such as a version that was never published.
  const isMisasked = judgement.answer === 'no' && !isExplained;
  const isAlone = judgement.answer === 'yes' && matrix.length === 0;
  const [firstError] = notices.filter(({ type }) => type === 'error');
  const remarks = isExplained
    ? warnings
    : isAlone
      ? [...warnings, 'There is no counterpart to meet.']
      : [(isMisasked ? firstError?.text : undefined) ?? summary.reason ?? ''];
  const lacking = `This broker keeps no ${missingExtras.join(', ').replace(/, (?!.*,)/, ' or ')}, so only the newest test results count.`;
  return [
    ...(isMisasked ? [] : matrix).toSorted((a, b) => rank(a) - rank(b)).flatMap(rowLines),
    ...remarks.flatMap((text) => text.split('\n')).filter(Boolean),
    ...(missingExtras.length > 0 ? [lacking] : []),
    verdictLine(question, judgement),
  ];
}
