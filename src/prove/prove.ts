import type { JsonSchema } from '../schema/types.ts';
import type { Party, Proof, ProveOptions } from './types.ts';

/** Is every message of `sender` accepted by `receiver`? Throws an InputError for a malformed schema. */
export function proveParties(_sender: Party, _receiver: Party, _options: ProveOptions = {}): Proof {
  return { ok: false, verdict: 'unknown', findings: [] };
}

export function prove(sender: JsonSchema, receiver: JsonSchema, options?: ProveOptions): Proof {
  return proveParties({ schema: sender }, { schema: receiver }, options);
}
