import { html } from 'hono/html';
import { clausesOf } from '../../../contracts/conversation-rules.ts';
import { groupBy } from '../../../support/lists.ts';
import type { AgentOwner } from '../../protocol/teams.ts';
import { ownersOf } from '../access/owners.ts';
import type { Version } from '../model.ts';
import { listPacticipants } from '../store/pacticipants.ts';
import { pickVersions } from '../store/versions.ts';
import { heading, type Page, searchForm } from './layout.ts';
import {
  agentLink,
  emptyState,
  link,
  links,
  liveChips,
  type Markup,
  ownerOf,
  versionLabel,
  code,
  soft,
} from './parts.ts';
import { listing } from './tables.ts';
import { searchOf, urlOf, type PageRequest } from './page-request.ts';

const NONE = soft('none');

/** Each version is a link to the question whether it can be deployed. */
function versionList(request: PageRequest, versions: Version[] = []): unknown {
  const items = versions.map((version) => {
    const href = urlOf(request, 'matrix', { agent: version.pacticipant, version: version.number });
    return html`<div>${link(href, versionLabel(version.number))}${liveChips(version)}</div>`;
  });
  return items.length > 0 ? items : NONE;
}

const liveAndNewest = ({ broker: { db } }: PageRequest, names: string[]): Promise<Version[][]> =>
  Promise.all([
    pickVersions(db, names, { by: 'environment' }),
    pickVersions(db, names, { by: 'latest' }),
  ]);

export async function agentCard(
  request: PageRequest,
  agent: string,
  owner?: AgentOwner,
): Promise<Markup> {
  const [live = [], newest = []] = await liveAndNewest(request, [agent]);
  if (newest.length === 0) return html`<p class="card">${agent} has published no version.</p>`;
  const rules = clausesOf([...live, ...newest].flatMap(({ conversations = [] }) => conversations));
  const fact = (name: string, ...values: unknown[]): Markup =>
    html`<div>
      <dt>${name}</dt>
      ${values.map((value) => html`<dd>${value}</dd>`)}
    </div>`;
  return html`<section class="card">
    <dl class="facts">
      ${fact('Owner', owner ? ownerOf(request, owner) : NONE)}
      ${fact('Live', versionList(request, live))} ${fact('Newest', versionList(request, newest))}
      ${rules.length > 0 && fact('Conversation rules', ...rules.map(({ text }) => code(text)))}
    </dl>
    ${links([
      link(urlOf(request, 'matrix', { agent }), 'Can it be deployed?'),
      link(urlOf(request, 'contracts', { q: agent }), 'Its contracts'),
      link(urlOf(request, 'waivers', { q: agent }), 'Its waivers'),
      link(urlOf(request, 'audit', { agent }), 'Its audit'),
    ])}
  </section>`;
}

export async function agentsPage(request: PageRequest): Promise<Page> {
  const { db } = request.broker;
  const [agents, owners] = await Promise.all([listPacticipants(db), ownersOf(db)]);
  const matches = searchOf(request);
  const names = agents
    .map(({ name }) => name)
    .filter((name) => matches([name, owners.get(name)?.team, owners.get(name)?.contact]));
  const [live, newest] = (await liveAndNewest(request, names)).map((versions) =>
    groupBy(versions, ({ pacticipant }) => pacticipant),
  );
  const list = listing(request, {
    id: 'agents',
    headings: ['Agent', 'Owner', 'Live', 'Newest'],
    items: names,
    cellsOf: (name) => [
      agentLink(request, name),
      owners.has(name) ? ownerOf(request, owners.get(name)!) : NONE,
      versionList(request, live!.get(name)),
      versionList(request, newest!.get(name)),
    ],
  });
  return {
    title: 'Agents',
    section: 'agents',
    body: html`${heading('Agents', 'Who owns each agent, and which of its versions are live.', searchForm(request, 'Agent or team'))}
    ${list || emptyState('There is no agent to show.')}`,
  };
}
