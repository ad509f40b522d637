import type { Broker } from '../../../broker/client/broker.ts';
import { fetchLatestContracts, fetchLiveContracts } from '../../../broker/client/live-contracts.ts';
import { toPublishedSchemas } from '../../../broker/protocol/version-schemas.ts';
import { refuseDeepNesting } from '../../../support/files/read-document.ts';
import { within } from '../../../support/input-error.ts';
import { parsePact } from '../../../contracts/pact/parse-pact.ts';
import type { Contracts, ContractScope } from '../../contract-source.ts';

export async function fetchContracts(
  broker: Broker,
  { environment }: ContractScope,
): Promise<Contracts> {
  const { pacts, schemas } = await (environment === undefined
    ? fetchLatestContracts(broker)
    : fetchLiveContracts(broker, environment));
  return {
    origin: broker.baseUrl,
    pacts: pacts.map((fetched) => ({
      ...within(fetched.url, () => parsePact(refuseDeepNesting(fetched.document))),
      fetched,
    })),
    schemas: schemas.flatMap(({ agent, version, schemas: ofVersion }) =>
      toPublishedSchemas(agent, ofVersion).map((schema) => ({ ...schema, version })),
    ),
  };
}
