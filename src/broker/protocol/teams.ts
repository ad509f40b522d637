// Teams' tokens, owners and the audit, as they travel.

import { fitsWildcards } from '../../support/wildcards.ts';

/** Relations on `GET /`. */
export const TEAM_RELATIONS = {
  /** GET `{ tokens }`, each a `Grant`. POST one's terms, or DELETE it below this by its id. */
  tokens: 'ap:tokens',
  /** GET `{ events, hasEarlier }`, with `agent`, `before` and `limit` as its query. */
  audit: 'ap:audit',
  /** GET `{ role, name, agents }`: whose the credentials are, and for which agents they write. */
  actor: 'ap:actor',
} as const;

/** For each CI system, its public issuer and the claim with a repository's id, which is never reused. */
export const CI_SYSTEMS = {
  github: { issuer: 'https://token.actions.githubusercontent.com', claim: 'repository_id' },
  gitlab: { issuer: 'https://gitlab.com', claim: 'project_id' },
};

/** The CI jobs whose OIDC tokens are accepted. */
export interface TrustedRepository {
  system: keyof typeof CI_SYSTEMS;
  id: string;
  issuer: string;
  audience: string;
  /** Patterns for the job's ref, such as `refs/heads/main`. Without any, every job counts. */
  refs?: string[];
}

/** A team's right to write, which a secret token or a repository's CI holds. */
export interface Grant {
  id: string;
  team: string;
  /** Patterns for the names of its agents. */
  agents: string[];
  contact?: string;
  description?: string;
  repository?: TrustedRepository;
  createdAt: string;
  expiresAt?: string;
  revokedAt?: string;
}

export const coversAgent = ({ agents }: Pick<Grant, 'agents'>, agent: string): boolean =>
  agents.some((pattern) => fitsWildcards(pattern, agent));

export interface AgentOwner {
  agent: string;
  team?: string;
  contact?: string;
}

export function describeOwner({ agent, team, contact }: AgentOwner): string {
  if (team === undefined) return `The contact for ${agent} is ${contact}.`;
  return `${agent} is owned by ${team}${contact === undefined ? '.' : `: ${contact}`}`;
}

export interface AuditEvent {
  id: number;
  time: string;
  /** A team, `administrator`, `anonymous` on a broker without credentials, or `broker` itself. */
  actor: string;
  /** Which of the team's tokens or CI jobs it was. */
  credential?: string;
  action: string;
  agents: string[];
  /** The version, environment and so on, in words. */
  detail: string;
}
