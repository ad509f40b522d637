import type { Exchange } from '../http/context.ts';
import { Refusal } from '../refusal.ts';
import type { Settings } from '../settings.ts';
import { recordEvent } from '../store/audit.ts';
import { withNextWrite } from '../store/transactions.ts';
import { type Actor, owns } from './actor.ts';
import type { AccessRule } from './rules.ts';
import type { Subject } from './subjects.ts';

function requireRole(
  { role, refusalReason }: Actor,
  { who }: AccessRule,
  settings: Settings,
): void {
  const isPublic = (who === 'public' || who === 'badge') && settings.publicRead;
  if (who === 'anyone' || isPublic || (who === 'badge' && settings.publicBadges)) return;
  if (role === 'stranger') {
    throw new Refusal(
      401,
      refusalReason ?? 'This broker needs a token, or a user name and password.',
    );
  }
  if (who === 'administrator' && role !== who) {
    throw new Refusal(403, 'Only the administrator may do this.');
  }
  if (who === 'team' && role === 'reader') {
    throw new Refusal(
      403,
      "These credentials may only read what is open to all. Use a team's token.",
    );
  }
}

async function requireOwnership(team: Actor, { agents, objection }: Subject): Promise<void> {
  const foreign = agents.find((agent) => !owns(team, agent));
  const reason =
    foreign === undefined
      ? await objection?.(team)
      : `This belongs to "${foreign}". The credentials of ${team.name} are only for ${team.agents.join(', ')}. Check the agent's name, leave this to its team, or ask the administrator for a token whose --agent covers it.`;
  if (reason !== undefined) throw new Refusal(403, reason);
}

/**
 * Throws unless the rule lets the request's actor go on. A request that writes then gets a broker
 * of its own, which adds the audit's event to the transaction of the write.
 */
export async function enforce(rule: AccessRule | undefined, c: Exchange): Promise<void> {
  if (!rule) throw new Refusal(403, 'No rule says who may do this, so nobody may.');
  const { actor, broker } = c.var;
  requireRole(actor, rule, broker.settings);
  if (!rule.subject) return;
  const subject = await rule.subject(c);
  if (actor.role !== 'administrator') await requireOwnership(actor, subject);
  const { action } = rule;
  if (action === undefined) return;
  const { name, credential } = actor;
  const { agents, alsoAbout = [], detail = '' } = subject;
  const event = { actor: name, credential, action, agents: [...agents, ...alsoAbout], detail };
  const db = withNextWrite(broker.db, (transaction) => recordEvent(transaction, event));
  c.set('broker', { ...broker, db });
}
