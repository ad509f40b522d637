import type { Broker } from '../../broker.ts';
import type { PactPick, StoredPact } from '../../model.ts';
import { pairPath } from '../../paths.ts';
import { listIntegrations } from '../../store/pacticipants.ts';
import { newestPacts, pactHistory, type PactScope, pickPacts } from '../../store/pacts.ts';
import { type App, type Exchange, hal, link, selfLink } from '../context.ts';
import {
  pacticipantLink,
  pactLink,
  pactName,
  shortPacticipant,
  shortVersion,
} from '../documents.ts';
import { pacticipantAt } from '../lookups.ts';
import { PAIR, PROVIDER } from '../patterns.ts';

const MAX_HISTORY = 1000;

type ListAddress = PactScope & Partial<Record<'branch' | 'tag', string>>;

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

function listDocument(c: Exchange, provider: string, pacts: readonly StoredPact[]): Response {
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

function latestDocument(c: Exchange, pact: StoredPact): object {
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
  for (const [path, pick] of LISTS) {
    app.get(path, async (c) => {
      const { provider, consumer, branch, tag } = c.req.param() as unknown as ListAddress;
      await pacticipantAt(db, provider);
      const pacts = await pickPacts(db, { provider, consumer }, pick(branch ?? tag ?? ''));
      return listDocument(c, provider, pacts);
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
    const pacts = await newestPacts(db);
    return hal({
      pacts: pacts.map((pact) => latestDocument(c, pact)),
      _links: { self: selfLink(c), 'pb:pacts': pacts.map((pact) => pactLink(c, pact)) },
    });
  });
}
