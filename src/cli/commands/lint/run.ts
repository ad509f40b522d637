import { type Finding, isError } from '../../../model/finding.ts';
import { formatFindings } from '../../../model/format.ts';
import { within } from '../../../support/input-error.ts';
import { createLinter } from '../../../checks/lint/lint-schema.ts';
import { lintTools } from '../../../checks/lint/lint-tools.ts';
import { toolsIn } from '../../../protocols/vendors/tool-definition.ts';
import type { Profile } from '../../../checks/lint/rule.ts';
import { readWholeDocument, schemaIn } from '../../../contracts/pact/document-kind.ts';
import type { ReportFlags } from '../../options.ts';
import { finishCheck } from '../../reports/finish-check.ts';
import type { CheckResult } from '../../reports/report.ts';
import { schemaFilesAt } from '../../../contracts/pact/schema-files.ts';
import { count, printable } from '../../../support/text.ts';

interface LintFlags extends ReportFlags {
  profile?: string[];
  skip?: string[];
  denyWarnings?: boolean;
}

const listed = (values: string[] = []): string[] => values.flatMap((value) => value.split(','));

function section({ name, findings }: CheckResult): string[] {
  const coded = findings.map((each) => ({ ...each, fix: `${each.fix} [${each.code}]` }));
  return findings.length > 0 ? [`${printable(name)}\n${formatFindings(coded)}\n`] : [];
}

export async function run(paths: string[], flags: LintFlags): Promise<void> {
  const options = { profile: listed(flags.profile) as Profile[], skip: listed(flags.skip) };
  const lint = createLinter(options);
  const results: CheckResult[] = [];
  const findings: (Finding & { file: string })[] = [];
  for (const file of schemaFilesAt(paths)) {
    const document = await readWholeDocument(file);
    const linted = within(file, () => {
      const tools = toolsIn(document);
      return tools
        ? lintTools(tools, options)
        : [{ type: undefined, findings: lint(schemaIn(document)) }];
    });
    for (const { type, findings: found } of linted) {
      for (const each of found) findings.push({ ...each, file });
      results.push({
        name: type === undefined ? file : `${file}: ${type}`,
        file,
        outcome: found.some((each) => flags.denyWarnings || isError(each)) ? 'broken' : 'holds',
        findings: found.map((each) => ({ ...each, path: each.path || '(root)' })),
      });
    }
  }
  const isBroken = results.some((each) => each.outcome === 'broken');
  const outcome = isBroken ? 'broken' : results.length === 0 ? 'undecided' : 'holds';
  const errors = findings.filter(isError).length;
  const summary =
    outcome === 'undecided'
      ? 'Nothing was linted: found no *.schema.json or *.schema.yaml, and no tool with a schema.'
      : `${count(results.length, 'schema')} linted: ${count(errors, 'error')}, ${count(findings.length - errors, 'warning')}.`;
  const json = { ok: outcome === 'holds', findings };
  finishCheck(flags, { title: 'lint', outcome, summary, results }, json, () =>
    [...results.flatMap(section), summary].join('\n'),
  );
}
