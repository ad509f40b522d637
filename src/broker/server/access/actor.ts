import { coversAgent } from '../../protocol/teams.ts';

/** Who makes a request. */
export interface Actor {
  role: 'stranger' | 'reader' | 'team' | 'administrator';
  /** A team's name, or one of `RESERVED_ACTORS`. */
  name: string;
  /** Patterns for the agents for which it may write. */
  agents: string[];
  /** Which token or CI job, for the audit. */
  credential?: string;
  /** Why a stranger's credentials were not accepted. */
  refusalReason?: string;
}

/** The audit's names for those who are no team. */
export const RESERVED_ACTORS = ['administrator', 'anonymous', 'reader', 'broker'];

export const stranger = (refusalReason?: string): Actor => ({
  role: 'stranger',
  name: 'anonymous',
  agents: [],
  refusalReason,
});

export const owns = (actor: Actor, agent: string): boolean => coversAgent(actor, agent);
