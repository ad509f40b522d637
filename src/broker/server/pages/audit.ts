import { html } from 'hono/html';
import { InputError } from '../../../support/input-error.ts';
import { listEvents } from '../store/audit.ts';
import { heading, type Page } from './layout.ts';
import { agentIn } from './lookups.ts';
import { emptyState, link, links, moment, shortVersion, code } from './parts.ts';
import { table } from './tables.ts';
import { sameBut, urlOf, type PageRequest } from './page-request.ts';

const [LISTED_EVENTS, LISTED_AGENTS] = [100, 5];

export async function auditPage(request: PageRequest): Promise<Page> {
  const { agent, before } = request.query;
  if (before && !/^\d{1,9}$/.test(before)) throw new InputError("before takes an event's number.");
  const { events, hasEarlier } = await listEvents(request.broker.db, {
    agent: agent || undefined,
    before: before ? Number(before) : undefined,
    limit: LISTED_EVENTS,
  });
  // An agent that has been deleted still has its events.
  if (agent && events.length === 0) await agentIn(request, 'agent');
  const rows = events
    .toReversed()
    .map(({ time, actor, credential, action, agents, detail }) => [
      moment(time),
      html`${actor} <span class="soft">${credential}</span>`,
      code(action),
      links([
        ...agents
          .slice(0, LISTED_AGENTS)
          .map((name) => link(urlOf(request, 'audit', { agent: name }), name)),
        agents.length > LISTED_AGENTS && `and ${agents.length - LISTED_AGENTS} more`,
      ]),
      shortVersion(detail),
    ]);
  const turns = links([
    before && link(sameBut(request, { before: undefined }), 'Newest'),
    hasEarlier && link(sameBut(request, { before: String(events[0]!.id) }), 'Earlier'),
  ]);
  const list = html`<section class="card flush">
    ${table(['Time', 'Actor', 'Action', 'Agents', 'Detail'], rows)}
    ${(before || hasEarlier) && html`<p class="pager">${turns}</p>`}
  </section>`;
  const title = agent ? `Audit of ${agent}` : 'Audit';
  return {
    title,
    section: 'audit',
    body: html`${heading(title, 'Who has written what, the newest first.', agent && link(urlOf(request, 'audit'), 'All agents'))}
    ${rows.length > 0 ? list : emptyState('No write has been recorded.')}`,
  };
}
