import type { IncomingHttpHeaders } from 'node:http';
import { Outage } from './outage.ts';
import { SenderFault } from './sender.ts';

/** A server's 500 is its own answer. These come from what stands before it, or say "not now". */
const PASSING_STATUSES = new Set([408, 429, 502, 503, 504, 529]);
export const REFUSING_STATUSES: ReadonlySet<number> = new Set([401, 403, 407]);

/**
 * The server would not let the verifier in. That says nothing of the sender's messages, and as a
 * failed sample it would stay with the version for ever.
 */
export class TurnedAway extends SenderFault {
  readonly fix: string;

  constructor(
    message: string,
    fix = 'A pact holds no credentials: give valid ones with --header.',
  ) {
    super(message);
    this.fix = fix;
  }
}

/** For a status that the pact does not expect: throws if it is not the sender's own answer. */
export function throwIfTurnedAway(status = 0, headers?: IncomingHttpHeaders): void {
  const answer = `the server answered with HTTP ${status}.`;
  if (PASSING_STATUSES.has(status)) throw new Outage(answer, headers?.['retry-after']);
  if (REFUSING_STATUSES.has(status)) throw new TurnedAway(answer);
}
