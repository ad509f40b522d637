import { relative } from 'node:path';
import { isError } from '../../model/finding.ts';
import { formatExplanation, formatPath, withoutTrace } from '../../model/format.ts';
import { printable } from '../../support/text.ts';
import { type CheckReport, type CheckResult, isFailure } from './report.ts';

// The escapes of GitHub's workflow commands. `printable` leaves no line break.
const data = (text: string): string => printable(text).replaceAll('%', '%25');
const property = (text: string): string => data(text).replaceAll(':', '%3A').replaceAll(',', '%2C');

function annotationsOf(result: CheckResult): string[] {
  const { name, outcome, findings, evidence = outcome, file } = result;
  const root = process.env.GITHUB_WORKSPACE ?? '.';
  const place = file && file !== '-' ? `file=${property(relative(root, file))},` : '';
  const line = (level: string, kind: string, ...lines: string[]): string =>
    `::${level} ${place}title=${property(`${name} (${kind})`)}::${lines.map(data).join('%0A')}\n`;
  const lines = findings.map(withoutTrace).map(([finding, trace]) => {
    const level = isError(finding) && isFailure(result) ? 'error' : 'warning';
    return line(
      level,
      finding.code,
      `${formatPath(finding.path)} ${formatExplanation(finding)}`,
      ...trace,
    );
  });
  const isUnexplained = isFailure(result) && !findings.some(isError);
  return isUnexplained ? [line('error', outcome, evidence), ...lines] : lines;
}

/** A workflow command for each finding, and for each failure that no error explains. */
export const toAnnotations = ({ results }: CheckReport): string =>
  results.flatMap(annotationsOf).join('');
