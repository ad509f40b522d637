import { html } from 'hono/html';
import { parseDay, type Waiver } from '../../../model/waiver.ts';
import { groupBy, inTextOrder } from '../../../support/lists.ts';
import { count } from '../../../support/text.ts';
import { DAY_MS } from '../../../support/time.ts';
import { now } from '../clock.ts';
import { currentVersions, distinct, pickVersions } from '../store/versions.ts';
import { heading, type Page, searchForm } from './layout.ts';
import { agentLink, chip, emptyState, type Markup, code, liveVersion, pathOf } from './parts.ts';
import { listing } from './tables.ts';
import { searchOf, type PageRequest } from './page-request.ts';

const SOON_DAYS = 7;

function expiry({ expires }: Waiver): Markup {
  const day = parseDay(expires);
  if (!day) return chip('no', 'no valid date');
  const left = (Date.parse(day) - Date.parse(now().slice(0, 10))) / DAY_MS;
  const words = left === 0 ? 'ends today' : `${count(left, 'day')} left`;
  const state =
    left < 0 ? chip('no', 'expired') : chip(left > SOON_DAYS ? 'none' : 'unknown', words);
  return html`<time datetime="${day}">${day}</time> ${state}`;
}

/** The waivers of the live, main and newest versions. Those that end first come first. */
export async function waiversPage(request: PageRequest): Promise<Page> {
  const { db } = request.broker;

  const [{ all }, newest] = await Promise.all([
    currentVersions(db, 'all'),
    pickVersions(db, 'all', { by: 'latest' }),
  ]);
  const matches = searchOf(request);
  const held = distinct([...all, ...newest])
    .flatMap((version) => version.waivers.map((waiver) => ({ version, waiver })))
    .filter(({ waiver }) => matches(Object.values(waiver)))
    .sort((a, b) => inTextOrder(a.waiver.expires, b.waiver.expires));
  const list = listing(request, {
    id: 'waivers',
    headings: ['Expires', 'Sender', 'Receiver', 'Message', 'Finding', 'Reason', 'In version'],
    items: [...groupBy(held, ({ waiver }) => JSON.stringify(waiver)).values()],
    cellsOf(same) {
      const { waiver } = same[0]!;
      return [
        expiry(waiver),
        waiver.from,
        waiver.to,
        code(waiver.type),
        html`${pathOf(waiver)} <span class="version">${waiver.code}</span>`,
        waiver.reason,
        same.map(
          ({ version }) =>
            html`<div>${agentLink(request, version.pacticipant)} ${liveVersion(version)}</div>`,
        ),
      ];
    },
  });
  return {
    title: 'Waivers',
    section: 'waivers',
    body: html`${heading('Waivers', 'Findings that the live, main and newest versions accept, until a date.', searchForm(request, 'Agent, message or code'))}
    ${list || emptyState('There is no waiver to show.')}`,
  };
}
