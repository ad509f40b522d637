import { writeAtomically } from '../../support/files/write-file.ts';
import type { JsonFlag } from '../output.ts';
import type { CheckRun } from './check-result.ts';
import { toAnnotations } from './github.ts';
import { toJUnit } from './junit.ts';
import { toMarkdown } from './markdown.ts';
import type { ReportFlags } from './report-options.ts';

/** Writes the reports that the flags ask for. With `--json`, annotations go to standard error. */
export function writeReports(flags: ReportFlags & JsonFlag, run: CheckRun): void {
  if (flags.junit) writeAtomically(flags.junit, toJUnit(run));
  if (flags.markdown) writeAtomically(flags.markdown, toMarkdown(run));
  if (!(flags.github ?? process.env.GITHUB_ACTIONS === 'true')) return;
  const stream = flags.json ? process.stderr : process.stdout;
  for (const annotation of toAnnotations(run)) stream.write(`${annotation}\n`);
}
