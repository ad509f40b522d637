// A sender's samples as a broker keeps them, and what a receiver's own code made of them.

import type { Finding } from '../../model/finding.ts';
import type { JsonObject } from '../../support/json.ts';
import type { Interaction, Part, ProviderState } from '../../contracts/pact/model.ts';
import type { NewInteraction } from '../../contracts/pact/write/new-interaction.ts';
import { requestHash } from '../../contracts/pact/request-hash.ts';
import { canonicalHash, canonicalJson } from '../../support/canonical.ts';
import { sum } from '../../support/lists.ts';
import type { Marks, MaskedBody } from '../../traffic/masking/masked-body.ts';

/** The most distinct samples, and the most bytes of their JSON, that one set keeps. */
export const [MAX_KEPT_SAMPLES, MAX_KEPT_BYTES] = [500, 1024 * 1024];

export interface KeptMessage extends MaskedBody {
  metadata?: JsonObject;
  /** Where the metadata is masked, if anywhere. */
  metadataMarks?: Marks;
}

export interface KeptSample {
  /** One message, or each part of a reply that came as a stream. */
  messages: KeptMessage[];
  /** How many samples were equal to this one. */
  count: number;
}

/** Samples in which one receiver found the same faults. The findings hold no values and no waivers. */
export interface Rejection {
  count: number;
  findings: Finding[];
}

/** The run that made a set. It stays the same when a later version inherits the set. */
export interface SampleOrigin {
  run: string;
  /** The sender's version, if the run knew it. */
  version?: string;
  /** In ISO 8601. */
  madeAt: string;
  model?: string;
  inputs?: string[];
  /** With `inputs`: a hash of all that decides what the samples are like. */
  fingerprint?: string;
  /** With the retries. Sets that were made together have the cost on the first. */
  calls: number;
  tokens?: number;
  /** Some samples timed out, were cut off or could not be kept, so the rest may look too good. */
  hasGaps?: boolean;
}

export type Cost = Pick<SampleOrigin, 'calls' | 'tokens'>;

export function costOf(parts: readonly Cost[]): Cost {
  const hasTokens = parts.some(({ tokens }) => tokens !== undefined);
  return {
    calls: sum(parts, ({ calls }) => calls),
    ...(hasTokens && { tokens: sum(parts, ({ tokens = 0 }) => tokens) }),
  };
}

/** What evidence is for, where it comes from and what it cost. */
export interface Provenance extends Pick<
  SampleOrigin,
  'model' | 'inputs' | 'fingerprint' | 'calls' | 'tokens'
> {
  /** The samples that were made earlier. They are not among the calls and the tokens. */
  inherited?: (Pick<SampleOrigin, 'version' | 'madeAt'> & { samples: number })[];
}

/** What one run of a sender made of one type, in one state and for one request. */
export interface SampleSet {
  /** The type of the messages themselves, so `T.result` for the replies to a call. */
  type: string;
  /** The one receiver for which they were made, if the sender's entry has `to`. */
  peer?: string;
  states: ProviderState[];
  /** For a call, the `canonicalHash` of the request that they answer. */
  request?: string;
  /** Every sample, kept or not, with the faults. An outage or a timeout is no sample. */
  made: number;
  /** The run made fewer than it was asked to, so these can show a break but not a pass. */
  isIncomplete?: boolean;
  /**
   * The samples that are wrong for any receiver: the sender threw, gave no JSON, or broke its own
   * schema. The findings hold no values, and no waiver is applied to them.
   */
  faults: { count: number; findings: Finding[] };
  /** The samples that are not among the faults. Empty when the sender opted out. */
  kept: KeptSample[];
  toleratedFailureRate?: number;
  confidence?: number;
  /** What the receivers of that run found before the samples were masked, by `readerOf`. */
  rejections?: Record<string, Rejection[]>;
  /** Absent from the sets of releases that took a fixed number of samples. */
  origin?: SampleOrigin;
}

export type InheritableSet = SampleSet & { origin: SampleOrigin };

/** The part of an interaction that its consumer receives. */
export const receivedPart = (interaction: Interaction): Part =>
  interaction.kind === 'message' ? interaction.message : interaction.response;

/** Equal for interactions of one receiver that find the same in any message. */
export function readerOf(interaction: Interaction): string {
  const { consumer, origin, source } = interaction;
  const { expected, metadataSchema } = receivedPart(interaction);
  const foreign = origin === 'stock' && { ...source, _id: undefined };
  return canonicalHash([consumer, origin, expected, metadataSchema, foreign]);
}

/** What a sender was asked for when it made a set. Equal questions give equal text. */
export function promptOf({ states, request }: Pick<SampleSet, 'states' | 'request'>): string {
  const given = states.map(({ name, params = {} }) => canonicalJson([name, params]));
  return JSON.stringify([given.sort(), request]);
}

/** The `promptOf` each set that serves an interaction: one for a message, one for each request. */
export function promptsOf(interaction: NewInteraction): string[] {
  const examples = interaction.kind === 'message' ? [] : interaction.request.examples;
  const requests = (examples.length > 0 ? examples : [undefined]).map((body) =>
    requestHash(interaction, body),
  );
  return [...new Set(requests)].map((request) => promptOf({ states: interaction.states, request }));
}

export interface KeptSamplesQuery {
  /** By default, every agent with which some version of the receiver has had a pact. */
  sender?: string;
  /** By default, those that are live or reserved anywhere, and the newest of the main branch. */
  senderVersion?: string;
}

/** The sets that one receiver may be sent. Those made for it alone hide the general ones of their type. */
export interface KeptSamples {
  senders: {
    sender: string;
    version: string;
    /** Whether that version is live or reserved in any environment. */
    isLive: boolean;
    sets: (SampleSet & { id: number })[];
    /** The types of further sets that the receiver asks for, in no pact that the sender has verified. */
    withheld?: string[];
  }[];
}

/** What a receiver's own validator and handler made of one set. */
export interface Validation {
  setId: number;
  /** Which test or tool judged. It replaces only its own earlier word, and any failure counts. */
  by?: string;
  /** How many of the kept samples failed, counting each as often as it was made. */
  failed: number;
  /** Without values, and with no waiver applied. */
  findings: Finding[];
}

export interface ValidationPublication {
  validations: Validation[];
}

export const whyWithheld = (sender: string, type: string): string =>
  `${sender} has not verified a pact of this receiver that asks for its samples of ${type}, so the broker withholds them. Ask its team to run verify --publish.`;
