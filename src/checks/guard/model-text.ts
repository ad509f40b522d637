import type { Parsed } from '../../contracts/types.ts';
import { unparsedMessage } from '../../schema/diagnosis/json-text.ts';
import { parseNoting } from '../../support/numerals.ts';

/** Parses the JSON text that a model wrote. A failure quotes none of it. */
export function parseModelText(text: string): Parsed {
  try {
    return { ok: true, value: parseNoting(text) };
  } catch {
    return { ok: false, findings: [unparsedMessage(text)] };
  }
}
