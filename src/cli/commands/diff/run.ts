import { diffPaths } from '../../../checks/diff/diff-paths.ts';
import type { Change, Diff, DiffFinding, DiffOptions } from '../../../checks/diff/types.ts';
import { isError } from '../../../model/finding.ts';
import { formatFindings } from '../../../model/format.ts';
import { finish, type JsonFlag } from '../../output.ts';
import { tuneOptimiser } from '../../v8-flags.ts';
import { formatWitness } from '../prove/format-witness.ts';
import { count, printable } from '../../../support/text.ts';

export interface DiffFlags extends JsonFlag, DiffOptions {}

const ORDER: Record<Change['deployFirst'], string> = {
  senders: 'Deploy the senders first.',
  receivers: 'Deploy the receivers first.',
  either: 'Deploy in either order.',
  neither: 'No order of deployment is safe: add a version that both sides can move to.',
  unknown: 'The safe order of deployment is unknown.',
};

function renderChange(
  { subject, change, deployFirst, witnesses }: Change,
  findings: DiffFinding[],
): string {
  const shown = Object.entries(witnesses ?? {}).map(([whom, witness]) =>
    formatWitness(`Breaks ${whom.replace('-', ' ')}:`, witness),
  );
  const headline = printable(`${subject || 'The schema'}: ${change}. ${ORDER[deployFirst]}`);
  return [headline, formatFindings(findings), ...shown].filter(Boolean).join('\n');
}

function render({ ok, findings, changes }: Diff): string {
  const bySubject = new Map<string, DiffFinding[]>(changes.map(({ subject }) => [subject, []]));
  const general = findings.filter((finding) => !bySubject.get(finding.subject)?.push(finding));
  const errors = findings.filter(isError).length;
  const effect =
    errors > 0
      ? `${count(errors, 'break')} for`
      : ok
        ? 'nothing breaks for'
        : 'it is undecided what breaks for';
  const summary =
    ok && changes.length === 0
      ? 'No change.'
      : `${count(changes.length, 'change')}: ${effect} counterparts written for the old version.`;
  const blocks = changes.map((change) => renderChange(change, bySubject.get(change.subject) ?? []));
  return [...blocks, formatFindings(general), summary].filter(Boolean).join('\n');
}

export async function run(old: string, current: string, flags: DiffFlags): Promise<void> {
  tuneOptimiser();
  const { role, declaredOnly, maxSteps } = flags;
  const result = await diffPaths(old, current, { role, declaredOnly, maxSteps });
  const outcome = result.ok ? 'holds' : result.findings.some(isError) ? 'broken' : 'undecided';
  finish(outcome, flags, result, () => render(result));
}
