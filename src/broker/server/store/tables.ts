import type { PlacementKind, Ref } from '../model.ts';

// Only text and integers, which both databases treat alike: JSON and times are text, flags 0 or 1.

interface Stamped {
  created: string;
  updated: string;
}

export interface Tables {
  pacticipants: Stamped & { name: string; main_branch: string | null; details: string };
  labels: { pacticipant: string; name: string };
  integrations: { provider: string; consumer: string };
  schema_sets: { hash: string; document: string };
  versions: {
    id: number;
    pacticipant: string;
    number: string;
    build_url: string | null;
    schemas: string | null;
    waivers: string | null;
    conversations: string | null;
    declared_only: number | null;
    created: string;
  };
  own_samples: { version: number; run: string; document: string };
  /** `document` is the set without its messages. Those are in `kept`, whose length is `size`. */
  sample_sets: {
    id: number;
    version: number;
    hash: string;
    size: number;
    document: string;
    kept: string;
    fingerprint: string | null;
  };
  /** `version` is one of the receiver's, and `judge` the test or tool that ran its code. */
  validations: {
    sample_set: number;
    receiver: string;
    version: number;
    judge: string;
    document: string;
  };
  /** `results_before` is the newest result's id when the ref began, which orders them without a clock. */
  refs: Stamped & Ref & { pacticipant: string; results_before: number };
  /** The highest `position` is the head. */
  version_refs: Ref & { version: number; pacticipant: string; position: number };
  contents: {
    id: number;
    consumer: string;
    provider: string;
    sha: string;
    parsed_sha: string;
    native: number;
    document: string;
  };
  pacts: { version: number; provider: string; consumer: string; content: number; created: string };
  results: {
    id: number;
    content: number;
    version: number;
    success: number;
    wip: number;
    run: string | null;
    created: string;
    interactions: string | null;
    details: string;
  };
  environments: Stamped & { uuid: string; name: string; details: string };
  /** Deployments, releases and reservations. One is live until it has `ended`. */
  placements: Stamped & {
    uuid: string;
    kind: PlacementKind;
    environment: string;
    pacticipant: string;
    version: number;
    instance: string;
    ended: string | null;
    /** When a reservation is to be ended. */
    lapses: string | null;
  };
  summaries: {
    hash: string;
    environment: string;
    consumer: string;
    provider: string;
    content: string;
    ended: string;
    document: string;
    /** A hash of the type. It is null in rows that the first schema wrote. */
    type: string | null;
  };
  webhooks: Stamped & { uuid: string; document: string };
  /** One is waiting while it has a `due` time. */
  deliveries: {
    uuid: string;
    webhook: string;
    parameters: string;
    attempts: number;
    due: string | null;
    success: number;
    log: string;
    created: string;
  };
  /** An event whose deliveries wait for the gate's answer. */
  unjudged_events: { uuid: string; document: string; created: string };
  /** What one replica has taken on, so that none does it again before `ends`. */
  claims: { key: string; ends: string };
  /** `key` is the hash of a token, or of a trusted repository with its issuer. */
  grants: { id: string; key: string; document: string; created: string; revoked: string | null };
  /** An event has a row for each of its agents, or one whose `agent` is empty. */
  audit: {
    id: number;
    agent: string;
    time: string;
    actor: string;
    credential: string | null;
    action: string;
    detail: string;
  };
}

/** Every table with its primary key, each after those that it refers to. */
export const PRIMARY_KEYS = {
  pacticipants: ['name'],
  labels: ['pacticipant', 'name'],
  integrations: ['provider', 'consumer'],
  schema_sets: ['hash'],
  versions: ['id'],
  own_samples: ['version', 'run'],
  sample_sets: ['id'],
  validations: ['sample_set', 'receiver', 'version', 'judge'],
  refs: ['pacticipant', 'kind', 'name'],
  version_refs: ['version', 'kind', 'name'],
  contents: ['id'],
  pacts: ['version', 'provider'],
  results: ['id'],
  environments: ['uuid'],
  placements: ['uuid'],
  summaries: ['hash'],
  webhooks: ['uuid'],
  deliveries: ['uuid'],
  unjudged_events: ['uuid'],
  claims: ['key'],
  grants: ['id'],
  audit: ['id', 'agent'],
} as const satisfies { [Name in keyof Tables]: (keyof Tables[Name])[] };
