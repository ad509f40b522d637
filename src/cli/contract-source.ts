import type { BrokerClient } from '../broker/client/broker.ts';
import { requireConnection, usesBroker } from '../broker/client/connection.ts';
import type { Config } from '../config/config-schema.ts';
import { readPublished } from '../contracts/pact/published-files.ts';
import type { PublishedSchema } from '../contracts/pact/published.ts';
import { readPacts } from '../contracts/pact/read-pacts.ts';
import { type BrokerFlags, type ContractFlags, pactsFlag, brokerSettings } from './options.ts';
import type { ContractScope, LoadedContracts } from '../broker/client/fetch-contracts.ts';

/** The broker that flags, variables or the configuration name. Without one it is an InputError. */
export async function connectToBroker(flags: BrokerFlags, config: Config): Promise<BrokerClient> {
  const connection = requireConnection(brokerSettings(flags), config.broker);
  return (await import('../broker/client/broker.ts')).openBroker(connection);
}

export function readsFromBroker(flags: ContractFlags, config: Config): boolean {
  return usesBroker({ ...brokerSettings(flags), pacts: pactsFlag(flags) }, config.broker);
}

/**
 * The pacts and published schemas for a command. `--pacts` and `--schemas` each win over a broker,
 * whose client is loaded only when it is used. A default folder that does not exist holds nothing.
 */
export async function loadContracts(
  flags: ContractFlags,
  config: Config,
  scope: ContractScope = {},
): Promise<LoadedContracts> {
  const readSchemas = (): Promise<PublishedSchema[]> =>
    readPublished(config.schemas, { optional: !flags.schemas });

  if (!readsFromBroker(flags, config)) {
    const pacts = readPacts(config.pacts, { optional: !flags.pacts });
    return { pacts, schemas: await readSchemas(), origin: config.pacts };
  }

  const { fetchContracts } = await import('../broker/client/fetch-contracts.ts');
  const fetched = await fetchContracts(await connectToBroker(flags, config), scope);
  return flags.schemas ? { ...fetched, schemas: await readSchemas() } : fetched;
}
