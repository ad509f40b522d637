import type { ProviderState } from '../../../pact/model.ts';
import { canonicalJson } from '../../../schema/canonical.ts';
import type { Broker } from '../../broker.ts';
import { groupBy } from '../../decisions/lists.ts';
import type { PactPick, Publication } from '../../model.ts';
import { pairPath } from '../../paths.ts';
import { readInteractions } from '../../proofs/interactions.ts';
import { found } from '../../refusal.ts';
import { write } from '../../store/transactions.ts';
import { deleteIntegration, listIntegrations } from '../../store/pacticipants.ts';
import { pactHistory, type PactScope, pickPacts, readContent } from '../../store/pacts.ts';
import {
  type App,
  type Exchange,
  hal,
  link,
  noContent,
  PAIR,
  PROVIDER,
  selfLink,
} from '../context.ts';
import {
  pacticipantLink,
  pactLink,
  pactName,
  shortPacticipant,
  shortVersion,
} from '../documents.ts';
import { environmentAt, pacticipantAt } from '../lookups.ts';

const MAX_HISTORY = 1000;

type Parameters = PactScope & Partial<Record<'branch' | 'tag', string>>;

/** The paths that list pacts, after a provider's or a pair's. */
const LISTS: [path: string, pick: (name: string) => PactPick][] = [
  [`${PAIR}/branch/versions`, () => ({ by: 'main' })],
  [`${PAIR}/branch/latest/versions`, () => ({ by: 'main-head' })],
  [`${PAIR}/branch/latest`, () => ({ by: 'main-head' })],
  [`${PAIR}/branch/:branch/latest/versions`, (name) => ({ by: 'head', kind: 'branch', name })],
  [`${PAIR}/branch/:branch`, (name) => ({ by: 'ref', kind: 'branch', name })],
  [`${PAIR}/branch`, () => ({ by: 'main' })],
  [`${PAIR}/tag/:tag`, (name) => ({ by: 'ref', kind: 'tag', name })],
  [`${PROVIDER}/branch`, () => ({ by: 'main' })],
  [`${PROVIDER}/branch/latest`, () => ({ by: 'main-head' })],
  [`${PROVIDER}/branch/:branch`, (name) => ({ by: 'ref', kind: 'branch', name })],
  [`${PROVIDER}/branch/:branch/latest`, (name) => ({ by: 'head', kind: 'branch', name })],
  [`${PROVIDER}/tag/:tag`, (name) => ({ by: 'ref', kind: 'tag', name })],
  [`${PROVIDER}/latest`, () => ({ pact: 'newest' })],
  [`${PROVIDER}/latest/:tag`, (name) => ({ pact: 'newest-tagged', name })],
];

function listDocument(c: Exchange, provider: string, pacts: readonly Publication[]): Response {
  const links = pacts.map((pact) => ({
    ...pactLink(c, pact),
    title: pactName(pact),
    name: pact.content.consumer,
  }));
  return hal({
    _links: {
      self: selfLink(c),
      'pb:provider': pacticipantLink(c, provider),
      'pb:pacts': links,
      'pb:pact-versions': links,
      pacts: links,
    },
  });
}

function latestDocument(c: Exchange, pact: Publication): object {
  const { consumer, provider } = pact.content;
  const version = shortVersion(c, { pacticipant: consumer, number: pact.versionNumber });
  return {
    createdAt: pact.created,
    _embedded: {
      consumer: { ...shortPacticipant(c, consumer), _embedded: { version } },
      provider: shortPacticipant(c, provider),
    },
    _links: { self: [link(c, `${pairPath(pact.content)}/latest`), pactLink(c, pact)] },
  };
}

export function pactListRoutes(app: App, { db }: Broker): void {
  async function statesIn({
    content,
  }: Publication): Promise<(ProviderState & { consumer: string })[]> {
    const document = found(await readContent(db, content), 'such pact');
    return readInteractions(document).flatMap(({ states }) =>
      states.map((state) => ({ ...state, consumer: content.consumer })),
    );
  }

  async function listStates(provider: string, pick: PactPick): Promise<Response> {
    await pacticipantAt(db, provider);
    const states = await Promise.all((await pickPacts(db, { provider }, pick)).map(statesIn));
    const groups = groupBy(states.flat(), ({ name, params }) => canonicalJson([name, params]));
    const providerStates = [...groups.keys()].sort().map((key) => {
      const group = groups.get(key)!;
      const { name, params } = group[0]!;
      return { name, params, consumers: [...new Set(group.map(({ consumer }) => consumer))] };
    });
    return hal({ providerStates });
  }

  for (const [path, pick] of LISTS) {
    app.get(path, async (c) => {
      const { provider, consumer, branch, tag } = c.req.param() as unknown as Parameters;
      await pacticipantAt(db, provider);
      return listDocument(
        c,
        provider,
        await pickPacts(db, { provider, consumer }, pick(branch ?? tag ?? '')),
      );
    });
  }
  app.on('GET', [PROVIDER, `${PAIR}/versions`], async (c) => {
    const { provider, consumer } = c.req.param() as PactScope;
    await pacticipantAt(db, provider);
    const pairs = (await listIntegrations(db, [provider])).filter(
      (pair) => pair.provider === provider && pair.consumer === (consumer ?? pair.consumer),
    );
    const pacts = await Promise.all(
      pairs.map((pair) => pactHistory(db, { ...pair, limit: MAX_HISTORY })),
    );
    return listDocument(c, provider, pacts.flat());
  });
  app.get('/pacts/latest', async (c) => {
    const providers = [...new Set((await listIntegrations(db)).map(({ provider }) => provider))];
    const pacts = (
      await Promise.all(
        providers.map((provider) => pickPacts(db, { provider }, { pact: 'newest' })),
      )
    ).flat();
    return hal({
      pacts: pacts.map((pact) => latestDocument(c, pact)),
      _links: { self: selfLink(c), 'pb:pacts': pacts.map((pact) => pactLink(c, pact)) },
    });
  });

  app.get(`${PROVIDER}/provider-states`, (c) =>
    listStates(c.req.param('provider'), { pact: 'mainline' }),
  );
  app.get(`${PROVIDER}/provider-states/branch/:branch`, (c) =>
    listStates(c.req.param('provider'), {
      by: 'head',
      kind: 'branch',
      name: c.req.param('branch'),
    }),
  );
  app.get(`${PROVIDER}/provider-states/environment/:uuid`, async (c) => {
    const { name } = await environmentAt(db, { uuid: c.req.param('uuid') });
    return listStates(c.req.param('provider'), { by: 'environment', name });
  });

  app.get('/integrations', async (c) => {
    const integrations = (await listIntegrations(db)).map(({ consumer, provider }) => ({
      consumer: shortPacticipant(c, consumer),
      provider: shortPacticipant(c, provider),
    }));
    return hal({ _embedded: { integrations }, _links: { self: selfLink(c) } });
  });
  app.delete('/integrations/provider/:provider/consumer/:consumer', async (c) => {
    await write(db, (transaction) => deleteIntegration(transaction, c.req.param()));
    return noContent();
  });
}
