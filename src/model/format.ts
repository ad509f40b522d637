import type { Finding } from './finding.ts';
import type { Route } from './route.ts';
import { printable } from '../support/text.ts';

export function formatRoute({ from, to, type }: Route): string {
  return printable(`${from} → ${to}  ${type}`);
}

export const OUTCOME_MARKS = { holds: '✓', broken: '✗', undecided: '?' };

/** A route, and the states that tell one interaction on it from the others. */
export const formatRouteGiven = (route: Route, states: readonly string[]): string =>
  formatRoute(route) + (states.length > 0 ? printable(`  given ${states.join(' and ')}`) : '');

/** A finding about a whole run, which has no path. */
export const formatRunFinding = ({ message, fix }: Finding): string =>
  printable(`${message} ${fix}`);

export function formatPath(path: string): string {
  return path === '' ? '(message)' : printable(path);
}

/** Everything that follows the path: what is wrong, the fix, and how much it counts. */
export function formatExplanation({ severity, message, fix, actual, waived }: Finding): string {
  const sentences = [message, fix];
  if (actual !== undefined) sentences.push(`Got ${actual}.`);
  if (waived) sentences.push(`(waived until ${waived.expires}: ${waived.reason})`);
  else if (severity === 'warning') sentences.push('(warning)');
  return printable(sentences.join(' '));
}

/** The message of these may go on with a traceback. In any other, a line break is a user's data. */
const TRACED = new Set<string>(['handler-failed', 'sender-error', 'could-not-run', 'outage']);

/** The finding with the first line of its message, and the other lines. */
export function withoutTrace<Of extends Finding>(finding: Of): [Of, trace: string[]] {
  const [message = '', ...trace] = finding.message.split(/\r?\n/);
  if (!TRACED.has(finding.code)) return [finding, []];
  return [{ ...finding, message }, trace.map((line) => printable(line.replaceAll('\t', '  ')))];
}

/** An indented line for each finding, with the paths in a column and any traceback below. */
export function formatEachFinding(findings: readonly Finding[], indent = '  '): string[] {
  const width = findings.reduce((most, { path }) => Math.max(most, formatPath(path).length), 0);
  const column = (path: string): string => formatPath(path).padEnd(Math.min(width, 40));
  return findings.map(withoutTrace).map(([finding, trace]) => {
    const first = `${indent}${column(finding.path)}  ${formatExplanation(finding)}`;
    // The bar keeps a line from passing for a finding, or for a command to the CI runner.
    return [first, ...trace].join(`\n${indent}  | `);
  });
}

export const formatFindings = (findings: readonly Finding[], indent?: string): string =>
  formatEachFinding(findings, indent).join('\n');
