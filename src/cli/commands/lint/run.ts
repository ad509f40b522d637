import { readDocument } from '../../../support/files/read-document.ts';
import { type Finding, isError } from '../../../model/finding.ts';
import { formatFindings } from '../../../model/format.ts';
import { within } from '../../../support/input-error.ts';
import { createLinter } from '../../../checks/lint/lint-schema.ts';
import type { Profile } from '../../../checks/lint/rule.ts';
import { schemaIn } from '../../../contracts/pact/document-kind.ts';
import { finish, type JsonFlag } from '../../output.ts';
import { schemaFilesAt } from '../../../contracts/pact/schema-files.ts';
import { count, printable } from '../../../support/text.ts';

export interface LintFlags extends JsonFlag {
  profile?: string[];
  skip?: string[];
  denyWarnings?: boolean;
}

const listed = (values: string[] = []): string[] => values.flatMap((value) => value.split(','));

function render(byFile: Map<string, Finding[]>, findings: Finding[]): string {
  const sections = [...byFile]
    .filter(([, found]) => found.length > 0)
    .map(([file, found]) => {
      const lines = found.map((each) => ({
        ...each,
        path: each.path || '(root)',
        fix: `${each.fix} [${each.code}]`,
      }));
      return `${printable(file)}\n${formatFindings(lines)}\n`;
    });
  const errors = findings.filter(isError).length;
  const totals = `${count(errors, 'error')}, ${count(findings.length - errors, 'warning')}`;
  return [...sections, `${count(byFile.size, 'schema')} linted: ${totals}.`].join('\n');
}

export async function run(paths: string[], flags: LintFlags): Promise<void> {
  const lint = createLinter({
    profile: listed(flags.profile) as Profile[],
    skip: listed(flags.skip),
  });
  const byFile = new Map<string, Finding[]>();
  for (const file of schemaFilesAt(paths)) {
    const document = await readDocument(file);
    byFile.set(
      file,
      within(file, () => lint(schemaIn(document))),
    );
  }
  const findings = [...byFile].flatMap(([file, found]) => found.map((each) => ({ ...each, file })));
  const isBroken = findings.some((finding) => flags.denyWarnings || isError(finding));
  const outcome = isBroken ? 'broken' : byFile.size === 0 ? 'undecided' : 'holds';
  finish(outcome, flags, { ok: outcome === 'holds', findings }, () =>
    outcome === 'undecided'
      ? 'Nothing was linted: found no *.schema.json or *.schema.yaml.'
      : render(byFile, findings),
  );
}
