import type { Finding, Route } from './finding.ts';

/** Shows control characters as escapes, so that users' text cannot steer a terminal. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** The same for a text of several lines, whose line breaks stay. */
export const printableLines = (text: string): string => text.split('\n').map(printable).join('\n');

/** Text for the content or an attribute of XML or HTML. */
export const escapeMarkup = (text: string): string =>
  text.replace(/[<>&"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

export function formatRoute({ from, to, type }: Route): string {
  return printable(`${from} → ${to}  ${type}`);
}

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

/** One indented line for each finding, with the paths in a column. */
export function formatFindings(findings: readonly Finding[], indent = '  '): string {
  const width = findings.reduce((most, { path }) => Math.max(most, formatPath(path).length), 0);
  const column = (path: string): string => formatPath(path).padEnd(Math.min(width, 40));
  return findings
    .map((finding) => `${indent}${column(finding.path)}  ${formatExplanation(finding)}`)
    .join('\n');
}

/** "1 message", "1,250 messages". */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  const digits = String(amount).replace(/\B(?=(\d{3})+$)/g, ',');
  return `${digits} ${amount === 1 ? noun : plural}`;
}
