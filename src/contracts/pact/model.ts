import type { Json, JsonObject } from '../../support/json.ts';
import type { JsonSchema, MessageSchema } from '../../schema/types.ts';

/** A pact of any version. The consumer is the receiver or caller; the provider the sender or callee. */
export interface Pact {
  consumer: string;
  provider: string;
  interactions: Interaction[];
  /** The document as it was read. */
  document: JsonObject;
  /** Where it was read from, when that was a file. */
  file?: string;
}

export interface ProviderState {
  name: string;
  params?: JsonObject;
}

export type PartRole = 'message' | 'request' | 'response';

/** One message of an interaction. */
export interface Part {
  /** Absent when the stock verifier is needed, and for an HTTP request or reply with no body. */
  expected?: MessageSchema;
  /** Whole examples. The first is the one to send or to show. */
  examples: Json[];
  /** Example metadata, without the content type. */
  metadata: JsonObject;
  /** What the metadata must meet, when there is any. */
  metadataSchema?: JsonSchema;
}

/** The HTTP side of an interaction. Header names are in lower case. */
export interface HttpExchange {
  method: string;
  path: string;
  query: Record<string, string[]>;
  headers: Record<string, string>;
  status: number;
  responseHeaders: Record<string, string>;
}

export interface Transport {
  protocol: 'mcp' | 'a2a';
  path: string;
}

interface InteractionBase {
  consumer: string;
  provider: string;
  description: string;
  /** The message type. In a pact from another tool it is the description. */
  type: string;
  states: ProviderState[];
  /** Pact's own flag: a failure does not fail the provider's build. */
  pending: boolean;
  /** Whether its schemas were written by us, lifted from matching rules, or cannot be had. */
  origin: 'agent-pact' | 'lifted' | 'stock';
  /** Why only the stock verifier can check it, such as "it is a classic HTTP interaction". */
  stockReason?: string;
  /** The interaction as it stands in the document. */
  source: JsonObject;
}

export interface MessageInteraction extends InteractionBase {
  kind: 'message';
  message: Part;
}

export interface CallInteraction extends InteractionBase {
  kind: 'call';
  /** How the caller reaches the callee, where its test showed that. */
  transport?: Transport;
  request: Part;
  response: Part;
}

/** The request's body is `request.examples[0]`; it has none when that list is empty. */
export interface HttpInteraction extends InteractionBase {
  kind: 'http';
  http: HttpExchange;
  request: Part;
  response: Part;
}

export type Interaction = MessageInteraction | CallInteraction | HttpInteraction;
