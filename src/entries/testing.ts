export { receiver, type SavingOptions, type SavingReceiver } from '../expect/any-runner.ts';
export type { CallOptions } from '../expect/expect-call.ts';
export type { ExpectOptions, HandlerContext } from '../expect/expect-message.ts';
export { ExpectationError } from '../expect/expectation-error.ts';
export { formatReceiverReport } from '../expect/kept/render.ts';
export { verifyReceiver } from '../expect/kept/lazy-verify-receiver.ts';
export type {
  ReceiverReport,
  SamplesReport,
  VerifyReceiverOptions,
} from '../expect/kept/verify-receiver.ts';
export type { Receiver } from '../expect/receiver.ts';
export type { Outcome, TrialReport } from '../expect/trial.ts';
export type { Variant } from '../expect/variants.ts';
export type { ProduceInput, Send, StateHandler, VerifyOptions } from '../verify/options.ts';
export { formatVerifyReport } from '../verify/render.ts';
export type { InteractionReport, VerifyFinding, VerifyReport } from '../verify/report.ts';
export { withMetadata } from '../verify/senders/metadata.ts';
export { verifySender } from '../verify/verify-sender.ts';
export { prove } from '../diff/prove-schemas.ts';
export type { Proof, ProveOptions, Verdict } from '../prove/types.ts';
export type { ReplayOptions } from '../replay/replay.ts';
export type { FindingGroup, ReplayReport, RouteReport } from '../replay/report/report.ts';
export { replay } from '../replay/lazy-replay.ts';
