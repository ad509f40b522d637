import { isError } from '../../model/finding.ts';
import { formatFindings, formatPath } from '../../model/format.ts';
import type { CheckResult, CheckReport } from './report.ts';
import { escapeMarkup, printableLines } from '../../support/text.ts';

/** The element that an outcome adds to its test case. */
const ELEMENTS = { holds: undefined, broken: 'failure', undecided: 'error', pending: 'skipped' };

/** XML 1.0 cannot carry control characters or lone surrogates, even as references. */
function escape(text: string): string {
  return escapeMarkup(printableLines(text).replace(/[\p{Cs}\uFFFE\uFFFF]/gu, '\uFFFD'));
}

function attributes(values: Record<string, string | number | undefined>): string {
  return Object.entries(values)
    .map(([name, value]) => (value === undefined ? '' : ` ${name}="${escape(String(value))}"`))
    .join('');
}

function testCase(suite: string, result: CheckResult): string {
  const { name, outcome, findings, evidence, notes = [], file } = result;
  const first = findings.find(isError);
  const element = ELEMENTS[outcome];
  const text = escape(
    [evidence, formatFindings(findings, ''), ...notes].filter(Boolean).join('\n'),
  );
  const message = first ? `${formatPath(first.path)} ${first.message} ${first.fix}` : evidence;
  const type = element === 'skipped' ? undefined : first?.code;
  const content = element
    ? `<${element}${attributes({ message, type })}>${text}</${element}>`
    : `<system-out>${text}</system-out>`;
  return `    <testcase${attributes({ name, classname: suite, file })}>\n      ${content}\n    </testcase>`;
}

export function toJUnit({ title, results }: CheckReport): string {
  const countOf = (outcome: CheckResult['outcome']): number =>
    results.filter((result) => result.outcome === outcome).length;
  const counts = {
    tests: results.length,
    failures: countOf('broken'),
    errors: countOf('undecided'),
  };
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name: 'agent-pact', ...counts })}>`,
    `  <testsuite${attributes({ name: title, ...counts, skipped: countOf('pending') })}>`,
    ...results.map((result) => testCase(title, result)),
    '  </testsuite>',
    '</testsuites>',
    '',
  ].join('\n');
}
