// What one broker tells another that moves in. Times are ISO 8601, in UTC.

import type { Answer } from '../../model/outcome.ts';
import type { Json } from '../../support/json.ts';

export interface CopiedAgent {
  name: string;
  mainBranch?: string;
  details: Partial<
    Record<
      'displayName' | 'repositoryUrl' | 'repositoryName' | 'repositoryNamespace',
      string | null
    >
  >;
  labels: string[];
}

export interface CopiedVersion {
  number: string;
  created: string;
  buildUrl?: string;
  refs: { kind: 'branch' | 'tag'; name: string; isHead: boolean }[];
  pactAddresses: string[];
}

export interface CopiedPact {
  provider: string;
  text: string;
  created?: string;
  /** What the other broker calls this content. Results belong to it. */
  contentId: string;
}

export interface CopiedResult {
  providerVersion: string;
  success: boolean;
  created: string;
  readDetails(): Promise<{ buildUrl?: string; testResults?: Json; verifiedBy?: Json }>;
}

export interface CopiedPlacement {
  uuid: string;
  kind: 'deployed' | 'released';
  agent: string;
  version: string;
  instance: string;
  /** When it last became live. */
  since: string;
}

export interface CopiedEnvironment {
  uuid: string;
  name: string;
  displayName: string;
  production: boolean;
  contacts?: Json[];
  live: CopiedPlacement[];
}

export interface OtherBroker {
  agents(): Promise<CopiedAgent[]>;
  /** Oldest first. */
  versions(agent: string): Promise<CopiedVersion[]>;
  pact(address: string): Promise<CopiedPact>;
  /** The newest result of each provider version for one version's pact. */
  results(consumer: string, version: string, provider: string): Promise<CopiedResult[]>;
  environments(): Promise<CopiedEnvironment[]>;
  /** Whether it has this deployment or release on record, live or not. */
  hasPlacement(kind: CopiedPlacement['kind'], uuid: string): Promise<boolean>;
  /** Its answer to `can-i-deploy`. Without an environment: beside the newest counterparts. */
  answer(agent: string, version: string, environment?: string): Promise<Answer>;
}
