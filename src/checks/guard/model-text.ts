import type { Parsed } from '../../contracts/types.ts';
import { atRoot } from '../../model/finding.ts';
import { createChecker } from '../../schema/checker.ts';

/** Parses the JSON text that a model wrote. A failure quotes none of it. */
export function parseModelText(text: string): Parsed {
  try {
    return { ok: true, value: JSON.parse(text) };
  } catch {
    const findings = createChecker({ schema: { type: ['object', 'array'] } }).check(text);
    if (findings[0]?.code === 'fenced-json') return { ok: false, findings };
    const fix = 'Send one whole JSON value, with nothing before or after it.';
    return { ok: false, findings: [atRoot('invalid-json', 'is not valid JSON.', fix)] };
  }
}
