import {
  AGENT,
  type BrokerAgent,
  listAgents,
  listLatestPacts,
} from '../../../broker/client/agents.ts';
import { path } from '../../../broker/client/broker.ts';
import { InputError } from '../../../support/input-error.ts';
import { tableLines } from './table.ts';
import type { BrokerAction } from './run.ts';

const agentTable = (agents: BrokerAgent[]): string[] =>
  tableLines(
    ['NAME', 'DISPLAY NAME', 'MAIN BRANCH', 'REPOSITORY', 'OWNER', 'CONTACT'],
    agents.map((agent) => [
      agent.name,
      agent.displayName,
      agent.mainBranch,
      agent.repositoryUrl,
      agent.owner,
      agent.contact,
    ]),
  );

export const save: BrokerAction<BrokerAgent> = async (
  { name, displayName, mainBranch, repositoryUrl, owner, contact },
  { broker },
) => {
  const target = path`/pacticipants/${name}`;
  const body = { name, displayName, mainBranch, repositoryUrl, owner, contact };
  const exists = await broker.find(target);
  const json = await (exists
    ? broker.request('PATCH', target, body)
    : broker.request('POST', path`/pacticipants`, body));
  return { json, lines: [`${exists ? 'Updated' : 'Created'} ${name}.`] };
};

export const describe: BrokerAction<BrokerAgent> = async ({ name }, { broker }) => {
  const agent = await broker.expecting(AGENT).find(path`/pacticipants/${name}`);
  if (!agent) throw new InputError(`The broker has no agent named ${name}.`);
  return { json: agent, lines: agentTable([agent]) };
};

export const list: BrokerAction<object> = async (_flags, { broker }) => {
  const pacticipants = await listAgents(broker);
  return { json: { _embedded: { pacticipants } }, lines: agentTable(pacticipants) };
};

export const listPacts: BrokerAction<object> = async (_flags, { broker }) => {
  const pacts = await listLatestPacts(broker);
  const rows = pacts.map(({ _embedded: { consumer, provider }, createdAt }) => [
    consumer.name,
    consumer._embedded.version.number,
    provider.name,
    createdAt,
  ]);
  return {
    json: { pacts },
    lines: tableLines(['CONSUMER', 'VERSION', 'PROVIDER', 'PUBLISHED'], rows),
  };
};
