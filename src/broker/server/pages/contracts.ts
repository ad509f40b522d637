import { html } from 'hono/html';
import { type Page, heading, searchForm } from './layout.ts';
import { type PageRequest, searchOf } from './page-request.ts';
import { contractUrl } from './check.ts';
import { emptyState, link, liveVersion, moment, versionLabel } from './parts.ts';
import { groupBy, inTextOrder } from '../../../support/lists.ts';
import { listing } from './tables.ts';
import { newestPacts } from '../store/pacts.ts';
import { noPactYet } from './commands.ts';
import { pickVersions } from '../store/versions.ts';

export async function contractsPage(request: PageRequest): Promise<Page> {
  const { db } = request.broker;
  const matches = searchOf(request);
  const newest = (await newestPacts(db))
    .filter(({ content }) => matches([content.consumer, content.provider]))
    .sort((a, b) => inTextOrder(a.content.consumer, b.content.consumer));
  const consumers = [...new Set(newest.map(({ content }) => content.consumer))];
  const live = groupBy(
    await pickVersions(db, consumers, { by: 'environment' }),
    ({ pacticipant }) => pacticipant,
  );
  const list = listing(request, {
    id: 'contracts',
    headings: ['Contract', 'Newest', 'Published', 'Live'],
    items: newest,
    cellsOf(revision) {
      const { consumer, provider } = revision.content;
      const name = html`${consumer} <span class="soft">expects of</span> ${provider}`;
      return [
        link(contractUrl(request, revision), name),
        versionLabel(revision.versionNumber),
        moment(revision.created),
        live.get(consumer)?.map((each) => html`<div>${liveVersion(each)}</div>`),
      ];
    },
  });
  const nothing = request.query.q
    ? emptyState(`No contract matches ${request.query.q}.`)
    : noPactYet(request);
  return {
    title: 'Contracts',
    section: 'contracts',
    body: html`${heading('Contracts', 'What each receiver or caller expects, in its newest pact.', searchForm(request, 'Agent'))}
    ${list || nothing}`,
  };
}
