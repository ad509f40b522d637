import {
  listOf,
  members,
  nameAt,
  nullable,
  optional,
  type Shaped,
  textAt,
} from '../../support/shape.ts';
import { type BrokerClient, embedded, NAMED, NUMBERED, path } from './broker.ts';

export const AGENT = members({
  name: nameAt,
  displayName: nullable(textAt),
  mainBranch: nullable(textAt),
  repositoryUrl: nullable(textAt),
  owner: nullable(textAt),
  contact: nullable(textAt),
  _embedded: optional(members({ latestVersion: nullable(NUMBERED) })),
});
export type BrokerAgent = Shaped<typeof AGENT>;

export const listAgents = (broker: BrokerClient): Promise<BrokerAgent[]> =>
  broker.expecting(embedded('pacticipants', AGENT)).request('GET', path`/pacticipants`);

const LISTED_PACT = members({
  createdAt: optional(textAt),
  _embedded: members({
    consumer: members({ name: nameAt, _embedded: members({ version: NUMBERED }) }),
    provider: NAMED,
  }),
});

export async function listLatestPacts(broker: BrokerClient): Promise<Shaped<typeof LISTED_PACT>[]> {
  const list = members({ pacts: listOf(LISTED_PACT) });
  return (await broker.expecting(list).request('GET', path`/pacts/latest`)).pacts;
}
