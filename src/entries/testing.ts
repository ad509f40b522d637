export { receiver, type SavingOptions, type SavingReceiver } from '../checks/expect/any-runner.ts';
export type { CallOptions } from '../checks/expect/expect-call.ts';
export type { ExpectOptions, HandlerContext } from '../checks/expect/expect-message.ts';
export { ExpectationError } from '../checks/expect/expectation-error.ts';
export { formatReceiverReport } from '../checks/expect/kept/render.ts';
export { verifyReceiver } from '../checks/expect/kept/lazy-verify-receiver.ts';
export type { VerifyReceiverOptions } from '../checks/expect/kept/verify-receiver.ts';
export type { Receiver } from '../checks/expect/receiver.ts';
export type { TrialOutcome as Outcome, TrialReport } from '../checks/expect/trial.ts';
export type { Variant } from '../checks/expect/variants.ts';
export type { ProduceInput, Send, StateHandler, VerifyOptions } from '../checks/verify/options.ts';
export { formatVerifyReport } from '../checks/verify/render.ts';
export type { InteractionReport, VerifyFinding, VerifyReport } from '../checks/verify/report.ts';
export { withMetadata } from '../checks/verify/senders/metadata.ts';
export { verifySender } from '../checks/verify/lazy-verify-sender.ts';
export { prove } from '../checks/prove/prove.ts';
export type { Proof, ProveOptions } from '../schema/prove/types.ts';
export type { Verdict } from '../model/outcome.ts';
export type { ReplayOptions } from '../checks/replay/replay.ts';
export type { Shift, ShiftKind } from '../model/shift.ts';
export type { FindingGroup, ReplayReport, RouteReport } from '../checks/replay/report/report.ts';
export { replay } from '../checks/replay/lazy-replay.ts';
export {
  checkConversations,
  type ConversationFinding,
  type ConversationOptions,
  type ConversationReport,
  formatConversationReport,
} from '../checks/conversation/check-conversations.ts';
export type { ConversationRule } from '../model/rule.ts';
export type { ReceiverReport, SamplesReport } from '../checks/expect/kept/report.ts';
