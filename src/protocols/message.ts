import type { Route } from '../model/route.ts';

/** A body that crossed the wire: a call's request, or its result. */
export interface WireMessage {
  kind: 'request' | 'result';
  /** The contract's type: `T` for a request, `T.result` for a result. */
  type: string;
  body: unknown;
  /** The same on a request and on its results. */
  callId: string;
  conversationId?: string | undefined;
  /** The message's own identity, where the protocol gives one. */
  id?: string;
}

/** What a recording holds of a call: a message, or the failure that answered it. */
export interface WireLine extends Omit<WireMessage, 'kind'> {
  kind: WireMessage['kind'] | 'error';
}

/** The callee answered a call with an error. Its type is `T.error`. */
export interface WireError extends WireLine {
  kind: 'error';
  /** The callee's own words. */
  text: string;
}

/** The type of the answer to a call that failed, with its HTTP status if it had one. */
export const errorType = (type: string, status?: number): string =>
  status === undefined ? `${type}.error` : `${type}.error.${status}`;

/** The call that a type of `errorType` answers, and its status. */
export const ERROR_TYPE = /^(.+)\.error(?:\.([3-9]\d\d))?$/s;

export interface Parties {
  caller: string;
  callee: string;
}

export function routeOf({ kind, type }: WireLine, { caller, callee }: Parties): Route {
  return kind === 'request'
    ? { from: caller, to: callee, type }
    : { from: callee, to: caller, type };
}

let processMark: string | undefined;
let calls = 0;

/** A protocol's own ids repeat from one connection to the next, so calls get ids of ours. */
export function newCallId(): string {
  processMark ??= crypto.randomUUID().slice(-12);
  return `${processMark}-${(calls++).toString(36)}`;
}
