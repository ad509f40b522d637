import { table, text } from '../../authoring/generate/docs/markdown.ts';
import { formatExplanation, formatPath, withoutTrace } from '../../model/format.ts';
import { printable } from '../../support/text.ts';
import type { CheckReport, CheckResult } from './report.ts';

/** GitHub refuses a comment of more than 65,536 characters. */
const MAX_LENGTH = 65_000;
const MARKS = { broken: '❌', undecided: '❓', pending: '⏳', holds: '✅' };

/** A word with `@` is set as code, since no escape keeps GitHub from notifying whom it names. */
const plain = (raw: string): string =>
  printable(raw)
    .split(/(?<![\w.+@/-])([\w.+/-]*@[\w.+@/-]+)/)
    .map((part, index) => (index % 2 === 1 ? `\`${part}\`` : text(part)))
    .join('');

/** At the start of a line, a dash or a number would begin a list. */
const paragraph = (raw: string): string => plain(raw.trim()).replace(/^(\d*)([-+.)])/, '$1\\$2');

function details({ name, outcome, findings, notes = [] }: CheckResult): string[] {
  if (findings.length + notes.length === 0) return [];
  const split = findings.map(withoutTrace);
  // No text can end an indented block of code, as it could a fenced one.
  const traces = split.flatMap(([{ path }, trace]) =>
    trace.length > 0
      ? [paragraph(`${formatPath(path)}:`), trace.map((line) => `    ${line}`).join('\n')]
      : [],
  );
  const rows = split.map(([each]) =>
    [formatPath(each.path), each.code, formatExplanation(each)].map(plain),
  );
  const listed = rows.length > 0 ? [table(['Place', 'Code', 'Finding'], rows)] : [];
  return [`### ${MARKS[outcome]} ${plain(name)}`, ...listed, ...traces, ...notes.map(paragraph)];
}

function section(results: CheckResult[]): string[] {
  if (results.length === 0) return [];
  const rows = results.map(({ name, outcome, evidence = '' }) =>
    [name, outcome, evidence].map(plain),
  );
  return [table(['Check', 'Outcome', 'Evidence'], rows), ...results.flatMap(details)];
}

/** For a pull request's comment or a job's summary, with the worst first. */
export function toMarkdown({ title, outcome, summary, notes = [], results }: CheckReport): string {
  const whole = [
    `## ${MARKS[outcome]} ${plain(title)}`,
    ...[summary, ...notes].map(paragraph),
    ...Object.keys(MARKS).flatMap((kind) =>
      section(results.filter((each) => each.outcome === kind)),
    ),
  ].join('\n\n');
  if (whole.length <= MAX_LENGTH) return `${whole}\n`;
  return `${whole.slice(0, whole.lastIndexOf('\n', MAX_LENGTH))}\n\nThe rest is left out. \`--json\` has it all.\n`;
}
