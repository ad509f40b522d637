export { ExpectationError } from '../../expect/expectation-error.ts';
export type { Receiver, ReceiverOptions } from '../../expect/receiver.ts';
export type { Outcome, TrialReport } from '../../expect/trial.ts';
export type { Variant } from '../../expect/variants.ts';
export { receiver } from './receiver.ts';
