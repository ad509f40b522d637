import { SenderFault } from './sender.ts';

const CREDENTIALS = 'A pact holds no credentials: give valid ones with --header.';
const FIXES = new Map([
  [401, CREDENTIALS],
  [403, CREDENTIALS],
  [407, CREDENTIALS],
  [429, 'Lower the concurrency, or try again later.'],
]);

/**
 * The server would not let the verifier in. That says nothing of the sender's messages, and as a
 * failed sample it would stay with the version for ever.
 */
export class TurnedAway extends SenderFault {
  readonly fix: string;

  constructor(status: number, fix: string) {
    super(`the server answered with HTTP ${status}.`);
    this.fix = fix;
  }
}

/** For a status that the pact does not expect. */
export function throwIfTurnedAway(status = 0): void {
  const fix = FIXES.get(status);
  if (fix) throw new TurnedAway(status, fix);
}
