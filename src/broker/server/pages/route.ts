import { html } from 'hono/html';
import { requestOf, type Route, routeKey } from '../../../model/route.ts';
import { groupBy } from '../../../support/lists.ts';
import { count } from '../../../support/text.ts';
import type { ReplaySummary } from '../../protocol/extras.ts';
import { livePacts } from '../store/pairings.ts';
import { checkUrl } from './check.ts';
import { driftCards } from './drift.ts';
import { environmentTabs, heading, type Page } from './layout.ts';
import { environmentIn, NotFound } from './lookups.ts';
import {
  agentLink,
  arrow,
  digits,
  emptyState,
  link,
  links,
  type Markup,
  moment,
  routeUrl,
  share,
} from './parts.ts';
import { stateChip } from './states.ts';
import { fleetStatusOf } from './fleet-status.ts';
import { listing } from './tables.ts';
import { ruleTable, shiftTable } from './traffic.ts';
import type { PageRequest } from './page-request.ts';

const [WIDTH, HEIGHT] = [1000, 100];
const MIN_BAR = 4;
const LISTED_REPLAYS = 20;

/** A bar for each replay, as wide as its window and as high as its share of rejections. */
function chart(replays: ReplaySummary[]): Markup {
  const [first] = replays.map(({ window }) => window.start).sort();
  const last = replays[0]!.window.end;
  const span = Date.parse(last) - Date.parse(first!) || 1;
  const xOf = (time: string): number =>
    Math.round(((Date.parse(time) - Date.parse(first!)) / span) * (WIDTH - MIN_BAR));
  const shareOf = ({ rejected, messages }: ReplaySummary): number =>
    rejected.count / (messages || 1);
  const most = replays.reduce((highest, each) => Math.max(highest, shareOf(each)), 0);
  const bars = replays.map((replay) => {
    const { window, rejected, messages } = replay;
    const width = Math.max(MIN_BAR, xOf(window.end) - xOf(window.start));
    // Even one among millions must be seen.
    const height = Math.max(MIN_BAR, Math.round((HEIGHT * shareOf(replay)) / (most || 1)));
    // prettier-ignore
    return html`<rect class="${rejected.count > 0 ? 'no' : 'yes'}" x="${xOf(window.start)}" y="${HEIGHT - height}" width="${width}" height="${height}"><title>${digits(rejected.count)} of ${count(messages, 'message')} rejected</title></rect>`;
  });
  return html`<section class="card">
    <h2>Rejections over time <span class="soft">up to ${share(most, 1)}</span></h2>
    <svg
      class="chart"
      role="img"
      aria-label="The share of rejected messages in each replay"
      viewBox="0 0 ${WIDTH} ${HEIGHT}"
      preserveAspectRatio="none"
    >
      ${bars}
    </svg>
    <div class="row spread soft">${moment(first!)}${moment(last)}</div>
  </section>`;
}

/** One summary for each window, by the live pact. A route without one has only its volume. */
function replaysOf(summaries: ReplaySummary[], live: Set<string>): ReplaySummary[] {
  const byLive = summaries.filter(({ content, messages }) => messages > 0 && live.has(content));
  const byWindow = groupBy(byLive, ({ window }) => window.start + window.end);
  return [...byWindow.values()].map((same) =>
    same.reduce((a, b) => (b.rejected.count > a.rejected.count ? b : a)),
  );
}

/** The traffic of one route in one environment. */
export async function routePage(request: PageRequest): Promise<Page> {
  const { from = '', to = '', type = '', environment } = request.query;
  const route = { from, to, type };
  const { all, chosen } = await environmentIn(request, environment || undefined);
  request.query.environment = chosen?.name;
  const fleetStatus = await fleetStatusOf(request, chosen);
  const key = routeKey(route);
  const isMeant = (other: Route): boolean => routeKey(other) === key;
  const call = requestOf(route);
  const lines = fleetStatus.lines.filter(
    (line) => isMeant(line) || (call && line.row && routeKey(line) === routeKey(call)),
  );
  const traffic = fleetStatus.traffic.get(key);
  if (lines.length === 0 && !traffic) {
    const nameOf = (each: Route): string => `${arrow(each)} ${each.type}`;
    const known = new Map(
      [...fleetStatus.lines, ...fleetStatus.traffic.values()].map((each) => [nameOf(each), each]),
    );
    const what = `route ${nameOf(route)}${chosen ? ` in ${chosen.name}` : ''}`;
    throw new NotFound(what, nameOf(route), [...known.keys()], (name) =>
      routeUrl(request, known.get(name)!),
    );
  }

  const pacts = chosen ? await livePacts(request.broker.db, chosen.uuid) : [];
  const live = pacts.filter(({ consumer, provider }) => consumer === to && provider === from);
  const replays = replaysOf(traffic?.summaries ?? [], new Set(live.map((each) => each.parsed_sha)));
  const states = lines.map(
    ({ state, row }) =>
      html`${stateChip(state)} ${row && link(checkUrl(request, row), 'Evidence')}`,
  );
  const names = all.map(({ name }) => name);
  const subtitle = html`From ${agentLink(request, from)} to ${agentLink(request, to)}.
  ${traffic && `${count(traffic.messages, 'message')} in recent replays.`} ${links(states)}`;
  return {
    title: `${type}, ${arrow(route)}`,
    section: 'drift',
    body: html`${heading(type, subtitle, environmentTabs(request, names, route))}
    ${!traffic && emptyState('No recent replay has had traffic on this route.')}
    ${replays.length > 0 && chart(replays)}
    ${chosen && (await driftCards(request, chosen, fleetStatus, isMeant)).cards}
    ${ruleTable(request, 'Conversation rules', fleetStatus.rules.filter(isMeant))}
    ${shiftTable(request, traffic?.summaries ?? [])}
    ${listing(request, {
      id: 'replays',
      title: 'Replays against the live pact',
      headings: ['From', 'To', 'Messages', 'Rejected', "Off the sender's schema"],
      items: replays,
      cellsOf: ({ window, messages, rejected, offSchema }) => [
        moment(window.start),
        moment(window.end),
        digits(messages),
        `${digits(rejected.count)} (${share(rejected.count, messages)})`,
        offSchema === undefined ? '' : digits(offSchema),
      ],
      size: LISTED_REPLAYS,
    })}`,
  };
}
