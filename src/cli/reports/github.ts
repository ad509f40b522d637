import { relative } from 'node:path';
import { isError } from '../../model/finding.ts';
import { formatExplanation, formatPath } from '../../model/format.ts';
import type { CheckRun } from './check-result.ts';
import { printable } from '../../support/text.ts';

// The escapes of GitHub's workflow commands. `printable` has already removed line breaks.
const data = (text: string): string => text.replaceAll('%', '%25');
const property = (text: string): string =>
  data(printable(text)).replaceAll(':', '%3A').replaceAll(',', '%2C');

/** One workflow command for each finding, which GitHub Actions shows as an annotation. */
export function toAnnotations({ results }: CheckRun): string[] {
  const root = process.env.GITHUB_WORKSPACE ?? '.';
  return results.flatMap(({ name, outcome, findings, file, line }) =>
    findings.map((finding) => {
      const level = isError(finding) && outcome !== 'pending' ? 'error' : 'warning';
      const properties = [
        file !== undefined && `file=${property(relative(root, file))}`,
        line !== undefined && `line=${line}`,
        `title=${property(`${name} (${finding.code})`)}`,
      ];
      const text = `${formatPath(finding.path)} ${formatExplanation(finding)}`;
      return `::${level} ${properties.filter(Boolean).join(',')}::${data(text)}`;
    }),
  );
}
