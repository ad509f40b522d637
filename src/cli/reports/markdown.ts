import { formatExplanation, formatPath } from '../../model/format.ts';
import { table, text } from '../../authoring/generate/docs/markdown.ts';
import type { CheckResult, CheckRun } from './check-result.ts';

function details({ name, findings }: CheckResult): string[] {
  if (findings.length === 0) return [];
  const rows = findings.map((finding) =>
    [formatPath(finding.path), finding.code, formatExplanation(finding)].map(text),
  );
  return [`### ${text(name)}`, table(['Place', 'Code', 'Finding'], rows)];
}

/** For a pull request's comment or a job's summary. */
export function toMarkdown({ title, summary, results }: CheckRun): string {
  const rows = results.map(({ name, outcome, evidence = '' }) =>
    [name, outcome, evidence].map(text),
  );
  const overview = table(['Check', 'Outcome', 'Evidence'], rows);
  const blocks = [`## ${text(title)}`, text(summary), overview, ...results.flatMap(details)];
  return `${blocks.join('\n\n')}\n`;
}
