import type { Route } from './route.ts';

/** Who recorded a message: the agent that sent it, the one that received it, or a go-between. */
export type Side = 'sender' | 'receiver' | 'proxy';

/** A message as it was on the wire, before any upgrade. */
export interface TrafficMessage extends Route {
  body: unknown;
  /** ISO 8601. The moment of recording by default. */
  time?: string | undefined;
  /** The message's own identity, where its protocol gives one. */
  id?: string | undefined;
  /** The same on a call and on its result. */
  callId?: string | undefined;
  /** The same on all messages of one conversation. */
  conversationId?: string | undefined;
  /** On a call from a trace: the JSON Schema of the tool's arguments, as the model was given it. */
  definition?: unknown;
  side?: Side | undefined;
  senderVersion?: string | undefined;
  /** JSON Pointers into `body`. What stands at and below each is not what was sent. */
  redacted?: readonly string[] | undefined;
  /** Those of `redacted` where a mask has kept the shape. One that ends in `~` names a masked key. */
  masked?: readonly string[] | undefined;
}

/** One line of a recording. Keys are written as time, from, to, type, body, then the others. */
export interface TrafficLine extends TrafficMessage {
  time: string;
}
