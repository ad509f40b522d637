import { serve } from './http-server.ts';

// A stand-in that answers in the shapes of Pact Broker 2.120: its times, its absolute links, its
// paging and what it leaves out of lists. Its answers to can-i-deploy are given by the test.

const at = (minute: number) => `2025-03-01T10:${String(minute).padStart(2, '0')}:00+01:00`;
const part = encodeURIComponent;

export function stockState() {
  return {
    agents: {} as Record<string, { mainBranch?: string; labels?: string[] }>,
    /** Oldest first. `pacts` maps a provider to a content's id, and `heads` lists branches. */
    versions: [] as any[],
    contents: {} as Record<string, string>,
    results: [] as any[],
    placements: [] as any[],
    answers: {} as Record<string, boolean | null>,
  };
}

export async function startStockBroker(state: ReturnType<typeof stockState>) {
  const requests: { method?: string; url: string; authorization?: string }[] = [];
  // Behind a proxy, a stock broker often has its own address wrong.
  const link = (path: string, name?: string) => ({ href: `http://broker.invalid${path}`, name });
  const pairPath = (consumer: string, provider: string) =>
    `/pacts/provider/${part(provider)}/consumer/${part(consumer)}`;
  const versionOf = (agent: string, number: string) =>
    state.versions.find((each) => each.agent === agent && each.number === number);

  function paged(url: URL, name: string, items: unknown[]) {
    const [number, size] = [Number(url.searchParams.get('page')), 2];
    const totalPages = Math.ceil(items.length / size);
    const next = number < totalPages && link(`${url.pathname}?size=${size}&page=${number + 1}`);
    return {
      _embedded: { [name]: items.slice((number - 1) * size, number * size) },
      page: { number, size, totalElements: items.length, totalPages },
      _links: { self: link(url.pathname), ...(next && { next }) },
    };
  }

  const version = ({
    agent,
    number,
    minute,
    branches = [],
    heads = [],
    tags = [],
    pacts = {},
  }) => ({
    number,
    createdAt: at(minute),
    _embedded: {
      branchVersions: branches.map((name) => ({ name, latest: heads.includes(name) })),
      tags: tags.map((name) => ({ name })),
    },
    _links: {
      'pb:pact-versions': Object.keys(pacts).map((provider) =>
        link(`${pairPath(agent, provider)}/version/${part(number)}`),
      ),
    },
  });

  const placement = ({ uuid, agent, number, instance, minute, isLive = true }) => ({
    uuid,
    currentlyDeployed: isLive,
    ...(instance && { target: instance, applicationInstance: instance }),
    createdAt: at(minute),
    _embedded: { pacticipant: { name: agent }, version: { number } },
  });

  function matrix(query: URLSearchParams) {
    const [consumer, provider] = query.getAll('q[][pacticipant]');
    const number = query.get('q[][version]')!;
    if (!provider) {
      const key = [consumer, number, query.get('environment') ?? 'latest'].join(' ');
      const deployable = key in state.answers ? state.answers[key] : true;
      return { summary: { deployable, reason: '' }, notices: [], matrix: [] };
    }
    const content = versionOf(consumer!, number).pacts[provider];
    const rows = state.results.flatMap((result, index) =>
      result.content === content
        ? {
            consumer: { name: consumer, version: { number } },
            provider: { name: provider, version: { number: result.number } },
            verificationResult: {
              success: result.success,
              verifiedAt: at(result.minute),
              _links: {
                self: link(
                  `${pairPath(consumer!, provider)}/pact-version/${content}/metadata/Y3Zu/verification-results/${index}`,
                ),
              },
            },
          }
        : [],
    );
    const unverified = {
      consumer: { name: consumer, version: { number } },
      provider: { name: provider, version: null },
      verificationResult: null,
    };
    return { summary: { deployable: null }, matrix: rows.length > 0 ? rows : [unverified] };
  }

  function answer(url: URL): unknown {
    const steps = url.pathname.slice(1).split('/').map(decodeURIComponent) as any;
    const [first, second, third] = steps;
    if (first === '') return { _links: { self: link('/') } };
    if (first === 'matrix') return matrix(url.searchParams);
    if (first === 'pacticipants' && second)
      return paged(
        url,
        'versions',
        state.versions
          .filter(({ agent }) => agent === second)
          .map(version)
          .reverse(),
      );
    if (first === 'pacticipants') {
      const agents = Object.entries(state.agents).map(([name, { mainBranch, labels = [] }]) => ({
        name,
        displayName: name.toUpperCase(),
        mainBranch,
        _embedded: { labels: labels.map((label) => ({ name: label })) },
      }));
      return paged(url, 'pacticipants', agents);
    }
    if (first === 'environments' && !second) {
      return { _embedded: { environments: [{ uuid: 'e1', name: 'prod', production: true }] } };
    }
    if (first === 'environments') {
      const kind = third.replace('-versions', '');
      const live = state.placements.filter((each) => each.kind === kind && each.isLive !== false);
      return { _embedded: { [`${kind}Versions`]: live.map(placement) } };
    }
    if (first !== 'pacts') {
      const known = state.placements.find(({ uuid }) => uuid === second);
      return known && placement(known);
    }
    if (steps.includes('verification-results')) {
      return { success: state.results[steps.at(-1)].success, buildUrl: 'https://ci.example/7' };
    }
    const [provider, consumer, number] = [steps[2], steps[4], steps[6]];
    const { pacts, minute } = versionOf(consumer, number);
    const additions = {
      createdAt: at(minute),
      _links: {
        'pb:consumer': link(`/pacticipants/${part(consumer)}`, consumer),
        'pb:provider': link(`/pacticipants/${part(provider)}`, provider),
        'pb:pact-version': link(`${pairPath(consumer, provider)}/pact-version/${pacts[provider]}`),
      },
    };
    return `${state.contents[pacts[provider]]!.slice(0, -1)},${JSON.stringify(additions).slice(1)}`;
  }

  const address = await serve(({ method, url = '', headers }, response) => {
    requests.push({ method, url, authorization: headers.authorization });
    const body = answer(new URL(url, 'http://localhost'));
    response.writeHead(body ? 200 : 404, { 'content-type': 'application/hal+json;charset=utf-8' });
    response.end(typeof body === 'string' ? body : JSON.stringify(body ?? { error: 'Not found' }));
  });
  return { url: address, requests };
}
