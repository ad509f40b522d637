import type { Finding } from '../../model/finding.ts';
import type { Json } from '../../support/json.ts';
import { childPointer, pointerKeys, valueAt } from '../../support/pointer.ts';
import { createRedactor } from './redact.ts';
import { shareableText } from './shareable.ts';

const shownPath = (path: string): string =>
  pointerKeys(path)
    .map(shareableText)
    .reduce((outer, key) => childPointer(outer, key), '');

/**
 * The findings about one message as a report may show them, since reports end up in logs and pull
 * requests. An offending value stays, unless a recording would mask it. That is asked of the whole
 * `body`, because `actual` is cut short and lacks its field's name.
 */
export function reportable(findings: readonly Finding[], body: Json | undefined): Finding[] {
  const showsValues = body !== undefined && findings.some(({ actual }) => actual !== undefined);
  const masked = showsValues ? createRedactor()(body).body : body;
  return findings.map(({ actual, ...finding }) => {
    const { path, group, message, fix } = finding;
    const isShown = actual !== undefined && valueAt(masked, path) === valueAt(body, path);
    return {
      ...finding,
      path: shownPath(path),
      ...(group !== undefined && { group: shownPath(group) }),
      message: shareableText(message),
      fix: shareableText(fix),
      ...(isShown && { actual: shareableText(actual) }),
    };
  });
}
