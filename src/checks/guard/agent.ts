import { randomUUID } from 'node:crypto';
import { isAsyncFunction } from 'node:util/types';
import { andThen, isThenable } from '../../support/eventually.ts';
import { isContract } from '../../contracts/is-contract.ts';
import type { Contract } from '../../contracts/types.ts';
import { InputError } from '../../support/input-error.ts';
import { nameAt } from '../../support/shape.ts';
import type { Agent } from './agent-types.ts';
import {
  checkGuardOptions,
  createGuard,
  DROPPED,
  type Guard,
  type GuardMode,
  type GuardOptions,
  type OpenCall,
  type RecordedWith,
} from './guard.ts';
import type { GuardSide } from './violation.ts';
import type { Route } from '../../model/route.ts';
import { type CallGuards, createCallGuards, isUnanswered } from './call-guards.ts';
import { requireFunction } from '../../support/options.ts';

type Guarded = (body: unknown, ...rest: unknown[]) => unknown;

interface RouteOptions extends GuardOptions {
  from?: string;
  to?: string;
  version?: string;
  responseVersion?: string;
}

const VERSIONS = ['version', 'responseVersion'];

function guardMessage(guard: Guard, handler: Guarded): Guarded {
  const later = (checked: Promise<unknown>, rest: unknown[]): unknown =>
    checked.then((value) => (value === DROPPED ? undefined : handler(value, ...rest)));
  return (body, ...rest) => {
    const value = guard(body);
    if (value instanceof Promise) return later(value, [...rest]);
    return value === DROPPED ? undefined : handler(value, ...rest);
  };
}

function guardCall(
  { request, response, recordFailure }: CallGuards,
  handler: Guarded,
  isRecording: boolean,
): Guarded {
  const orUndefined = (value: unknown): unknown => (value === DROPPED ? undefined : value);
  const call = (
    recording: RecordedWith,
    body: unknown,
    rest: unknown[],
    open: OpenCall = {},
  ): unknown =>
    andThen(request(body, recording, open), (value) => {
      if (value === DROPPED) return undefined;
      return andThen(handler(value, ...rest), (reply) =>
        andThen(response(reply, recording, open), orUndefined),
      );
    });
  if (!isRecording) return (body, ...rest) => call(false, body, rest);
  return (body, ...rest) => {
    const recording = { callId: randomUUID() };
    const fail = (error: unknown): never => {
      if (isUnanswered(recording)) recordFailure(error, recording);
      throw error;
    };
    try {
      const reply = call(recording, body, rest);
      return isThenable(reply) ? reply.then(undefined, fail) : reply;
    } catch (error) {
      return fail(error);
    }
  };
}

/** The callers of an async function expect a promise, which rejects rather than throws. */
function promising(guarded: Guarded): Guarded {
  return (body, ...rest) => {
    try {
      return Promise.resolve(guarded(body, ...rest));
    } catch (error) {
      return Promise.reject(error);
    }
  };
}

function wrap(
  contract: Contract,
  { from, to }: Omit<Route, 'type'>,
  side: GuardSide,
  options: RouteOptions,
  handler: Guarded,
): Guarded {
  if (!isContract(contract)) throw new InputError('A guard needs a contract, made by contract().');
  requireFunction(`What the guard of ${contract.type} wraps`, handler);
  const route = { from, to, type: contract.type };
  const setup = { ...options, side };
  const guarded = contract.response
    ? guardCall(
        createCallGuards(route, contract, setup, options.responseVersion),
        handler,
        !!options.recorder,
      )
    : guardMessage(createGuard(route, contract.message, setup), handler);
  return isAsyncFunction(handler) ? promising(guarded) : guarded;
}

/** An agent whose messages are checked at its end, and recorded. A guard's own options win over these. */
export function createAgent<Mode extends GuardMode = 'throw'>(
  name: string,
  defaults: GuardOptions<Mode> = {},
): Agent<Mode> {
  nameAt(name, "createAgent's first argument");
  checkGuardOptions('createAgent', defaults);
  const agent = {
    name,
    receives(contract: Contract, options: RouteOptions, handler: Guarded): Guarded {
      const from = nameAt(options?.from, 'The option from of receives()');
      checkGuardOptions('receives', options, ['from', ...VERSIONS]);
      return wrap(contract, { from, to: name }, 'receiver', { ...defaults, ...options }, handler);
    },
    sends(contract: Contract, options: RouteOptions, transmit: Guarded): Guarded {
      const to = nameAt(options?.to, 'The option to of sends()');
      checkGuardOptions('sends', options, ['to', ...VERSIONS]);
      return wrap(contract, { from: name, to }, 'sender', { ...defaults, ...options }, transmit);
    },
  };
  return agent as Agent<Mode>;
}
