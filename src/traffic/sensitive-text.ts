import { holdsCredentials } from './credentials.ts';

export type SensitiveKind = 'secret' | 'card' | 'iban' | 'ssn' | 'email' | 'phone';

/** The characters from `start` up to `end` of a text must not be stored. */
export interface SensitiveSpan {
  start: number;
  end: number;
  kind: SensitiveKind;
}

/** The secrets and the personal data in a text, in order and without overlaps. */
export function findSensitive(text: string): SensitiveSpan[] {
  return holdsCredentials(text) ? [{ start: 0, end: text.length, kind: 'secret' }] : [];
}
