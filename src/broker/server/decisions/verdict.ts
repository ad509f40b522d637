import { describeObserved, describeTested } from '../../protocol/evidence-words.ts';
import type { RouteEvidence, RowEvidence } from '../../protocol/extras.ts';
import { isError } from '../../../model/finding.ts';
import { formatFindings, formatRoute } from '../../../model/format.ts';
import type { Pairing, StoredPact, Result } from '../model.ts';
import { printable } from '../../../support/text.ts';
import { worstFirst, type Answer } from '../../../model/outcome.ts';
import type { Route } from '../../../model/route.ts';

const MAX_WITNESS_LENGTH = 1000;

export interface JudgedRow extends Pairing {
  /** Absent where the routes between the two are known only from schemas or traffic. */
  pact?: StoredPact;
  /** The newest one. */
  result?: Result;
  evidence: RowEvidence;
  /** Whether its proofs were still running, so that it may change with no write. */
  isProving: boolean;
}

export interface ListedRow extends JudgedRow {
  isIgnored: boolean;
}

interface Notice {
  type: 'info' | 'success' | 'warning' | 'error';
  text: string;
  /** The route of a type that its receiver does not expect. A rollout is ordered to avoid it. */
  unexpected?: Route;
}

export type Warning = Omit<Notice, 'type'>;

export interface MatrixVerdict {
  /** Null for unknown. */
  deployable: boolean | null;
  counts: { success: number; failed: number; unknown: number; ignored?: number };
  notices: Notice[];
  /** Failures first, then the unknown, the passes and the ignored. */
  rows: ListedRow[];
}

export interface Ignored {
  pacticipant: string;
  version?: string;
}

export interface Caveats {
  /** Versions that were asked about and do not exist, in words. */
  missing: readonly string[];
  /** Counterparts that matter and have no version to judge, in words. */
  unjudged: readonly string[];
  ignored: readonly Ignored[];
  /** Whether a history had more rows than were read. */
  isTruncated: boolean;
  warnings: readonly Warning[];
}

function isIgnoredBy(row: JudgedRow, { pacticipant, version }: Ignored): boolean {
  const matches = (name: string, number?: string): boolean =>
    name === pacticipant && (version === undefined || version === number);
  return (
    matches(row.consumer.pacticipant, row.consumer.number) ||
    matches(row.providerName, row.provider?.number)
  );
}

const TOLD_IN_FULL = new Set([
  'rejected',
  'unvalidated',
  'stale',
  'unreplayed',
  'unexpected',
  'unexplained',
]);

/** What is broken or waived on a route, for clients that show only notices. */
function explainRoute(route: RouteEvidence): string[] {
  const { tested, proved, observed } = route;
  const witness = JSON.stringify(proved.witness)?.slice(0, MAX_WITNESS_LENGTH);
  const kinds = [
    [tested, `tested: ${describeTested(tested)}`],
    [proved, `proof: ${witness ? `it may send ${witness}` : proved.status}`],
    [observed, `observed: ${describeObserved(observed)}`],
  ] as const;
  return kinds.flatMap(([{ status, findings }, words]) => {
    const shown = findings.filter(
      (each) => isError(each) || each.waived || TOLD_IN_FULL.has(status),
    );
    if (shown.length === 0) return [];
    return [`  ${formatRoute(route)}, ${printable(words)}`, formatFindings(shown, '    ')];
  });
}

function noticeFor({ evidence, isIgnored }: ListedRow): Notice[] {
  const { answer, reason, command, routes } = evidence;
  const details = routes.flatMap(explainRoute);
  if (answer === 'yes' && details.length === 0) return [];
  const lines = [(isIgnored ? 'Ignoring: ' : '') + printable(reason), ...details];
  if (command) lines.push(`  To settle it, run: ${printable(command)}`);
  return [{ type: answer === 'yes' || isIgnored ? 'warning' : 'error', text: lines.join('\n') }];
}

function successNotice(rows: readonly ListedRow[]): Notice {
  if (rows.length === 0) return { type: 'success', text: 'There are no missing dependencies' };
  const count = (basis: RowEvidence['basis']): number =>
    rows.filter(({ evidence }) => evidence.basis === basis).length;
  const [proved, exampleOnly] = [count('proof'), count('example-only')];
  const notes = [
    proved > 0 && `${proved} by proof`,
    exampleOnly > 0 && `${exampleOnly} example only`,
  ].filter(Boolean);
  const note = notes.length > 0 ? ` (${notes.join(', ')})` : '';
  return {
    type: 'success',
    text: `All required verification results are published and successful${note}`,
  };
}

/** As in the stock protocol, an unknown row leaves the whole unknown, even beside a failure. */
export function verdictOf(judged: readonly JudgedRow[], caveats: Caveats): MatrixVerdict {
  const { missing, unjudged, ignored, isTruncated, warnings } = caveats;
  const rows = judged
    .map((row) => ({ ...row, isIgnored: ignored.some((each) => isIgnoredBy(row, each)) }))
    .sort(
      (a, b) =>
        Number(a.isIgnored) - Number(b.isIgnored) ||
        worstFirst(a.evidence.answer, b.evidence.answer),
    );
  const counted = rows.filter(({ isIgnored }) => !isIgnored);
  const [failed = 0, unknown = 0, success = 0] = ['no', 'unknown', 'yes'].map(
    (answer) => counted.filter(({ evidence }) => evidence.answer === answer).length,
  );
  const isOpen = unknown > 0 || ((isTruncated || unjudged.length > 0) && failed === 0);
  const deployable = missing.length > 0 ? false : isOpen ? null : failed === 0;

  const notices: Notice[] = [
    ...warnings.map((each): Notice => ({ type: 'warning', ...each, text: printable(each.text) })),
    ...[...missing, ...unjudged].map((text): Notice => ({ type: 'error', text: printable(text) })),
    ...rows.flatMap(noticeFor),
  ];
  if (isTruncated) {
    const text = 'Only the newest rows were judged. Name a version, or raise the limit.';
    notices.push({ type: 'warning', text });
  }
  if (deployable) notices.push(successNotice(counted));
  const ignoredCount = ignored.length > 0 && { ignored: rows.length - counted.length };
  return { deployable, counts: { success, failed, unknown, ...ignoredCount }, notices, rows };
}

/** Unlike in `deployable`, a failure outweighs an unknown. */
export function answerOf({ deployable, counts }: MatrixVerdict): Answer {
  if (deployable) return 'yes';
  return deployable === false || counts.failed > 0 ? 'no' : 'unknown';
}
