import type { Broker } from '../../../broker-client/broker.ts';
import {
  type FetchedContracts,
  fetchLatestContracts,
  fetchLiveContracts,
} from '../../../broker-client/live-contracts.ts';
import { fetchPact, fetchPactsForVerification } from '../../../broker-client/verification.ts';
import { fetchVersionExtras } from '../../../broker-client/versions.ts';
import { refuseDeepNesting } from '../../../files/read-document.ts';
import { within } from '../../../finding/input-error.ts';
import { parsePact } from '../../../pact/parse-pact.ts';
import type { Contracts, ContractScope } from '../../contract-source.ts';

async function fetchScope(broker: Broker, scope: ContractScope): Promise<FetchedContracts> {
  const { sender: agent, version, environment, selection = {}, pactUrls = [] } = scope;
  if (agent === undefined) {
    return environment === undefined
      ? fetchLatestContracts(broker)
      : fetchLiveContracts(broker, environment);
  }
  const selectors = [...(selection.selectors ?? []), ...(environment ? [{ environment }] : [])];
  const pacts = await (pactUrls.length > 0
    ? Promise.all(pactUrls.map((url) => fetchPact(broker, url)))
    : fetchPactsForVerification(broker, agent, { ...selection, selectors }));
  if (version === undefined) return { pacts, schemas: [] };
  const { schemas = [] } = await fetchVersionExtras(broker, agent, version);
  return { pacts, schemas: [{ agent, version, schemas }] };
}

export async function fetchContracts(broker: Broker, scope: ContractScope): Promise<Contracts> {
  const { pacts, schemas } = await fetchScope(broker, scope);
  return {
    origin: broker.baseUrl,
    pacts: pacts
      .map((fetched) => ({
        ...within(fetched.url, () => parsePact(refuseDeepNesting(fetched.document))),
        fetched,
      }))
      .filter(({ provider }) => scope.sender === undefined || provider === scope.sender),
    schemas: schemas.flatMap(({ agent, version, schemas: ofVersion }) =>
      ofVersion.map(({ direction: side, ...schema }) => ({ ...schema, agent, version, side })),
    ),
  };
}
