// What the broker knows, apart from how it is stored or served. Times are ISO 8601 in UTC.

import type { InteractionSamples, OwnSamples, ReplaySummary } from '../protocol/extras.ts';
import type { SampleSet, Validation } from '../protocol/kept-samples.ts';
import type { ConversationRule } from '../../model/rule.ts';
import type { Waiver } from '../../model/waiver.ts';

export interface Integration {
  consumer: string;
  provider: string;
}

/** A branch or a tag. */
export interface Ref {
  kind: 'branch' | 'tag';
  name: string;
}

export type PlacementKind = 'deployed' | 'released' | 'reserved';

export interface Version {
  id: number;
  pacticipant: string;
  number: string;
  created: string;
  buildUrl?: string;
  /** The hash of its published schemas, if it has any. */
  schemas?: string;
  waivers: Waiver[];
  conversations?: ConversationRule[];
  declaredOnly: boolean;
  refs: (Ref & { isHead: boolean })[];
  /** Where it is live now. `reservedUntil` is set where it is neither deployed nor released. */
  environments: { uuid: string; name: string; reservedUntil?: string }[];
}

export type VersionName = Pick<Version, 'pacticipant' | 'number'>;

/** Which versions of a pacticipant are meant. */
export type VersionPick =
  | { by: 'number'; name: string }
  | { by: 'latest' | 'main-head' | 'main' }
  /** With `since`, only of refs that were used after that time. */
  | { by: 'branch-heads' | 'tag-heads'; since?: string }
  | { by: 'head' | 'ref'; kind: Ref['kind']; name: string }
  /** Without a name, any environment. Without a kind, any kind. A reserved version is of every kind. */
  | { by: 'environment'; name?: string; kind?: PlacementKind };

/**
 * The pacts of picked versions, or each consumer's newest pact of some kind. `mainline` is the
 * head of the main branch, else the newest with a tag of that name, else the newest.
 */
export type PactPick =
  | VersionPick
  | { pact: 'newest' | 'newest-untagged' | 'mainline' }
  | { pact: 'newest-tagged'; name: string };

/** The content of a pact, which any number of consumer versions may share. */
export interface Content extends Integration {
  id: number;
  sha: string;
}

/** A pact, ready to store. */
export interface PactContent extends Integration {
  sha: string;
  /** Differs from `sha` only where the pact holds a number that JavaScript reads inexactly. */
  parsedSha: string;
  isNative: boolean;
  /** As it is served, without links. */
  document: string;
}

/** One consumer version's pact with one provider. */
export interface StoredPact {
  content: Content;
  versionId: number;
  versionNumber: string;
  created: string;
}

export interface Result {
  id: number;
  success: boolean;
  created: string;
  /** Absent from a stock verifier's result. */
  interactions?: InteractionSamples[];
  /** The run of the sender that it came from. */
  run?: string;
}

/** A sample set without its messages, which are read only when they are to be judged. */
export interface StoredSet extends Omit<SampleSet, 'kept'> {
  id: number;
  /** Equal for equal messages, whoever made them. */
  keptHash: string;
  /** How many samples its messages stand for. */
  keptCount: number;
  run: string;
}

/** All that the tests and tools of one version of a receiver made of one set. */
export interface StoredValidation extends Pick<Validation, 'failed' | 'findings'> {
  /** Whether it is by an earlier version of the receiver, because this one has none. */
  isInherited: boolean;
}

export interface StoredSummary extends ReplaySummary {
  /** Whether its traffic is too old to give a no. */
  isOld: boolean;
}

/** What replays in one environment have said of the routes from one sender to one receiver. */
export interface PairTraffic extends Integration {
  summaries: StoredSummary[];
  /** The pair's pacts that are live or that a summary names, by the hash that summaries use. */
  contents: Map<string, Content>;
  /** The hashes of the live ones. */
  live: string[];
}

/** A consumer version and a provider version, or only the name of a provider that is not there. */
export interface Pairing {
  consumer: Version;
  providerName: string;
  provider?: Version;
}

/** A pairing that has a pact, with all that is stored about it. */
export interface PairingFacts extends Pairing {
  pact: StoredPact;
  /** Whether the pact carries schemas of ours. */
  isNative: boolean;
  /** The content's hash as a client that parsed the pact computes it. */
  parsedSha: string;
  /** Oldest first: every result of ours, and the newest stock one. */
  results: Result[];
  /** The provider's, by type, if it has published schemas. */
  ownSamples?: ReadonlyMap<string, OwnSamples[]>;
  /** The provider version's results for the consumer's other pacts, and its failures for any. */
  otherResults: (Result & { content: Content })[];
  /** The provider version's, by type. */
  sampleSets: ReadonlyMap<string, StoredSet[]>;
  /** What the consumer's own code made of them, by the set's id. */
  validations: ReadonlyMap<number, StoredValidation>;
}

/** What publishing a pact did to its version. */
export interface Published {
  pact: StoredPact;
  change: 'created' | 'replaced' | 'none';
}
