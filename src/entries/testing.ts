import type * as Receiving from '../checks/expect/kept/verify-receiver.ts';
import type * as Replaying from '../checks/replay/replay.ts';
import type * as Sending from '../checks/verify/verify-sender.ts';

export { receiver, type SavingOptions, type SavingReceiver } from '../checks/expect/any-runner.ts';
export type { CallOptions } from '../checks/expect/expect-call.ts';
export type { ExpectOptions, HandlerContext } from '../checks/expect/expect-message.ts';
export { ExpectationError } from '../checks/expect/expectation-error.ts';
export { formatReceiverReport } from '../checks/expect/kept/render.ts';
export type { VerifyReceiverOptions } from '../checks/expect/kept/verify-receiver.ts';
export type { Receiver } from '../checks/expect/receiver.ts';
export type { TrialOutcome as Outcome, TrialReport } from '../checks/expect/trial.ts';
export type { Variant } from '../checks/expect/variants.ts';
export type { ProduceInput, Send, StateHandler, VerifyOptions } from '../checks/verify/options.ts';
export { formatVerifyReport } from '../checks/verify/render.ts';
export type { InteractionReport, VerifyFinding, VerifyReport } from '../checks/verify/report.ts';
export { withMetadata } from '../checks/verify/senders/metadata.ts';
export { prove } from '../checks/prove/prove.ts';
export type { Proof, ProveOptions } from '../schema/prove/types.ts';
export type { Verdict } from '../model/outcome.ts';
export type { ReplayOptions } from '../checks/replay/replay.ts';
export type { Shift, ShiftKind } from '../model/shift.ts';
export type { FindingGroup, ReplayReport, RouteReport } from '../checks/replay/report/report.ts';
export {
  checkConversations,
  type ConversationFinding,
  type ConversationOptions,
  type ConversationReport,
  formatConversationReport,
} from '../checks/conversation/check-conversations.ts';
export type { ConversationRule } from '../model/rule.ts';
export type { ReceiverReport, SamplesReport } from '../checks/expect/kept/report.ts';

// Each of these is loaded when it is called, so that other tests do not wait for it.

/**
 * Holds what a sender really makes, and what its schemas allow, against every pact that names it.
 * A broken contract is in the report; only a run that cannot be made rejects.
 */
export const verifySender: typeof Sending.verifySender = async (sender, options) =>
  (await import('../checks/verify/verify-sender.ts')).verifySender(sender, options);

/** Runs a receiver's real validators, and any handlers, on the samples that its senders have kept in a broker. */
export const verifyReceiver: typeof Receiving.verifyReceiver = async (...args) =>
  (await import('../checks/expect/kept/verify-receiver.ts')).verifyReceiver(...args);

/** Checks recordings against pacts and published schemas, and gives what `replay --json` prints. */
export const replay: typeof Replaying.replay = async (...args) =>
  (await import('../checks/replay/replay.ts')).replay(...args);
