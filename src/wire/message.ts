import type { Route } from '../finding/finding.ts';

/** A body that crossed the wire: a call's request, or its result. */
export interface WireMessage {
  kind: 'request' | 'result';
  /** The contract's type: `T` for a request, `T.result` for a result. */
  type: string;
  body: unknown;
  /** The same on a request and on its results. */
  callId: string;
  /** The message's own identity, where the protocol gives one. */
  id?: string;
}

/** The callee answered a call with an error, which no contract describes. */
export interface WireError {
  kind: 'error';
  /** The type that the result would have had. */
  type: string;
  callId: string;
  /** The callee's own words. */
  text: string;
}

export interface Parties {
  caller: string;
  callee: string;
}

export function routeOf({ kind, type }: WireMessage, { caller, callee }: Parties): Route {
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
