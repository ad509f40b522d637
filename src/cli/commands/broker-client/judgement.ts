import { linksOf } from '../../../broker/client/broker.ts';
import {
  describeObserved,
  describeProved,
  describeProvenance,
  describeTested,
} from '../../../broker/protocol/evidence-words.ts';
import type { RouteEvidence } from '../../../broker/protocol/extras.ts';
import {
  answerOfRow,
  type MatrixJudgement,
  type ReceivedMatrixRow,
  type MatrixQuestion,
  type VersionChoice,
} from '../../../broker/client/matrix.ts';
import type { DeployJudgement } from '../../../broker/client/rollout.ts';
import { shortCommits } from '../../../broker/protocol/short-commits.ts';
import { describeOwner } from '../../../broker/protocol/teams.ts';
import type { Finding } from '../../../model/finding.ts';
import { formatFindings, formatRoute } from '../../../model/format.ts';
import { outcomeOf, worstFirst } from '../../../model/outcome.ts';
import { count, printable } from '../../../support/text.ts';
import type { CheckReport, CheckResult } from '../../reports/report.ts';

const MARKS = { yes: '✓', no: '✗', unknown: '?' };

const linesIn = (text: string): string[] => text.split('\n').filter(Boolean);

const titleOf = (route: RouteEvidence): string =>
  formatRoute(route) +
  (route.states.length > 0 ? `  given ${route.states.join(' and ')}` : '') +
  (route.conversationRule ? `  ${printable(route.conversationRule)}` : '');

/** The three kinds of evidence on a route. A conversation rule has only the last. */
function evidenceOf({
  tested,
  proved,
  observed,
  conversationRule,
}: RouteEvidence): { kind: string; words: string; findings: Finding[]; notes?: string[] }[] {
  const notes = proved.witness === undefined ? [] : [`witness: ${JSON.stringify(proved.witness)}`];
  const origins = tested.provenance
    ?.filter(({ model, inputs }) => model ?? inputs)
    .map((each) => printable(describeProvenance(each)));
  const counted = observed.findings.map((finding) => ({
    ...finding,
    fix: `${finding.fix} (${count(finding.count, 'message')})`,
  }));
  return [
    { kind: 'tested', words: describeTested(tested), findings: tested.findings, notes: origins },
    { kind: 'proved', words: describeProved(proved), findings: proved.findings, notes },
    { kind: 'observed', words: describeObserved(observed), findings: counted },
  ].slice(conversationRule ? -1 : 0);
}

const routeLines = (route: RouteEvidence): string[] => [
  `  ${titleOf(route)}`,
  ...evidenceOf(route).flatMap(({ kind, words, findings, notes = [] }) => [
    `    ${kind.padEnd(10)}${words}`,
    ...[...linesIn(formatFindings(findings, '')), ...notes].map((line) => `      ${line}`),
  ]),
];

/** A row without our evidence, as a stock broker gives it. */
function stockReason({ provider, verificationResult: result }: ReceivedMatrixRow): string {
  if (!result)
    return provider.version
      ? 'It has not verified this pact.'
      : 'No version there has verified this pact.';
  const details = linksOf(result, 'self')[0]?.href;
  return result.success
    ? 'Its verification passed.'
    : `Its verification failed${details ? `: ${details}` : '.'}`;
}

export function describeRow(row: ReceivedMatrixRow): {
  pair: string;
  reason: string;
  advice: string[];
} {
  const { consumer, provider, agentPact, ignored } = row;
  const answer = answerOfRow(row);
  const [receiver, sender] = [consumer, provider].map(({ name, version }) =>
    version ? `${name} ${version.number}` : name,
  );
  const command = agentPact
    ? agentPact.command
    : answer === 'unknown' && `verify the pact with ${sender} and publish the result`;
  return {
    pair: shortCommits(`${receiver} with ${sender}${ignored ? ' (ignored)' : ''}`),
    reason: shortCommits(agentPact?.reason ?? stockReason(row)),
    advice: [
      ...(agentPact?.owners ?? []).map(describeOwner),
      ...(command ? [`To settle it: ${command}`] : []),
    ],
  };
}

function rowLines(row: ReceivedMatrixRow): string[] {
  const { pair, reason, advice } = describeRow(row);
  return [
    `${MARKS[answerOfRow(row)]} ${pair}: ${reason}`,
    ...(row.agentPact?.routes ?? []).flatMap(routeLines),
    ...advice.map((line) => `  ${line}`),
    '',
  ];
}

function rowResult(row: ReceivedMatrixRow): CheckResult {
  const { pair, reason, advice } = describeRow(row);
  const routes = row.agentPact?.routes ?? [];
  const findings = routes.flatMap((route) =>
    evidenceOf(route).flatMap(({ kind, findings: found }) =>
      found.map((each) => ({ ...each, fix: `${each.fix} [${titleOf(route)}, ${kind}]` })),
    ),
  );
  const notes = routes.map((route) => {
    const parts = evidenceOf(route).flatMap((each) => [
      `${each.kind}: ${each.words}`,
      ...(each.notes ?? []),
    ]);
    return `${titleOf(route)} — ${parts.join('; ')}`;
  });
  const outcome = row.ignored ? 'pending' : outcomeOf(answerOfRow(row));
  return { name: pair, outcome, evidence: reason, findings, notes: [...notes, ...advice] };
}

export function nameOf({
  pacticipant,
  version,
  branch,
  tag,
  mainBranch,
  latest,
}: VersionChoice): string {
  if (version) return `${pacticipant} ${version}`;
  const details = [
    branch && ` on ${branch}`,
    mainBranch && ' on its main branch',
    tag && ` tagged ${tag}`,
  ];
  return `${latest ? 'the newest' : 'every'} ${pacticipant}${details.filter(Boolean).join('')}`;
}

function verdictLine(
  { candidates, environment, tag, mainBranch }: MatrixQuestion,
  { answer }: MatrixJudgement,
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
function warningsOf({ matrix, notices = [] }: MatrixJudgement): string[] {
  const reasons = new Set(matrix.map(({ agentPact }) => printable(agentPact?.reason ?? '')));
  return notices
    .filter(({ type }) => type === 'warning')
    .map(({ text }) => text)
    .filter((text) => !reasons.has(text.replace(/^Ignoring: |\n.*/gs, '')));
}

/** The rows that bear on the answer, and what there is to say beside them. */
function groundsOf(judgement: DeployJudgement): { rows: ReceivedMatrixRow[]; remarks: string[] } {
  const { answer, matrix: rows, summary, notices = [] } = judgement;
  const isForLackOfOrder = Boolean(judgement.rollout?.circle.length);
  if (isForLackOfOrder || rows.some((row) => !row.ignored && answerOfRow(row) === answer)) {
    return { rows, remarks: warningsOf(judgement) };
  }
  if (answer === 'yes') {
    const alone = `There is no ${rows.length > 0 ? 'other ' : ''}counterpart to meet.`;
    return { rows, remarks: [...warningsOf(judgement), alone] };
  }
  if (answer === 'unknown') return { rows, remarks: [summary.reason ?? ''] };
  // A no that no row gives is about the question itself, such as a version that was never published.
  const error = notices.find(({ type }) => type === 'error');
  return { rows: [], remarks: [error?.text ?? summary.reason ?? ''] };
}

/** An answer as lines for a terminal, and as a report for CI. */
export function describeJudgement(
  question: MatrixQuestion,
  judgement: MatrixJudgement,
): Omit<CheckReport, 'title'> & { lines: string[] } {
  const { rows, remarks } = groundsOf(judgement);
  const missing = judgement.missingExtras.join(', ').replace(/, (?!.*,)/, ' or ');
  if (missing)
    remarks.push(`This broker keeps no ${missing}, so only the newest test results count.`);
  const notes = remarks.flatMap(linesIn);
  const summary = verdictLine(question, judgement);
  const reserved = (judgement.reserved ?? []).map(
    ({ agent, version, environment, until }) =>
      `Reserved: ${agent} ${version} counts as live in ${environment} until it is recorded, or until ${until}.`,
  );
  // The worst pair of versions comes last, where a log ends.
  const worstLast = rows.toSorted((a, b) =>
    a.ignored || b.ignored
      ? Number(!a.ignored) - Number(!b.ignored)
      : worstFirst(answerOfRow(b), answerOfRow(a)),
  );
  return {
    lines: [...worstLast.flatMap(rowLines), ...notes, summary, ...reserved],
    outcome: outcomeOf(judgement.answer),
    summary,
    notes: [...notes, ...reserved],
    results: rows.map(rowResult),
  };
}
