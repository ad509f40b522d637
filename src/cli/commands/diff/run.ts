import { diffPaths } from '../../../checks/diff/diff-paths.ts';
import { isOfMeaning } from '../../../checks/diff/meaning.ts';
import type { Change, Diff, DiffFinding, DiffOptions } from '../../../checks/diff/types.ts';
import { isError } from '../../../model/finding.ts';
import { formatFindings } from '../../../model/format.ts';
import type { ReportFlags } from '../../options.ts';
import { finishCheck } from '../../reports/finish-check.ts';
import { type CheckResult, outcomeOfCheck } from '../../reports/report.ts';
import { tuneOptimiser } from '../../v8-flags.ts';
import { evidenceOf, formatEdit, nameOf, renderChanges, witnessLines } from './render.ts';
import { groupBy } from '../../../support/lists.ts';
import { count } from '../../../support/text.ts';

interface DiffFlags extends ReportFlags, DiffOptions {}

function resultOf(change: Change, findings: DiffFinding[], isAllOk: boolean): CheckResult {
  const ok = isAllOk || (change.deployFirst !== 'unknown' && !findings.some(isError));
  return {
    name: nameOf(change),
    outcome: outcomeOfCheck({ ok, findings }),
    evidence: evidenceOf(change, findings),
    findings,
    notes: [...witnessLines(change, findings), ...(change.edits ?? []).map(formatEdit)],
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
  const meant = findings.filter(isOfMeaning).length;
  const but = meant > 0 ? ` The meaning changed in ${count(meant, 'place')}.` : '';
  return `${count(changes.length, 'change')}: ${effect} counterparts written for the old version.${but}`;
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
  if (general.length > 0) results.push({ name: current, outcome, findings: general });
  finishCheck(flags, { title: `diff ${old} ${current}`, outcome, summary, results }, result, () =>
    [...renderChanges(changes, findings), formatFindings(general), summary]
      .filter(Boolean)
      .join('\n'),
  );
}
