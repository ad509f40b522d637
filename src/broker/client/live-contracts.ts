import type { JsonObject } from '../../support/json.ts';
import { listAgents, listLatestPacts } from './agents.ts';
import { members } from '../../support/shape.ts';
import { type BrokerClient, linksOf, path, RESOURCE } from './broker.ts';
import { liveVersions, requireEnvironment } from './environments.ts';
import { LIVE_CONTRACTS } from './extra-shapes.ts';
import { EXTRA_RELATIONS, type LiveContracts, type ReplayPublication } from '../protocol/extras.ts';
import { pactContentHash } from '../protocol/pact-document.ts';
import { type FetchedPact, fetchPact } from './verification.ts';
import { fetchVersionExtras, hasExtras, versionPath } from './versions.ts';

interface FetchedContracts {
  pacts: FetchedPact[];
  schemas: LiveContracts['schemas'];
  conversations?: LiveContracts['conversations'];
}

/** A stock broker tells which versions are live, and which pacts each has. */
async function fetchLivePactsOneByOne(
  broker: BrokerClient,
  environment: string,
): Promise<FetchedPact[]> {
  const live = [...(await liveVersions(broker, environment))].flatMap(([agent, versions]) =>
    [...versions].map(async (version) => {
      const resource = await broker
        .expecting(members(RESOURCE))
        .request('GET', versionPath(agent, version));
      const links = linksOf(resource, 'pb:pact-versions');
      const pacts = await Promise.all(links.map(({ href }) => fetchPact(broker, href)));
      return pacts.map((pact) => ({ pact, version }));
    }),
  );
  const byContent = new Map<string, FetchedPact>();
  for (const { pact, version } of (await Promise.all(live)).flat()) {
    const { consumer, provider } = pact.document;
    const key = JSON.stringify([consumer, provider, pactContentHash(pact.document)]);
    byContent.set(key, { ...pact, versions: [...(byContent.get(key)?.versions ?? []), version] });
  }
  return [...byContent.values()];
}

/** The pacts and published schemas of every version that is deployed or released there. */
export async function fetchLiveContracts(
  broker: BrokerClient,
  environment: string,
): Promise<FetchedContracts> {
  const target = await broker.relation(EXTRA_RELATIONS.liveContracts, { environment });
  if (!target) return { pacts: await fetchLivePactsOneByOne(broker, environment), schemas: [] };
  await requireEnvironment(broker, environment);
  const { pacts, schemas, conversations } = await broker
    .expecting(LIVE_CONTRACTS)
    .request('GET', target);
  return {
    schemas,
    conversations,
    pacts: pacts.map(({ consumer, provider, content, versions, pact }) => ({
      url: new URL(
        path`/pacts/provider/${provider}/consumer/${consumer}/pact-version/${content}`,
        `${broker.baseUrl}/`,
      ).href,
      document: pact as JsonObject,
      versions,
    })),
  };
}

/** The newest pact between each two agents, and the schemas of each agent's newest version. */
export async function fetchLatestContracts(broker: BrokerClient): Promise<FetchedContracts> {
  const pacts = await Promise.all(
    (await listLatestPacts(broker)).map(async ({ _embedded: { consumer, provider } }) => {
      const version = consumer._embedded.version.number;
      const target = path`/pacts/provider/${provider.name}/consumer/${consumer.name}/version/${version}`;
      const pact = await fetchPact(broker, new URL(target, `${broker.baseUrl}/`).href);
      return { ...pact, versions: [version] };
    }),
  );
  const agents = (await hasExtras(broker)) ? await listAgents(broker) : [];
  const versions = await Promise.all(
    agents.map(async ({ name: agent, _embedded }) => {
      const version = _embedded?.latestVersion?.number;
      if (version === undefined) return [];
      const { schemas = [], conversations: rules = [] } = await fetchVersionExtras(
        broker,
        agent,
        version,
      );
      return [{ agent, version, schemas, rules }];
    }),
  );
  return { pacts, schemas: versions.flat(), conversations: versions.flat() };
}

/** Publishes what a replay saw in an environment. False where the broker cannot keep it. */
export async function publishReplay(
  broker: BrokerClient,
  environment: string,
  publication: ReplayPublication,
): Promise<boolean> {
  const target = await broker.relation(EXTRA_RELATIONS.replaySummaries, { environment });
  if (target) await broker.request('POST', target, publication);
  return target !== undefined;
}
