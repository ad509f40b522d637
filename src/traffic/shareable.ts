import type { Finding } from '../finding/finding.ts';
import { withoutCredentials } from './credentials.ts';
import { withoutPersonalKeys } from './personal-keys.ts';

/** A finding as it may leave the process: without its value, and with its path and words masked. */
export function shareable({ code, severity, path, group, message, fix, waived }: Finding): Finding {
  return {
    code,
    severity,
    path: withoutPersonalKeys(path),
    group: group && withoutPersonalKeys(group),
    message: withoutCredentials(message),
    fix: withoutCredentials(fix),
    waived,
  };
}
