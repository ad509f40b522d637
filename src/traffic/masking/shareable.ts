import type { Finding } from '../../model/finding.ts';
import { REDACTED } from './credentials.ts';
import { withoutPersonalKeys } from './personal-keys.ts';
import { findSensitive, replaceSpans } from './sensitive-text.ts';

/** Words as they may leave the process. Nothing checks them, so they need no shape. */
export const shareableText = (text: string): string =>
  replaceSpans(text, findSensitive(text), () => REDACTED);

/** `path` with its indices, but without the keys that `group` knows to be data. */
function sharedPath(path: string, group = path): string {
  const general = group.split('/');
  const keys = path
    .split('/')
    .map((key, at) => (general[at] === '*' && /\D/.test(key) ? '*' : key));
  return withoutPersonalKeys(keys.join('/'));
}

/** A finding as it may leave the process: without its value, and with its path and words masked. */
export function shareable(finding: Finding): Finding {
  const { code, severity, path, group, message, fix, waived, rule } = finding;
  return {
    code,
    severity,
    path: sharedPath(path, group),
    group: group && withoutPersonalKeys(group),
    message: shareableText(message),
    fix: shareableText(fix),
    waived,
    ...(rule !== undefined && { rule: shareableText(rule) }),
  };
}
