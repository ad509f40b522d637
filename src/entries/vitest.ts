export { ExpectationError } from '../checks/expect/expectation-error.ts';
export type { Receiver, ReceiverOptions } from '../checks/expect/receiver.ts';
export type { TrialOutcome as Outcome, TrialReport } from '../checks/expect/trial.ts';
export type { Variant } from '../checks/expect/variants.ts';
export { receiver } from '../adapters/vitest/receiver.ts';
export { withMetadata } from '../checks/verify/senders/metadata.ts';
export { describeSender } from '../adapters/vitest/describe-sender.ts';
