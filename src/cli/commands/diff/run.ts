import { diffPaths } from '../../../checks/diff/diff-paths.ts';
import type { Change, Diff, DiffFinding, DiffOptions } from '../../../checks/diff/types.ts';
import { isError } from '../../../model/finding.ts';
import { formatFindings } from '../../../model/format.ts';
import type { ReportFlags } from '../../options.ts';
import { finishCheck } from '../../reports/finish-check.ts';
import { type CheckResult, outcomeOfCheck } from '../../reports/report.ts';
import { tuneOptimiser } from '../../v8-flags.ts';
import { formatWitness } from '../prove/format-witness.ts';
import { groupBy } from '../../../support/lists.ts';
import { count, printable } from '../../../support/text.ts';

interface DiffFlags extends ReportFlags, DiffOptions {}

const ORDER: Record<Change['deployFirst'], string> = {
  senders: 'Deploy the senders first.',
  receivers: 'Deploy the receivers first.',
  either: 'Deploy in either order.',
  neither: 'No order of deployment is safe: add a version that both sides can move to.',
  unknown: 'The safe order of deployment is unknown.',
};

function resultOf(
  { subject, change, deployFirst, witnesses = {} }: Change,
  findings: DiffFinding[],
  isAllOk: boolean,
): CheckResult {
  const ok = isAllOk || (deployFirst !== 'unknown' && !findings.some(isError));
  return {
    name: subject || 'The schema',
    outcome: outcomeOfCheck({ ok, findings }),
    evidence: `${change}. ${ORDER[deployFirst]}`,
    findings,
    notes: Object.entries(witnesses).map(([whom, witness]) =>
      formatWitness(`Breaks ${whom.replace('-', ' ')}:`, witness),
    ),
  };
}

function summaryOf({ ok, findings, changes }: Diff): string {
  if (ok && changes.length === 0) return 'No change.';
  const errors = findings.filter(isError).length;
  const effect =
    errors > 0
      ? `${count(errors, 'break')} for`
      : ok
        ? 'nothing breaks for'
        : 'it is undecided what breaks for';
  return `${count(changes.length, 'change')}: ${effect} counterparts written for the old version.`;
}

export async function run(old: string, current: string, flags: DiffFlags): Promise<void> {
  tuneOptimiser();
  const { role, declaredOnly, maxSteps } = flags;
  const result = await diffPaths(old, current, { role, declaredOnly, maxSteps });
  const { ok, findings, changes } = result;
  const bySubject = groupBy(findings, ({ subject }) => subject);
  const results = changes.map((each) => resultOf(each, bySubject.get(each.subject) ?? [], ok));
  for (const { subject } of changes) bySubject.delete(subject);
  const general = [...bySubject.values()].flat();
  const [outcome, summary] = [outcomeOfCheck(result), summaryOf(result)];
  const lines = results.flatMap(({ name, evidence, findings: own, notes = [] }) => [
    printable(`${name}: ${evidence}`),
    formatFindings(own),
    ...notes,
  ]);
  if (general.length > 0) results.push({ name: current, outcome, findings: general });
  finishCheck(flags, { title: `diff ${old} ${current}`, outcome, summary, results }, result, () =>
    [...lines, formatFindings(general), summary].filter(Boolean).join('\n'),
  );
}
