import { html } from 'hono/html';
import { pairKey, type Route, routeKey } from '../../../model/route.ts';
import { quoted } from '../../../support/shell.ts';
import { obtain } from '../../../support/lists.ts';
import { count } from '../../../support/text.ts';
import { agentCard } from './agents.ts';
import { checkUrl } from './check.ts';
import { atBroker, noPactYet } from './commands.ts';
import { type Box, graph, MAX_ARROWS, MAX_BOXES } from './graph.ts';
import { environmentTabs, heading, type Page, searchForm } from './layout.ts';
import { environmentIn, type Environments, missing } from './lookups.ts';
import {
  emptyState,
  link,
  links,
  type Markup,
  routeUrl,
  tiles,
  type Figure,
  agentAt,
  code,
  soft,
} from './parts.ts';
import { evidenceCells, isWaived, type State, stateChip, STATES } from './states.ts';
import { type RouteLine, type FleetStatus, fleetStatusOf } from './fleet-status.ts';
import { listing } from './tables.ts';
import { coverageOf, rejectionTable, ruleTable, routeSearch } from './traffic.ts';
import { pageUrl, sameBut, urlOf, type PageRequest } from './page-request.ts';
import { pacticipantNames } from '../store/pacticipants.ts';

/** A long table would push the graph off the screen. */
const ROWS_BEFORE_GRAPH = 10;

const agentsOf = (lines: RouteLine[]): Set<string> =>
  new Set(lines.flatMap(({ from, to }) => [from, to]));

const hrefOf = (request: PageRequest, line: RouteLine): string =>
  line.row ? checkUrl(request, line.row) : routeUrl(request, line);

/** Where there are too many to draw, each team but the chosen one becomes one box. */
function drawFleet(
  request: PageRequest,
  lines: RouteLine[],
  { owners }: FleetStatus,
): Promise<Markup> {
  const agents = [...agentsOf(lines)];
  const teamOf = (agent: string): string | undefined => owners.get(agent)?.team;
  const pairs = new Set(lines.map(({ from, to }) => pairKey(from, to)));
  const isLarge = agents.length > MAX_BOXES || pairs.size > MAX_ARROWS;
  const isCrowded = isLarge && new Set(agents.map(teamOf)).size > 1;
  const boxes = new Map<string, Box>();
  function boxOf(agent: string): Box {
    const team = teamOf(agent);
    const isChosen = team === request.query.team || agent === request.query.agent;
    return isCrowded && team !== undefined && !isChosen
      ? obtain(boxes, `team ${team}`, () => ({
          name: team,
          isTeam: true,
          href: urlOf(request, '', { team }),
        }))
      : obtain(boxes, `agent ${agent}`, () => ({
          name: agent,
          team,
          href: urlOf(request, '', { agent }),
        }));
  }
  const arrows = lines.map((line) => ({
    from: boxOf(line.from),
    to: boxOf(line.to),
    state: line.state,
    get href() {
      return hrefOf(request, line);
    },
  }));
  const isFolded = [...boxes.values()].some(({ isTeam }) => isTeam);
  return graph(arrows, isFolded ? 'A shaded box stands for a whole team.' : undefined);
}

function lineCells(request: PageRequest, fleetStatus: FleetStatus, line: RouteLine): unknown[] {
  const { from, to, type, state, row, evidence } = line;
  function end(agent: string): Markup {
    const ofRow = agent === row?.consumer.pacticipant ? row.consumer : row?.provider;
    return agentAt(request, agent, row ? ofRow : fleetStatus.versions.get(agent)?.[0]);
  }
  const messages = fleetStatus.traffic.get(routeKey(line))?.messages;
  return [
    stateChip(state),
    end(from),
    end(to),
    link(hrefOf(request, line), code(type)),
    ...(row
      ? evidenceCells({ answer: row.evidence.answer, routes: evidence })
      : ['', '', messages && soft(count(messages, 'message'))]),
  ];
}

async function overview(
  request: PageRequest,
  fleetStatus: FleetStatus,
  isMeant: (route: Route) => boolean,
): Promise<Markup> {
  const all = fleetStatus.lines.filter(isMeant);
  const isIn = (wanted: string, { state }: RouteLine): boolean => STATES[state][0] === wanted;
  const { state: chosen } = request.query;
  const lines = chosen ? all.filter((line) => isIn(chosen, line)) : all;
  const tile = (state: State, noun: string): Figure => {
    const [tone] = STATES[state];
    const amount = all.filter((line) => isIn(tone, line)).length;
    return [amount, noun, tone, sameBut(request, { state: tone })];
  };
  const routeTable = (id: string, title: string, items: RouteLine[], size?: number): unknown =>
    listing(request, {
      id,
      title,
      headings: ['State', 'Sender', 'Receiver', 'Message', 'Tested', 'Proved', 'Observed'],
      items,
      cellsOf: (line) => lineCells(request, fleetStatus, line),
      size,
    });
  const broken = lines.filter((line) => isIn('no', line));
  const others = lines.filter((line) => !isIn('no', line));
  const breaches = fleetStatus.rules.filter((rule) => rule.finding && isMeant(rule));
  return html`${rejectionTable(request, fleetStatus.received.filter(isMeant), ROWS_BEFORE_GRAPH)}
  ${ruleTable(request, 'Broken conversation rules', breaches, ROWS_BEFORE_GRAPH)}
  ${tiles([
    [agentsOf(all).size, 'agents'],
    tile('compatible', 'compatible'),
    tile('broken', 'broken'),
    tile('unknown', all.some(({ state }) => state === 'waived') ? 'unknown or waived' : 'unknown'),
    tile('uncovered', 'with no pact'),
    ...coverageOf([...fleetStatus.traffic.values()].filter(isMeant), urlOf(request, 'drift')),
  ])}
  ${chosen && html`<p>Only the routes in one state are shown. ${link(sameBut(request, { state: undefined }), 'Show all')}</p>`}
  ${routeTable('broken', 'Broken routes', broken, chosen ? undefined : ROWS_BEFORE_GRAPH)}
  ${lines.length > 0 && (await drawFleet(request, lines, fleetStatus))}
  ${routeTable('routes', broken.length > 0 ? 'Other routes' : 'Routes', others)}`;
}

/** Rejections in production must not hide behind another tab. */
async function alarmsElsewhere(
  request: PageRequest,
  { all, chosen }: Environments,
): Promise<unknown[]> {
  const others = all.filter((each) => each.production && each !== chosen);
  const alarms = others.map(async (other) => {
    const { received } = await fleetStatusOf(request, other);
    const failing = received.filter(({ observed }) => observed.rejected && !isWaived(observed));
    const routes = count(new Set(failing.map(routeKey)).size, 'route');
    const href = pageUrl('', { environment: other.name });
    return (
      failing.length > 0 &&
      html`<p class="card callout no">
        Messages are being rejected in ${link(href, other.name)}, on ${routes}.
      </p>`
    );
  });
  return Promise.all(alarms);
}

/** An agent may be known only from traffic. */
async function requireNames(request: PageRequest, { lines, owners }: FleetStatus): Promise<void> {
  const { agent, team } = request.query;
  if (agent) {
    const stored = await pacticipantNames(request.broker.db);
    const known = [...stored, ...agentsOf(lines)];
    if (!known.includes(agent)) throw missing(request, 'agent', `agent named ${agent}`, known);
  }
  const teams = [...owners.values()].flatMap((owner) => owner.team ?? []);
  if (team && !teams.includes(team)) throw missing(request, 'team', `team named ${team}`, teams);
}

function nothingToShow(request: PageRequest, scope: string): Markup {
  const { agent, team, q, environment } = request.query;
  if (q) return emptyState(`No route matches ${q}.`);
  if (agent || team) return emptyState(`${agent || team} has no route between ${scope}.`);
  return environment
    ? emptyState(
        `No version with a pact is live in ${environment}. After a deployment, run this with the agent's name:`,
        atBroker(
          request,
          `agent-pact record-deployment --agent AGENT --environment ${quoted(environment)}`,
        ),
      )
    : noPactYet(request);
}

export async function fleetPage(request: PageRequest): Promise<Page> {
  const { query } = request;
  const environments = await environmentIn(request, query.environment);
  const { all, chosen } = environments;
  const fleetStatus = await fleetStatusOf(request, chosen);
  // A team that has published, and not yet deployed, should not be met by an empty page.
  const isUnchosen = chosen && query.environment === undefined;
  query.environment = isUnchosen && fleetStatus.lines.length === 0 ? '' : (chosen?.name ?? '');
  if (chosen && !query.environment) return fleetPage(request);
  await requireNames(request, fleetStatus);

  const { agent, team, q } = query;
  const matches = routeSearch(request, fleetStatus);
  function isMeant(route: Route): boolean {
    const ends = [route.from, route.to];
    const isOfTeam = !team || ends.some((name) => fleetStatus.owners.get(name)?.team === team);
    return (!agent || ends.includes(agent)) && isOfTeam && matches(route);
  }
  const scope = chosen ? `the versions that are live in ${chosen.name}` : 'the newest versions';
  const title = agent || (team ? `Team ${team}` : 'Fleet');
  const subtitle =
    agent || team
      ? html`Its routes between ${scope}. ${links([link(urlOf(request, ''), 'Whole fleet')])}`
      : `Every route between ${scope}.`;
  const tabs = environmentTabs(request, [...all.map(({ name }) => name), ''], { agent, team, q });
  const search = searchForm(request, 'Agent, team or message', { agent, team });
  return {
    title,
    section: '',
    body: html`${heading(title, subtitle, html`<div class="row">${search}${tabs}</div>`)}
    ${await alarmsElsewhere(request, environments)}
    ${agent && (await agentCard(request, agent, fleetStatus.owners.get(agent)))}
    ${fleetStatus.lines.some(isMeant) ? await overview(request, fleetStatus, isMeant) : nothingToShow(request, scope)}`,
  };
}
