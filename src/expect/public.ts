export { receiver, type SavingOptions, type SavingReceiver } from './any-runner.ts';
export type { CallOptions } from './expect-call.ts';
export type { ExpectOptions, HandlerContext } from './expect-message.ts';
export { ExpectationError } from './expectation-error.ts';
export type { Receiver } from './receiver.ts';
export type { Outcome, TrialReport } from './trial.ts';
export type { Variant } from './variants.ts';
