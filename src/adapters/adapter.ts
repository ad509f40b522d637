import { createGuard, checkGuardOptions, type GuardOptions } from '../checks/guard/guard.ts';
import { refusal } from '../checks/guard/refusal.ts';
import { ContractViolation, type GuardSide } from '../checks/guard/violation.ts';
import type { Message, Schema } from '../contracts/types.ts';
import { resultType, type Route, routeKey } from '../model/route.ts';
import { errorType, type Parties } from '../protocols/message.ts';
import { Cache } from '../support/cache.ts';
import { andThen, type Eventually, isThenable } from '../support/eventually.ts';
import { type Contracts, ContractsByName } from './contracts-by-name.ts';
import { declaredMessage } from './tool-schemas.ts';

export interface AdapterOptions extends GuardOptions {
  /** Each stands in for the framework's own schemas of what it names. */
  contracts?: Contracts | undefined;
}

/** The violation for which a message is to go no further, if there is one. */
export type Stop = ContractViolation | undefined;

/** The end of a call at which an adapter stands. */
export type End = 'client' | 'server';

/** What a tool, a handoff or a node takes and gives. What is absent is recorded, and not checked. */
export interface Signature {
  type: string;
  input?: Message | undefined;
  output?: Message | undefined;
}

export interface CheckOptions {
  /** The same on a call and on its answer. */
  callId?: string | undefined;
  /** The message's own identity, where its protocol gives one. */
  id?: string | undefined;
  /** Judges the value as it is, rather than as JSON will carry it. */
  inMemory?: boolean;
  /** False for a message that is checked a second time. */
  record?: boolean;
  /** JSON Pointers to the places at which the body is not what was sent. */
  redacted?: readonly string[] | undefined;
  /** In place of the user's mode. */
  mode?: GuardOptions['mode'];
}

/** The messages of one call. At a server, one that is stopped is recorded as the call's failure. */
export interface GuardedCall {
  request(body: unknown, options?: CheckOptions): Eventually<Stop>;
  result(body: unknown, options?: CheckOptions): Eventually<Stop>;
  /** Records why the call failed, as its answer `T.error`. */
  failure(why: unknown): void;
}

function asStop(error: unknown): Stop {
  if (error instanceof ContractViolation) return error;
  throw error;
}

function asJson(body: unknown): unknown {
  const text = JSON.stringify(body) as string | undefined;
  return text && JSON.parse(text);
}

/** What to tell a model in place of a call that was stopped, or of its result. */
export const refusalText = (
  name: string,
  part: 'request' | 'result',
  stop: ContractViolation,
): string => refusal(name, part === 'request' ? 'schema' : 'result', stop.findings).text;

/** Checks and records traffic that a framework owns. It changes no body, and its user does the stopping. */
export class Adapter<Options extends AdapterOptions = AdapterOptions> {
  readonly options: Options;
  readonly #contracts: ContractsByName;
  readonly #warned = new Cache<string, true>();

  /** Refuses a wrong setting now, rather than at the first message. `own` names the further options. */
  constructor(name: string, options: Options, own: readonly (keyof Options & string)[] = []) {
    checkGuardOptions(name, options, [...own, 'contracts']);
    this.options = options;
    this.#contracts = new ContractsByName(name, options.contracts);
  }

  /** Throws if the contracts cover none of these names, or if one that was given a name covers nothing. */
  requireUse(names: readonly string[]): void {
    this.#contracts.requireUse(names);
  }

  /** From the contract of that name and, where that says nothing, the framework's own schemas. */
  signature(
    name: string,
    own: Partial<Record<'input' | 'output', Schema | Message>> = {},
  ): Signature {
    const contract = this.#contracts.get(name);
    return {
      type: contract?.type ?? name,
      input: contract?.message ?? declaredMessage(name, own.input),
      output: contract?.response ?? declaredMessage(name, own.output),
    };
  }

  /** Checks and records one message. A sender's is recorded only if it goes on. */
  check(
    route: Route,
    side: GuardSide,
    expected: Message | undefined,
    body: unknown,
    { inMemory, record = true, mode = this.options.mode, ...recording }: CheckOptions = {},
  ): Eventually<Stop> {
    const { onViolation = mode === 'report' ? this.#warnOnce : undefined } = this.options;
    // Also a message that is dropped must throw here, so that the other end can be told why.
    const setup = { side, raw: true, onViolation, mode: mode === 'drop' ? 'throw' : mode } as const;
    const guard = createGuard(route, expected, { ...this.options, ...setup });
    const judged = inMemory || !expected ? body : asJson(body);
    try {
      const outcome = guard(judged, record && recording);
      return isThenable(outcome)
        ? Promise.resolve(outcome).then(() => undefined, asStop)
        : undefined;
    } catch (error) {
      return asStop(error);
    }
  }

  call(
    { type, input, output }: Signature,
    { caller, callee, end, callId }: Parties & { end: End; callId?: string | undefined },
  ): GuardedCall {
    const [out, back] =
      end === 'client' ? (['sender', 'receiver'] as const) : (['receiver', 'sender'] as const);
    const answer = (of: string): Route => ({ from: callee, to: caller, type: of });
    const failure: GuardedCall['failure'] = (why) =>
      void this.check(
        answer(errorType(type)),
        back,
        undefined,
        why instanceof Error ? why.message : why,
        { callId },
      );
    const checking =
      (route: Route, side: GuardSide, expected: Message | undefined): GuardedCall['request'] =>
      (body, options) =>
        andThen(this.check(route, side, expected, body, { callId, ...options }), (stop) => {
          if (stop && end === 'server' && options?.record !== false) failure(stop);
          return stop;
        });
    return {
      request: checking({ from: caller, to: callee, type }, out, input),
      result: checking(answer(resultType(type)), back, output),
      failure,
    };
  }

  /** Nobody is listening, and a violation must not go by in silence. */
  readonly #warnOnce = (violation: ContractViolation): void => {
    if (!this.#warned.get(routeKey(violation))) process.emitWarning(violation);
    this.#warned.set(routeKey(violation), true);
  };
}
