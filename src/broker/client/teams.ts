import { InputError } from '../../support/input-error.ts';
import { listOf, members, textAt } from '../../support/shape.ts';
import { coversAgent, TEAM_RELATIONS } from '../protocol/teams.ts';
import type { BrokerClient } from './broker.ts';

export async function addressOf(broker: BrokerClient, what: 'tokens' | 'audit'): Promise<string> {
  const address = await broker.relation(TEAM_RELATIONS[what]);
  if (address !== undefined) return address;
  throw new InputError(
    `The broker at ${broker.baseUrl} has no ${what}. It is a stock one, or too old.`,
  );
}

/** Tells whether the client's credentials write for an agent. Only a team's are limited. */
export async function ownedAgents(broker: BrokerClient): Promise<(agent: string) => boolean> {
  const address = await broker.relation(TEAM_RELATIONS.actor);
  if (address === undefined) return () => true;
  const shape = members({ role: textAt, agents: listOf(textAt) });
  const actor = await broker.expecting(shape).request('GET', address);
  return (agent) => actor.role !== 'team' || coversAgent(actor, agent);
}
