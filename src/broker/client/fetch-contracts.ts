import type { BrokerClient } from './broker.ts';
import { fetchLatestContracts, fetchLiveContracts } from './live-contracts.ts';
import { toPublishedSchemas } from '../protocol/version-schemas.ts';
import { type FetchedPact, parseFetchedPact } from './verification.ts';
import type { OwnedRule } from '../../contracts/conversation-rules.ts';
import type { Pact } from '../../contracts/pact/model.ts';
import type { PublishedSchema } from '../../contracts/pact/published.ts';

export async function fetchContracts(
  broker: BrokerClient,
  { environment }: ContractScope,
): Promise<LoadedContracts> {
  const {
    pacts,
    schemas,
    conversations = [],
  } = await (environment === undefined
    ? fetchLatestContracts(broker)
    : fetchLiveContracts(broker, environment));
  return {
    origin: broker.baseUrl,
    conversations: conversations.flatMap(({ agent, rules }) =>
      rules.map((rule) => ({ ...rule, agent })),
    ),
    pacts: pacts.map((fetched) => ({ ...parseFetchedPact(fetched), fetched })),
    schemas: schemas.flatMap(({ agent, version, schemas: ofVersion }) =>
      toPublishedSchemas(agent, ofVersion).map((schema) => ({ ...schema, version })),
    ),
  };
}

/** Which of a broker's contracts are wanted: those live in an environment, or else the newest. */
export interface ContractScope {
  environment?: string;
}

export interface LoadedContracts {
  /** `fetched` is set on a pact from a broker. */
  pacts: (Pact & { fetched?: FetchedPact })[];
  /** From a broker, several live versions of an agent may each have a schema for one type. */
  schemas: (PublishedSchema & { version?: string })[];
  /** The conversation rules that a broker has. */
  conversations?: OwnedRule[];
  /** The folder or the broker's address that the pacts came from. */
  origin: string;
}
