import type { Finding } from '../../../model/finding.ts';
import type { Json, JsonObject } from '../../../support/json.ts';
import type { Interaction } from '../../../contracts/pact/model.ts';
import type { PublishedSchema } from '../../../contracts/pact/published.ts';
import type { ProduceInput } from '../options.ts';

/** A reply as its receiver would parse it, or why it could not. */
export type WireBody = { body: Json } | { fault: Finding; isEmpty?: true };

/** One message as a sender gave it: bytes from the wire, or a value that is yet to be serialised. */
export interface SenderReply {
  bytes?: Uint8Array;
  value?: unknown;
  /** Set when the value has already been serialised. */
  wire?: WireBody;
  metadata?: JsonObject;
  status?: number;
  headers?: Record<string, string | string[] | undefined>;
  /** Set when there is no message to judge, because the sender's protocol has given the verdict. */
  findings?: Finding[];
}

/** A way to get samples for one interaction. */
export interface SampleSource {
  /**
   * What it throws is the sender's error, except that an InputError ends the run. Null says that
   * the call gave nothing to judge, which is no sample.
   */
  draw(input: ProduceInput, stateValues: JsonObject): Promise<SenderReply[] | null>;
  /** Interactions share samples when this, their type, their states and their requests are equal. */
  key?: unknown;
  /** Requests to make after the pact's examples. */
  furtherRequests?: readonly Json[];
  /** Its calls have effects, so those of different interactions must not overlap. */
  hasEffects?: boolean;
  /** A function or a command, whose exception may mean that it never got as far as the message. */
  isStartedByUs?: true;
  /** The one receiver for which its messages are made. */
  peer?: string;
  /** `samples` counts for each of the requests. */
  isPerRequest?: true;
  /** It is never asked. Its samples are what another job's calls make on the way. */
  isFed?: true;
}

/** Why an interaction gets no samples. */
export interface NoSampleSource {
  finding: Finding;
  /** `provable`: a proof alone may settle it. */
  outcome: 'broken' | 'undecided' | 'provable';
}

export interface Sender {
  /** Undefined for an interaction that this kind of sender cannot answer. */
  sourceFor(interaction: Interaction): SampleSource | NoSampleSource | undefined;
  /** The schemas that the sender itself lists, as an MCP server does. */
  schemas?: PublishedSchema[];
  /** What the report should say of the sender, without failing it. */
  notices?: string[];
  close?(): Promise<void>;
}

/** An error that a sender in another process reported. A stack of ours would say nothing of it. */
export class SenderFault extends Error {}
