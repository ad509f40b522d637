import type { EvidenceReport, OperationEvidence } from '../../../authoring/evidence/report.ts';
import type { EvidenceFinding } from '../../../authoring/evidence/rules/rule.ts';
import { isError } from '../../../model/finding.ts';
import { formatExplanation } from '../../../model/format.ts';
import { groupBy } from '../../../support/lists.ts';
import { count, listSome, printable } from '../../../support/text.ts';
import { type CheckReport, type CheckResult, outcomeOfCheck } from '../../reports/report.ts';

const MAX_SHOWN_OF_A_RULE = 20;
const MAX_NAMED = 12;
const STATUSES = ['confirmed', 'contradicted', 'undocumented', 'unseen'];

const listed = (names: string[]): string => printable(listSome(names, MAX_NAMED));

const placeOf = ({ part, path }: EvidenceFinding, subject: string): string =>
  [part, path].filter(Boolean).join(' ') || subject;

function findingLines(findings: EvidenceFinding[], subject: string): string[] {
  return [...groupBy(findings, ({ code }) => code)].flatMap(([code, all]) => {
    const lines = all.slice(0, MAX_SHOWN_OF_A_RULE).map((finding) => {
      const trail = printable([code, finding.source, finding.at].filter(Boolean).join(', '));
      return `  ${printable(placeOf(finding, subject))}  ${formatExplanation(finding)} [${trail}]`;
    });
    const hidden = all.length - lines.length;
    return hidden > 0 ? [...lines, `  and ${hidden} more of ${code}, which --json lists`] : lines;
  });
}

function operationLines(operation: OperationEvidence, findings: EvidenceFinding[]): string[] {
  const { name, method, path, calls, fields } = operation;
  const marks = STATUSES.flatMap((status) => {
    const marked = fields.filter((field) => field.status === status);
    const names = marked.map((field, index) =>
      field.part === marked[index - 1]?.part ? field.path : `${field.part} ${field.path}`,
    );
    return marked.length > 0 ? [`  ${marked.length} ${status}: ${listed(names)}`] : [];
  });
  const title = printable(`${name}  ${method} ${path}  (${count(calls, 'call')})`);
  return ['', title, ...marks, ...findingLines(findings, '(call)')];
}

function verdict({ ok, tools, files, calls, unreadable, findings }: EvidenceReport): string {
  const errors = findings.filter(isError).length;
  if (errors > 0) return `No tools: ${count(errors, 'error')} to mend first.`;
  if (tools) {
    const hint = files ? '' : ' Write them with --out DIR.';
    return `${count(tools.mcp.length, 'tool')} confirmed by ${count(calls, 'call')}.${hint}`;
  }
  if (ok) return 'The tools hold for this reference.';
  if (unreadable > 0) return `No tools: ${count(unreadable, 'line')} could not be read.`;
  if (calls > 0) return 'No tools: no operation has a successful call with all that it requires.';
  return "The rules pass, but no call was checked. Give recordings, or --probe 'GET /path'.";
}

export function render(document: string, report: EvidenceReport): string {
  const { reference, hash, operations, findings, unmatched, calls, files = [] } = report;
  const byOperation = groupBy(findings, ({ operation }) => operation);
  const isReached = ({ name, calls: made }: OperationEvidence): boolean =>
    made > 0 || byOperation.has(name);
  const unseen = calls > 0 ? operations.filter((each) => !isReached(each)) : [];
  const title = printable(`${reference.title || document} ${reference.version}`.trim());
  return [
    `${title}  ${count(operations.length, 'operation')}, reference ${hash.slice(0, 12)}`,
    ...findingLines(byOperation.get(undefined) ?? [], '(document)'),
    ...operations
      .filter(isReached)
      .flatMap((each) => operationLines(each, byOperation.get(each.name) ?? [])),
    '',
    ...(unseen.length > 0 ? [`Never called: ${listed(unseen.map(({ name }) => name))}`] : []),
    ...(unmatched > 0 ? [`${count(unmatched, 'recorded call')} matched no operation.`] : []),
    ...files.map((file) => `Wrote ${printable(file)}`),
    verdict(report),
  ].join('\n');
}

/** A result for each operation. One that no call has reached is not confirmed, and does not count. */
export function toCheckReport(file: string, report: EvidenceReport): CheckReport {
  const byOperation = groupBy(report.findings, ({ operation }) => operation);
  function resultOf(operation: string | undefined, calls?: number): CheckResult {
    const found = byOperation.get(operation) ?? [];
    return {
      name: operation ?? file,
      file,
      outcome: found.some(isError) ? 'broken' : calls ? 'holds' : 'pending',
      evidence: calls === undefined ? undefined : count(calls, 'call'),
      findings: found.map((each) => ({ ...each, path: placeOf(each, '(document)') })),
    };
  }
  const callsTo = new Map(report.operations.map(({ name, calls }) => [name, calls]));
  const names = new Set([...byOperation.keys(), ...callsTo.keys()]);
  const results = [...names].map((name) => resultOf(name, callsTo.get(name ?? '')));
  return {
    title: `evidence ${file}`,
    outcome: outcomeOfCheck(report),
    summary: verdict(report),
    results,
  };
}
