import { InputError } from '../../support/input-error.ts';
import { PatternTimeout } from '../../schema/regex/matcher.ts';
import type { EvidenceOptions } from './gather.ts';
import type { EvidenceReport } from './report.ts';

/**
 * Normalises an OpenAPI document or a seed, checks it, and holds it against real calls. Gives tool
 * definitions only when all of that passes.
 */
export async function evidence(
  document: string | object,
  options: EvidenceOptions = {},
): Promise<EvidenceReport> {
  // Loaded late, so that importing lint or diff does not pay for it.
  const { gather } = await import('./gather.ts');
  return gather(document, options).catch((error: unknown) => {
    if (!(error instanceof PatternTimeout)) throw error;
    throw new InputError(`In the document, ${error.message}`, { cause: error });
  });
}
