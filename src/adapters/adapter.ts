import {
  createGuard,
  checkGuardOptions,
  type GuardOptions,
  type OpenCall,
  requestPicker,
} from '../checks/guard/guard.ts';
import { refusal } from '../checks/guard/refusal.ts';
import type { ContractViolation, GuardSide } from '../checks/guard/violation.ts';
import type { Contract, Message } from '../contracts/types.ts';
import { resultType, type Route, routeKey } from '../model/route.ts';
import { errorType, type Parties } from '../protocols/message.ts';
import { Cache } from '../support/cache.ts';
import { andThen, type Eventually } from '../support/eventually.ts';
import { obtain } from '../support/lists.ts';
import { contractFinder, type Contracts, requireUse } from './contracts-by-name.ts';
import { declaredMessage } from './tool-schemas.ts';
import type { TrafficMessage } from '../model/message.ts';
import { throughJson } from '../support/json.ts';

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

type CallIds = Pick<TrafficMessage, 'callId' | 'conversationId'>;

export interface CheckOptions extends CallIds, Pick<TrafficMessage, 'id' | 'redacted'> {
  /** Judges the value as it is, rather than as JSON will carry it. */
  inMemory?: boolean;
  /** False for a message that is checked a second time. */
  record?: boolean;
  /** In place of the user's mode. */
  mode?: GuardOptions['mode'];
  /** With a request: what its reply must meet, whose rules may read the request. */
  reply?: Message | undefined;
  /** With a reply: its request, unless that was checked here under the same `callId`. */
  call?: OpenCall | undefined;
}

/** The messages of one call. At a server, one that is stopped is recorded as the call's failure. */
export interface GuardedCall {
  request(body: unknown, options?: CheckOptions): Eventually<Stop>;
  result(body: unknown, options?: CheckOptions): Eventually<Stop>;
  /** Records why the call failed, as its answer `T.error`. */
  failure(why: unknown): void;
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
  readonly #name: string;
  readonly #contractOf: (name: string) => Contract | undefined;
  /** The latest calls whose replies have rules about them. */
  readonly #open = new Cache<string, OpenCall>();
  readonly #warned = new Cache<string, true>();

  /** Refuses a wrong setting now, rather than at the first message. `own` names the further options. */
  constructor(name: string, options: Options, own: readonly (keyof Options & string)[] = []) {
    checkGuardOptions(name, options, [...own, 'contracts']);
    this.options = options;
    this.#name = name;
    this.#contractOf = contractFinder(name, options.contracts);
  }

  /** Throws if the contracts cover none of these names, or if one that was given a name covers nothing. */
  requireUse(names: readonly string[]): void {
    requireUse(this.#name, this.options.contracts ?? [], names);
  }

  /** From the contract of that name and, where that says nothing, the framework's own schemas. */
  signature(name: string, own: { input?: unknown; output?: unknown } = {}): Signature {
    const contract = this.#contractOf(name);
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
    {
      inMemory,
      record = true,
      mode = this.options.mode,
      reply,
      call,
      ...recording
    }: CheckOptions = {},
  ): Eventually<Stop> {
    const { onViolation = mode === 'report' ? this.#warnOnce : undefined } = this.options;
    // An object that begins with a spread takes new keys many times more slowly in Node 20.
    const setup = { side, raw: true, reply, ...this.options, onViolation, mode };
    const judged = inMemory || !expected || body === undefined ? body : throughJson(body);
    const ruled = reply ?? (route.type.endsWith(resultType('')) ? expected : undefined);
    const readsRequest = ruled && requestPicker(ruled);
    const open = readsRequest && (call ?? this.#openCall(route, !!reply, recording.callId));
    const guard = createGuard(route, expected, setup);
    return guard(judged, record && recording, open) as Eventually<Stop>;
  }

  #openCall({ from, to, type }: Route, isRequest: boolean, callId?: string): OpenCall | undefined {
    if (callId === undefined) return undefined;
    const answer = isRequest ? { from: to, to: from, type: resultType(type) } : { from, to, type };
    return obtain(this.#open, routeKey(answer) + callId, () => ({}));
  }

  /** The checks of one call. `end` says which of its messages the adapter sends, and which it receives. */
  call(
    { type, input, output }: Signature,
    { caller, callee, end, callId, conversationId }: Parties & CallIds & { end: End },
  ): GuardedCall {
    const [out, back] =
      end === 'client' ? (['sender', 'receiver'] as const) : (['receiver', 'sender'] as const);
    const answer = (of: string): Route => ({ from: callee, to: caller, type: of });
    const failure: GuardedCall['failure'] = (why) => {
      const body = why instanceof Error ? why.message : why;
      void this.check(answer(errorType(type)), back, undefined, body, { callId, conversationId });
    };
    const call = callId === undefined ? {} : undefined;
    const checking =
      (
        route: Route,
        side: GuardSide,
        expected?: Message,
        reply?: Message,
      ): GuardedCall['request'] =>
      (body, options) =>
        andThen(
          this.check(route, side, expected, body, {
            callId,
            conversationId,
            reply,
            call,
            ...options,
          }),
          (stop) => {
            if (stop && end === 'server' && options?.record !== false) failure(stop);
            return stop;
          },
        );
    return {
      request: checking({ from: caller, to: callee, type }, out, input, output),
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
