import type { Message } from '../../contracts/types.ts';
import { resultType, type Route } from '../../model/route.ts';
import { errorType } from '../../protocols/message.ts';
import { createGuard, type Guard, type GuardSetup, type RecordedWith } from './guard.ts';

export interface CallGuards {
  request: Guard;
  response: Guard;
  /** Records why a call failed, as its answer `T.error`. */
  recordFailure: (why: unknown, recording: RecordedWith) => void;
}

/** Whether the call that shares this recording has left its request, and no answer. */
export const isUnanswered = (recording: RecordedWith | undefined): recording is RecordedWith =>
  !!recording && recording.lines === 1;

/** The guards at one end of a call. `route` and `setup` are those of its request. */
export function createCallGuards(
  route: Route,
  { message, response }: Partial<Record<'message' | 'response', Message>>,
  setup: GuardSetup,
  responseVersion?: string,
): CallGuards {
  const side = setup.side === 'sender' ? 'receiver' : 'sender';
  const answering = (type: string, expected?: Message): Guard =>
    createGuard({ from: route.to, to: route.from, type }, expected, {
      ...setup,
      side,
      version: responseVersion,
    });
  const failure = answering(errorType(route.type));
  return {
    request: createGuard(route, message, { ...setup, reply: response }),
    response: answering(resultType(route.type), response),
    recordFailure: (why, recording) =>
      void failure(why instanceof Error ? why.message : why, recording),
  };
}
