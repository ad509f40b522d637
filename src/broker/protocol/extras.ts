// Our additions to the Pact Broker protocol, as they travel. Inside a standard document they stand
// under the key `agentPact`, which stock clients and the stock broker ignore.

import type { Finding } from '../../model/finding.ts';
import type { Json } from '../../support/json.ts';
import type { ConversationRule } from '../../model/rule.ts';
import type { Waiver } from '../../model/waiver.ts';
import type { Provenance, SampleSet } from './kept-samples.ts';
import type { AgentOwner } from './teams.ts';
import type { Route } from '../../model/route.ts';
import type { Shift } from '../../model/shift.ts';
import type { SampleCounts } from '../../model/statistics.ts';
import type { Answer } from '../../model/outcome.ts';
import type { PublishedSchema } from '../../contracts/pact/published.ts';
import type { FindingCode } from '../../model/codes.ts';

/** Relations on `GET /`. A broker that lacks one lacks that extra. */
export const EXTRA_RELATIONS = {
  /** Templated with `{pacticipant}` and `{version}`. GET and PUT a `VersionExtras`. */
  versionExtras: 'ap:version-extras',
  /** Templated with `{environment}`, a name. POST or GET a `ReplayPublication`. */
  replaySummaries: 'ap:replay-summaries',
  /** Templated with `{environment}`, a name. GET a `LiveContracts`. */
  liveContracts: 'ap:live-contracts',
  /** Templated with `{receiver}`. GET a `KeptSamples`, with a `KeptSamplesQuery` as its query. */
  keptSamples: 'ap:kept-samples',
  /** Templated with `{pacticipant}`. GET `{ sets }`, with a `fingerprint` and a time `since` as its query. */
  inheritableSamples: 'ap:inheritable-samples',
  /** Templated with `{receiver}` and `{version}`. POST a `ValidationPublication`. */
  validations: 'ap:validations',
  /** POST `{ seconds }` with the query of `/matrix`. Its answer comes back, with `reserved`. */
  reservations: 'ap:reservations',
} as const;

/** One file of `schemas/<agent>/`. */
export type VersionSchema = Omit<PublishedSchema, 'agent'>;

/** Real samples of one type, held against the sender's own published schema. */
export interface OwnSamples {
  type: string;
  /** The `peer` of the schema that they were held against, if it has one. */
  peer?: string;
  samples: number;
  failed: number;
}

/**
 * What an agent version says of itself; also `agentPact` in the body of `/contracts/publish`, whose
 * `contracts` may then be empty. A field that is left out stays as it is.
 */
export interface VersionExtras {
  /** A version's schemas never change: more may be added, and a different one gets 409. */
  schemas?: VersionSchema[];
  /** Replaces the version's waivers. They count where this version reads the message. */
  waivers?: Waiver[];
  /** Replaces the version's conversation rules. They concern the messages that its agent sends or receives. */
  conversations?: ConversationRule[];
  /** The sender's setting of that name. A proof that needs it gives neither a no nor a yes. */
  declaredOnly?: boolean;
  /** Pooled with the earlier ones. */
  ownSamples?: OwnSamples[];
  /** What one run of the sender made. Pooled with the earlier ones, and never read back here. */
  sampleSets?: SampleSet[];
  /** Any unique text. Samples sent again under the same one are not counted again. */
  runId?: string;
}

/** The samples that an earlier run made. */
export interface InheritedSamples extends SampleCounts {
  run: string;
}

export interface InteractionSamples {
  /** With `states`, the names of its provider states, says which interaction of the pact this is. */
  description: string;
  states?: string[];
  type: string;
  /** Messages that were judged, and exceptions of the sender. A timeout is no sample. */
  samples: number;
  failed: number;
  /** The part of those counts that this run did not make. */
  inherited?: InheritedSamples[];
  /** Its `promptsOf`, which tell it from others of its name. Releases without the sequential test give none. */
  prompts?: string[];
  /** The failure rate that the pooled samples must rule out. By default no sample may fail. */
  toleratedFailureRate?: number;
  /** With which they must do so. 0.95 by default. */
  confidence?: number;
  /** What the samples showed, without the proof's findings or timeouts. Keep `waived` on them. */
  findings: Finding[];
  /** The errors of the verifier's own proofs, before waivers. They count where the broker's is undecided. */
  breaks?: { route: Route; findings: Finding[] }[];
  /** The receiver's versions whose own validator judged these samples, through `--contracts`. */
  validatedFor?: string[];
  /** What has shifted since the sender's live versions. Each is among `findings` too. */
  shifts?: Shift[];
}

/**
 * `agentPact` in a verification result. `success` is then only for stock brokers: the verdict comes
 * from the samples, pooled over every result of this sender version for this content.
 */
export interface ResultExtras extends VersionExtras {
  interactions: InteractionSamples[];
}

/** Messages with one finding. Holds no value of a message. */
export interface RejectedGroup {
  code: FindingCode;
  /** With `*` for array indices and record keys. */
  path: string;
  /** For `broken-rule`: which. */
  rule?: string;
  count: number;
  /** The time of the earliest, in ISO 8601. Without it, the start of the window counts. */
  firstSeen?: string;
  message?: string;
  fix?: string;
}

export interface Rejections {
  /** Messages, not findings. */
  count: number;
  /** Errors only, before waivers: the broker applies those on the day that it is asked. */
  groups: RejectedGroup[];
}

/**
 * One route's traffic, judged by one pact of its receiver (`to` is the consumer, `from` the provider).
 * Publish one for the candidate and one for each live pact. Publishing one again changes nothing,
 * and windows that overlap are never added up.
 */
export interface ReplaySummary extends Route {
  /** The `pactContentHash` of the pact, which need not be published yet. Empty if there is none. */
  content: string;
  /** The times of the first and the last message, in ISO 8601. It expires by its `end`. */
  window: { start: string; end: string };
  messages: number;
  rejected: Rejections;
  /**
   * Further messages may have gone unchecked, since a recorder lost them or a line or file could not
   * be read. What it rejects still counts, but it is no evidence for a yes. `messages` may then be 0.
   */
  unchecked?: 'gap' | 'unreadable';
  /** How many of the messages broke the sender's own published schema. */
  offSchema?: number;
  /** For each conversation rule, as its text: how many of the messages it has judged, and found broken. */
  conversations?: { rule: string; messages: number; broken: number }[];
  /** Whether the receiver's own validator judged the messages too. */
  isValidated?: boolean;
  /** With `isValidated`: the receiver's version whose validator that was, if it is known. */
  receiverVersion?: string;
  /**
   * For each other live pact between the two agents, the messages that it accepts and this one
   * rejects. Only these block a deployment. A live pact without this type accepts none.
   */
  newlyRejected?: (Rejections & { liveContent: string })[];
  /** Present if the replay had a baseline. A shift on a route without traffic names another route. */
  shifts?: Shift[];
}

export interface ReplayPublication {
  summaries: ReplaySummary[];
}

/** The contracts of every version that is deployed or released in an environment. */
export interface LiveContracts {
  pacts: { consumer: string; provider: string; versions: string[]; content: string; pact: Json }[];
  schemas: { agent: string; version: string; schemas: VersionSchema[] }[];
  /** Absent where no version has any. */
  conversations?: { agent: string; version: string; rules: ConversationRule[] }[] | undefined;
}

export interface TestedEvidence {
  /**
   * `example-only` is a stock verifier's pass. `unvalidated`: nothing failed, but the receiver's own
   * code has yet to judge. `undecided`: they neither show nor refute the tolerated failure rate.
   */
  status: 'passed' | 'example-only' | 'unvalidated' | 'undecided' | 'failed' | 'waived' | 'none';
  samples: number;
  failed: number;
  /** For `undecided`: how many more would probably settle it. */
  moreSamples?: number;
  /** One for each model and fingerprint among the samples. */
  provenance?: Provenance[];
  findings: Finding[];
}

export interface ProvedEvidence {
  /** `none`: the sender published no schema for it. `undecided`: no error, and no proof either. */
  status: 'proved' | 'failed' | 'waived' | 'undecided' | 'none';
  findings: Finding[];
  witness?: Json;
}

export interface ObservedEvidence {
  /**
   * `failed`: the live receiver accepts traffic that this one rejects. `rejected`: it rejects some,
   * and no live one accepts that. `uncompared`: it rejects some, and the live one was not asked.
   * `stale`: it failed on traffic that is now old. `unreplayed`: the route has traffic that this
   * receiver may reject, and it was not asked. `unexpected`: the receiver has no contract for it,
   * and `given-up`: it has waived that. `unexplained`: its own code rejects some, and the live one
   * has the same pact.
   */
  status:
    | 'clean'
    | 'rejected'
    | 'uncompared'
    | 'unexplained'
    | 'stale'
    | 'unreplayed'
    | 'unexpected'
    | 'given-up'
    | 'failed'
    | 'waived'
    | 'none';
  /** Counts are lower bounds where windows overlap. */
  messages: number;
  rejected: number;
  newlyRejected: number;
  findings: ObservedFinding[];
}

/** `lastSeen` is the end of the last window that had the finding. */
export type ObservedFinding = Finding & { count: number; firstSeen?: string; lastSeen?: string };

/** One interaction of a pact, or a route that has none, against one version of its sender. */
export interface RouteEvidence extends Route {
  description: string;
  states: string[];
  /** Set when this is about a conversation rule, for which only traffic can speak. */
  conversationRule?: string;
  answer: Answer;
  tested: TestedEvidence;
  proved: ProvedEvidence;
  observed: ObservedEvidence;
}

/**
 * `agentPact` on a row of the matrix. For stock clients the row's `verificationResult.success`
 * follows `answer`, and `notices` spell out the findings.
 */
export interface RowEvidence {
  answer: Answer;
  /** One sentence. */
  reason: string;
  /** For `yes`, what it rests on. */
  basis?: 'samples' | 'example-only' | 'proof';
  /** For `unknown`, the command that would settle it. */
  command?: string;
  /** Unless the answer is yes: whom to ask about each of the two agents, as far as that is known. */
  owners?: AgentOwner[];
  /** Empty where only stock tools have had a say, or the provider is not there. */
  routes: RouteEvidence[];
}
