import { html } from 'hono/html';
import { pairKey, type Route, routeKey } from '../../../model/route.ts';
import { quoted } from '../../../support/shell.ts';
import { obtain } from '../../../support/lists.ts';
import { count } from '../../../support/text.ts';
import { listPacticipants } from '../store/pacticipants.ts';
import { agentCard } from './agents.ts';
import { checkUrl } from './check.ts';
import { atBroker } from './commands.ts';
import { type Box, graph, MAX_ARROWS, MAX_BOXES } from './graph.ts';
import { environmentTabs, heading, type Page, searchForm } from './layout.ts';
import { environmentIn, type Environments, missing } from './lookups.ts';
import {
  agentLink,
  emptyState,
  link,
  links,
  type Markup,
  routeUrl,
  tiles,
  versionLabel,
} from './parts.ts';
import { evidenceCells, isWaived, type State, stateChip, STATES } from './states.ts';
import { type RouteLine, type Survey, surveyOf } from './survey.ts';
import { listing } from './tables.ts';
import { coverageOf, rejectionTable, ruleTable } from './traffic.ts';
import { pageUrl, sameBut, searchOf, urlOf, type Visit } from './visit.ts';

/** A long table would push the graph off the screen. */
const ROWS_BEFORE_GRAPH = 10;

const agentsOf = (lines: RouteLine[]): Set<string> =>
  new Set(lines.flatMap(({ from, to }) => [from, to]));

const hrefOf = (visit: Visit, line: RouteLine): string =>
  line.row ? checkUrl(visit, line.row) : routeUrl(visit, line);

/** Where there are too many to draw, each team but the chosen one becomes one box. */
function drawFleet(visit: Visit, lines: RouteLine[], { owners }: Survey): Promise<Markup> {
  const agents = [...agentsOf(lines)];
  const teamOf = (agent: string): string | undefined => owners.get(agent)?.team;
  const pairs = new Set(lines.map(({ from, to }) => pairKey(from, to)));
  const isLarge = agents.length > MAX_BOXES || pairs.size > MAX_ARROWS;
  const isCrowded = isLarge && new Set(agents.map(teamOf)).size > 1;
  const boxes = new Map<string, Box>();
  function boxOf(agent: string): Box {
    const team = teamOf(agent);
    const isChosen = team === visit.query.team || agent === visit.query.agent;
    return isCrowded && team !== undefined && !isChosen
      ? obtain(boxes, `team ${team}`, () => ({
          name: team,
          isTeam: true,
          href: urlOf(visit, '', { team }),
        }))
      : obtain(boxes, `agent ${agent}`, () => ({
          name: agent,
          team,
          href: urlOf(visit, '', { agent }),
        }));
  }
  const arrows = lines.map((line) => ({
    from: boxOf(line.from),
    to: boxOf(line.to),
    state: line.state,
    get href() {
      return hrefOf(visit, line);
    },
  }));
  const isFolded = [...boxes.values()].some(({ isTeam }) => isTeam);
  return graph(arrows, isFolded ? 'A shaded box stands for a whole team.' : undefined);
}

function routeCells(visit: Visit, survey: Survey, line: RouteLine): unknown[] {
  const { from, to, type, state, row, evidence } = line;
  function end(agent: string): Markup {
    const ofRow = agent === row?.consumer.pacticipant ? row.consumer : row?.provider;
    const version = row ? ofRow : survey.versions.get(agent)?.[0];
    return html`${agentLink(visit, agent)} ${versionLabel(version?.number)}`;
  }
  const messages = survey.traffic.get(routeKey(line))?.messages;
  return [
    stateChip(state),
    end(from),
    end(to),
    link(hrefOf(visit, line), html`<code>${type}</code>`),
    ...(row
      ? evidenceCells({ answer: row.evidence.answer, routes: evidence })
      : ['', '', messages && html`<span class="soft">${count(messages, 'message')}</span>`]),
  ];
}

async function overview(
  visit: Visit,
  survey: Survey,
  isMeant: (route: Route) => boolean,
): Promise<Markup> {
  const all = survey.lines.filter(isMeant);
  const isIn = (wanted: string, { state }: RouteLine): boolean => STATES[state][0] === wanted;
  const { state: chosen } = visit.query;
  const lines = chosen ? all.filter((line) => isIn(chosen, line)) : all;
  const tile = (state: State, noun: string): Parameters<typeof tiles>[0][0] => {
    const [tone] = STATES[state];
    const amount = all.filter((line) => isIn(tone, line)).length;
    return [amount, noun, tone, sameBut(visit, { state: tone })];
  };
  const routeTable = (id: string, title: string, items: RouteLine[], size?: number): unknown =>
    listing(visit, {
      id,
      title,
      headings: ['State', 'Sender', 'Receiver', 'Message', 'Tested', 'Proved', 'Observed'],
      items,
      cellsOf: (line) => routeCells(visit, survey, line),
      size,
    });
  const broken = lines.filter((line) => isIn('no', line));
  const others = lines.filter((line) => !isIn('no', line));
  const breaches = survey.rules.filter((rule) => rule.finding && isMeant(rule));
  return html`${rejectionTable(visit, survey.receptions.filter(isMeant), ROWS_BEFORE_GRAPH)}
  ${ruleTable(visit, 'Broken conversation rules', breaches, ROWS_BEFORE_GRAPH)}
  ${tiles([
    [agentsOf(all).size, 'agents'],
    tile('compatible', 'compatible'),
    tile('broken', 'broken'),
    tile('unknown', all.some(({ state }) => state === 'waived') ? 'unknown or waived' : 'unknown'),
    tile('uncovered', 'with no pact'),
    ...coverageOf([...survey.traffic.values()].filter(isMeant), urlOf(visit, 'drift')),
  ])}
  ${chosen && html`<p>Only the routes in one state are shown. ${link(sameBut(visit, { state: undefined }), 'Show all')}</p>`}
  ${routeTable('broken', 'Broken routes', broken, chosen ? undefined : ROWS_BEFORE_GRAPH)}
  ${lines.length > 0 && (await drawFleet(visit, lines, survey))}
  ${routeTable('routes', broken.length > 0 ? 'Other routes' : 'Routes', others)}`;
}

/** Rejections in production must not hide behind another tab. */
async function alarmsElsewhere(visit: Visit, { all, chosen }: Environments): Promise<unknown[]> {
  const others = all.filter((each) => each.production && each !== chosen);
  const alarms = others.map(async (other) => {
    const { receptions } = await surveyOf(visit, other);
    const failing = receptions.filter(({ observed }) => observed.rejected && !isWaived(observed));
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
async function requireNames(visit: Visit, { lines, owners }: Survey): Promise<void> {
  const { agent, team } = visit.query;
  if (agent) {
    const stored = (await listPacticipants(visit.broker.db)).map(({ name }) => name);
    const known = [...stored, ...agentsOf(lines)];
    if (!known.includes(agent)) throw missing(visit, 'agent', `agent named ${agent}`, known);
  }
  const teams = [...owners.values()].flatMap((owner) => owner.team ?? []);
  if (team && !teams.includes(team)) throw missing(visit, 'team', `team named ${team}`, teams);
}

function nothingToShow(visit: Visit, scope: string): Markup {
  const { agent, team, q, environment } = visit.query;
  if (q) return emptyState(`No route matches ${q}.`);
  if (agent || team) return emptyState(`${agent || team} has no route between ${scope}.`);
  return environment
    ? emptyState(
        `No version with a pact is live in ${environment}. After a deployment, run this with the agent's name:`,
        atBroker(
          visit,
          `agent-pact record-deployment --agent AGENT --environment ${quoted(environment)}`,
        ),
      )
    : emptyState(
        'No pact has been published. After the contract tests, run:',
        atBroker(visit, 'agent-pact publish'),
      );
}

export async function fleetPage(visit: Visit): Promise<Page> {
  const { query } = visit;
  const environments = await environmentIn(visit, query.environment);
  const { all, chosen } = environments;
  const survey = await surveyOf(visit, chosen);
  // A team that has published, and not yet deployed, should not be met by an empty page.
  const isUnchosen = chosen && query.environment === undefined;
  query.environment = isUnchosen && survey.lines.length === 0 ? '' : (chosen?.name ?? '');
  if (chosen && !query.environment) return fleetPage(visit);
  await requireNames(visit, survey);

  const { agent, team, q } = query;
  const matches = searchOf(visit);
  function isMeant({ from, to, type }: Route): boolean {
    const teams = [from, to].map((name) => survey.owners.get(name)?.team);
    const isOfAgent = !agent || from === agent || to === agent;
    return isOfAgent && (!team || teams.includes(team)) && matches([from, to, type, ...teams]);
  }
  const scope = chosen ? `the versions that are live in ${chosen.name}` : 'the newest versions';
  const title = agent || (team ? `Team ${team}` : 'Fleet');
  const subtitle =
    agent || team
      ? html`Its routes between ${scope}. ${links([link(urlOf(visit, ''), 'Whole fleet')])}`
      : `Every route between ${scope}.`;
  const tabs = environmentTabs(visit, [...all.map(({ name }) => name), ''], { agent, team, q });
  const search = searchForm(visit, 'Agent, team or message', { agent, team });
  return {
    title,
    section: '',
    body: html`${heading(title, subtitle, html`<div class="row">${search}${tabs}</div>`)}
    ${await alarmsElsewhere(visit, environments)}
    ${agent && (await agentCard(visit, agent, survey.owners.get(agent)))}
    ${survey.lines.some(isMeant) ? await overview(visit, survey, isMeant) : nothingToShow(visit, scope)}`,
  };
}
