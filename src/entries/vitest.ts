export { ExpectationError } from '../expect/expectation-error.ts';
export type { Receiver, ReceiverOptions } from '../expect/receiver.ts';
export type { Outcome, TrialReport } from '../expect/trial.ts';
export type { Variant } from '../expect/variants.ts';
export { receiver } from '../adapters/vitest/receiver.ts';
export { withMetadata } from '../verify/senders/metadata.ts';
export { describeSender } from '../adapters/vitest/describe-sender.ts';
