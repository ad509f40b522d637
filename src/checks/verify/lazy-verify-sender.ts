import type { verifySender as loaded } from './verify-sender.ts';

/**
 * Holds what a sender really makes, and what its schemas allow, against every pact that names it.
 * A broken contract is in the report; only a run that cannot be made rejects.
 */
export const verifySender: typeof loaded = async (sender, options) =>
  (await import('./verify-sender.ts')).verifySender(sender, options);
