import { html } from 'hono/html';
import { type Route, routeKey } from '../../../model/route.ts';
import { quoted } from '../../../support/shell.ts';
import { describeObserved } from '../../protocol/evidence-words.ts';
import { type Candidate, candidatesIn } from './candidates.ts';
import { checkUrl, contractUrl } from './check.ts';
import { atBroker } from './commands.ts';
import { environmentTabs, heading, type Page, searchForm } from './layout.ts';
import { environmentIn } from './lookups.ts';
import {
  arrow,
  chip,
  digits,
  emptyState,
  findingList,
  link,
  links,
  type Markup,
  moment,
  routeUrl,
  share,
  shortVersion,
  tiles,
  card,
  remark,
} from './parts.ts';
import { isWaived } from './states.ts';
import { type FleetStatus, fleetStatusOf } from './fleet-status.ts';
import { listing, paged } from './tables.ts';
import {
  coverageOf,
  describeAmount,
  mostFrequentFirst,
  ROUTE_HEADINGS,
  routeCells,
  ruleTable,
  shiftTable,
  rejecting,
  routeSearch,
} from './traffic.ts';
import type { PageRequest } from './page-request.ts';
import type { Environment } from '../store/environments.ts';

const CARDS_ON_A_PAGE = 25;

function driftCard(request: PageRequest, drift: Candidate, isLive: boolean): Markup {
  const { type, row, observed } = drift;
  const version = row && shortVersion(row.consumer.number);
  const judge = isLive
    ? `the live pact (${version})`
    : row
      ? `${drift.to} ${version}, which is not live`
      : 'a pact that no version has published';
  const amount = `${share(observed.rejected, observed.messages)} ${isLive ? 'rejected' : 'would be rejected'}`;
  const state = isWaived(observed)
    ? chip('unknown', `${amount}, waived`)
    : chip(isLive ? 'no' : 'unknown', amount);
  const pages = links([
    row && link(checkUrl(request, row), 'Evidence'),
    row?.pact && link(contractUrl(request, row.pact), 'Contract'),
    request.page !== 'route' && link(routeUrl(request, drift), 'Over time'),
  ]);
  return card(link(routeUrl(request, drift), type), arrow(drift), state, [
    remark(`${describeAmount(observed)}, by ${judge}.`),
    observed.status === 'failed' &&
      html`<p>It ${describeObserved(observed)}, so it cannot be deployed without a waiver.</p>`,
    findingList(mostFrequentFirst(observed), isLive),
    html`<p>${pages}</p>`,
  ]);
}

/** A card for each receiver that rejects traffic on these routes, the live ones first. */
export async function driftCards(
  request: PageRequest,
  environment: Environment,
  fleetStatus: FleetStatus,
  isMeant: (route: Route) => boolean,
): Promise<{ cards: Markup; live: Candidate[]; candidates: Candidate[] }> {
  const summaries = [...fleetStatus.traffic.values()]
    .filter(isMeant)
    .flatMap((each) => each.summaries);
  const live: Candidate[] = rejecting(fleetStatus.received.filter(isMeant));
  const candidates = await candidatesIn(request, environment, fleetStatus, summaries);
  const { shown, pager } = paged(request, 'drifts', [...live, ...candidates], CARDS_ON_A_PAGE);
  const cards = html`${shown.map((each) => driftCard(request, each, live.includes(each)))}${pager}`;
  return { cards, live, candidates };
}

async function overview(
  request: PageRequest,
  environment: Environment,
  fleetStatus: FleetStatus,
): Promise<Markup> {
  const isMeant = routeSearch(request, fleetStatus);
  const traffic = [...fleetStatus.traffic.values()].filter(isMeant);
  if (traffic.length === 0) return emptyState(`No route matches ${request.query.q}.`);
  const { cards, live, candidates } = await driftCards(request, environment, fleetStatus, isMeant);
  const clean = fleetStatus.received.filter(
    (each) => each.observed.rejected === 0 && isMeant(each),
  );
  const uncovered = traffic.filter(({ isCovered }) => !isCovered);
  const lastSeen = (route: Route): unknown => {
    const newest = fleetStatus.traffic.get(routeKey(route))?.summaries[0];
    return newest && moment(newest.window.end);
  };
  const unwaived = (all: Candidate[]): number =>
    all.filter(({ observed }) => !isWaived(observed)).length;
  const all = [...live, ...candidates];
  return html`${tiles([
    [clean.length, 'clean in the live pacts', 'yes'],
    [unwaived(live), 'rejecting traffic', 'no'],
    [unwaived(candidates), 'would, in another version', 'unknown'],
    [all.length - unwaived(all), 'waived', 'unknown'],
    [uncovered.length, 'with traffic and no pact', 'unknown'],
    ...coverageOf(traffic),
  ])}
  ${cards} ${ruleTable(request, 'Conversation rules', fleetStatus.rules.filter(isMeant))}
  ${shiftTable(
    request,
    traffic.flatMap(({ summaries }) => summaries),
  )}
  ${listing(request, {
    id: 'uncovered',
    title: 'Traffic with no pact',
    headings: ['State', ...ROUTE_HEADINGS, 'Messages', 'Last seen'],
    items: uncovered.sort((a, b) => b.messages - a.messages),
    cellsOf: (route) => [
      chip('none', 'no pact'),
      ...routeCells(request, route),
      digits(route.messages),
      lastSeen(route),
    ],
  })}
  ${listing(request, {
    id: 'clean',
    title: 'Clean routes',
    headings: ['State', ...ROUTE_HEADINGS, 'Messages', 'Judged by', 'Last seen'],
    items: clean,
    cellsOf: (each) => [
      chip('yes', 'clean'),
      ...routeCells(request, each),
      digits(each.observed.messages),
      link(checkUrl(request, each.row), shortVersion(each.row.consumer.number)),
      lastSeen(each),
    ],
  })}`;
}

export async function driftPage(request: PageRequest): Promise<Page> {
  const { all, chosen } = await environmentIn(request, request.query.environment || undefined);
  request.query.environment = chosen?.name;
  const fleetStatus = chosen && (await fleetStatusOf(request, chosen));
  const nothing = emptyState(
    'No recent replay has been published. With a recording in the folder traffic, run:',
    atBroker(
      request,
      `agent-pact replay traffic --environment ${quoted(chosen?.name ?? 'production')} --publish`,
    ),
  );
  const tabs = environmentTabs(
    request,
    all.map(({ name }) => name),
    { q: request.query.q },
  );
  const aside = html`<div class="row">
    ${searchForm(request, 'Agent, team or message')}${tabs}
  </div>`;
  return {
    title: 'Drift',
    section: 'drift',
    body: html`${heading('Drift', `Where the traffic of the last ${request.broker.settings.replayDays} days departs from the contracts.`, aside)}
    ${chosen && fleetStatus?.traffic.size ? await overview(request, chosen, fleetStatus) : nothing}`,
  };
}
