import type { IncomingHttpHeaders } from 'node:http';
import { throwIfOutage } from './outage.ts';
import { SenderFault } from './sender.ts';

export const REFUSING_STATUSES: ReadonlySet<number> = new Set([401, 403, 407]);

/**
 * The server would not let the verifier in. That says nothing of the sender's messages, and as a
 * failed sample it would stay with the version for ever.
 */
export class TurnedAway extends SenderFault {}

/** For a status that the pact does not expect: throws if it is not the sender's own answer. */
export function throwIfTurnedAway(status = 0, headers?: IncomingHttpHeaders): void {
  throwIfOutage(status, headers);
  if (REFUSING_STATUSES.has(status))
    throw new TurnedAway(`the server answered with HTTP ${status}.`);
}
