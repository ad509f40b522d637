import { isThenable, type Eventually } from '../support/eventually.ts';
import type { Message } from '../contracts/types.ts';
import { InputError } from '../support/input-error.ts';
import { failureRecorder, type RecordFailure } from '../checks/guard/failure.ts';
import { createGuard, type GuardOptions, type Recording } from '../checks/guard/guard.ts';
import { ContractViolation, type GuardSide } from '../checks/guard/violation.ts';
import type { Parties } from '../protocols/message.ts';
import { resultType, type Route } from '../model/route.ts';

/** The violation for which a message is to go no further, if there is one. */
export type Stop = ContractViolation | undefined;

/** A guard on traffic that a framework owns. It changes no body, and the adapter does the stopping. */
export type Checkpoint = (body: unknown, recording?: Recording) => Eventually<Stop>;

export interface CallCheckpoints {
  request: Checkpoint;
  result: Checkpoint;
  /** Only records a result. */
  recordResult: Checkpoint;
  recordFailure: RecordFailure;
}

/** The end of a call at which an adapter stands. */
export type End = 'client' | 'server';

function asStop(error: unknown): Stop {
  if (error instanceof ContractViolation) return error;
  throw error;
}

/** Judges a value as it is, for a message that stays in the process. */
export function memoryCheckpoint(
  route: Route,
  expected: Message | undefined,
  side: GuardSide,
  options: GuardOptions,
): Checkpoint {
  // An adapter needs the violation itself, to tell the other end why the message was dropped.
  const mode = options.mode === 'drop' ? 'throw' : options.mode;
  const guard = createGuard(route, expected, { ...options, mode, side, raw: true });
  return (body, recording) => {
    try {
      const outcome = guard(body, recording);
      return isThenable(outcome)
        ? Promise.resolve(outcome).then(() => undefined, asStop)
        : undefined;
    } catch (error) {
      return asStop(error);
    }
  };
}

/** Judges a value as JSON will carry it. */
export const wireCheckpoint: typeof memoryCheckpoint = (route, expected, side, options) => {
  const check = memoryCheckpoint(route, expected, side, options);
  if (!expected) return check;
  return (body, recording) => {
    const text = JSON.stringify(body) as string | undefined;
    return check(text && JSON.parse(text), recording);
  };
};

export function callCheckpoints(
  type: string,
  { caller, callee }: Parties,
  [request, result]: readonly (Message | undefined)[],
  end: End,
  options: GuardOptions,
): CallCheckpoints {
  const [out, back] =
    end === 'client' ? (['sender', 'receiver'] as const) : (['receiver', 'sender'] as const);
  const call = { from: caller, to: callee, type };
  const reply = { from: callee, to: caller, type: resultType(type) };
  return {
    request: wireCheckpoint(call, request, out, options),
    result: wireCheckpoint(reply, result, back, options),
    recordResult: wireCheckpoint(reply, undefined, back, options),
    recordFailure: failureRecorder(call, back, options),
  };
}

/** Reads a tool's own schema. The tool worked without a guard, so a malformed one only warns. */
export function unlessMalformed<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    process.emitWarning(
      `agent-pact: a tool with a malformed schema is not guarded. ${error.message}`,
    );
    return undefined;
  }
}
