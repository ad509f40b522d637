import { type Broker, path, type Resource } from './broker.ts';

export interface Agent extends Resource {
  name: string;
  displayName?: string;
  mainBranch?: string;
  repositoryUrl?: string;
  _embedded?: { latestVersion?: { number: string } };
}

export async function listAgents(broker: Broker): Promise<Agent[]> {
  const list = await broker.request<{ _embedded?: { pacticipants?: Agent[] } }>(
    'GET',
    path`/pacticipants`,
  );
  return list._embedded?.pacticipants ?? [];
}

interface ListedPact extends Resource {
  createdAt?: string;
  _embedded: {
    consumer: { name: string; _embedded: { version: { number: string } } };
    provider: { name: string };
  };
}

export async function listLatestPacts(broker: Broker): Promise<ListedPact[]> {
  return (await broker.request<{ pacts?: ListedPact[] }>('GET', path`/pacts/latest`)).pacts ?? [];
}
