import { errorType } from '../../protocols/message.ts';
import { createGuard, type GuardOptions, type Recording } from './guard.ts';
import type { GuardSide } from './violation.ts';
import type { Route } from '../../model/route.ts';

/** Records why a call failed, as its answer `T.error`. */
export type RecordFailure = (why: unknown, recording: Recording) => void;

/** Whether the call that shares this recording has left its request, and no answer. */
export const isUnanswered = (recording: Recording | undefined): recording is Recording =>
  !!recording && recording.lines === 1;

/** `call` is the route of the request, and `side` is where the guard stands for the answer. */
export function failureRecorder(
  call: Route,
  side: GuardSide,
  { recorder, senderVersion }: GuardOptions,
): RecordFailure {
  const route = { from: call.to, to: call.from, type: errorType(call.type) };
  const record = createGuard(route, undefined, { recorder, senderVersion, side });
  return (why, recording) => void record(why instanceof Error ? why.message : why, recording);
}
