import { html } from 'hono/html';
import type { RouteEvidence } from '../../protocol/extras.ts';
import { checkUrl, evidenceCells } from './check.ts';
import { graph } from './graph.ts';
import { heading, link, type Page, tabs } from './layout.ts';
import {
  answerChip,
  emptyState,
  type Markup,
  pageUrl,
  table,
  tiles,
  versionLabel,
  worse,
} from './parts.ts';
import { type Route, routeKey } from '../../../model/route.ts';
import { type Answer, worstFirst } from '../../../model/outcome.ts';
import type { JudgedRow } from '../decisions/verdict.ts';
import { groupBy } from '../../../support/lists.ts';

const MAX_ROWS_BEFORE_GRAPH = 8;

export interface FleetView {
  /** Absent for the newest versions. */
  environment?: string;
  environments: string[];
  /** Narrows the page to the routes of one agent. */
  agent?: string;
  checks: JudgedRow[];
}

/** One route between one pair of versions, over all its provider states. */
interface RouteLine extends Route {
  answer: Answer;
  check: JudgedRow;
  routes: RouteEvidence[];
}

function linesOf(check: JudgedRow): RouteLine[] {
  const { answer, routes } = check.evidence;
  const whole = {
    from: check.providerName,
    to: check.consumer.pacticipant,
    type: '(the whole pact)',
  };
  if (routes.length === 0) return [{ ...whole, answer, check, routes }];
  return [...groupBy(routes, routeKey).values()].map((same) => ({
    ...same[0]!,
    answer: same.map((each) => each.answer).reduce(worse),
    check,
    routes: same,
  }));
}

function routeTable(title: string, rows: unknown[][]): Markup | undefined {
  if (rows.length === 0) return undefined;
  return html`<section class="card flush">
    <h2>${title}</h2>
    ${table(['State', 'Sender', 'Receiver', 'Message', 'Tested', 'Proved', 'Observed'], rows)}
  </section>`;
}

function overview(lines: RouteLine[], { environment }: FleetView): Markup {
  const agentUrl = (agent: string): string =>
    pageUrl('', { environment: environment ?? '', agent });
  const end = (name: string, { consumer, provider }: JudgedRow): Markup =>
    html`${link(agentUrl(name), name)}
    ${versionLabel((name === consumer.pacticipant ? consumer : provider)?.number)}`;
  const amount = (wanted: Answer): number => lines.filter(({ answer }) => answer === wanted).length;
  const edges = lines.map((line) => ({ ...line, href: checkUrl(line.check, environment) }));
  const rows = edges.map(({ from, to, type, answer, check, routes, href }) => [
    answerChip(answer),
    end(from, check),
    end(to, check),
    link(href, html`<code>${type}</code>`),
    ...evidenceCells({ answer, routes }),
  ]);
  // A large graph would push what is broken off the screen, so that comes before it.
  const broken = rows.splice(0, Math.min(amount('no'), MAX_ROWS_BEFORE_GRAPH));
  return html`${tiles([
      [new Set(lines.flatMap(({ from, to }) => [from, to])).size, 'agents'],
      [amount('yes'), 'compatible routes', 'yes'],
      [amount('no'), 'broken', 'no'],
      [amount('unknown'), 'unknown', 'unknown'],
    ])}
    ${routeTable('Broken routes', broken)}
    <section class="card">${graph(edges, agentUrl)}</section>
    ${routeTable(broken.length > 0 ? 'Other routes' : 'Routes', rows)}`;
}

export function fleetPage(view: FleetView): Page {
  const { environment, environments, agent, checks } = view;
  const lines = checks
    .filter(
      ({ consumer, providerName }) =>
        !agent || [consumer.pacticipant, providerName].includes(agent),
    )
    .flatMap(linesOf)
    .toSorted(
      (a, b) =>
        worstFirst(a.answer, b.answer) || a.from.localeCompare(b.from) || a.to.localeCompare(b.to),
    );
  const choices = tabs(
    [...environments, ''].map((name) => [
      name || 'Newest versions',
      pageUrl('', { environment: name, agent }),
      name === (environment ?? ''),
    ]),
  );
  const scope = environment
    ? `the versions that are live in ${environment}`
    : 'the newest versions';
  const subtitle = agent
    ? html`Its routes between ${scope}.
      ${link(pageUrl('matrix', { agent, environment }), 'Can it be deployed?')} ·
      ${link(pageUrl('', { environment: environment ?? '' }), 'Whole fleet')}`
    : `Every route between ${scope}. Choose an agent to see only its own.`;
  const nothing = environment
    ? emptyState(
        `No version with a pact is live in ${environment}. After a deployment, run:`,
        'agent-pact record-deployment --agent AGENT --environment NAME',
      )
    : emptyState(
        'No pact has been published. After the contract tests, run:',
        'agent-pact publish',
      );
  return {
    title: agent ?? 'Fleet',
    section: '',
    environment,
    body: html`${heading(agent ?? 'Fleet', subtitle, choices)}
    ${lines.length > 0 ? overview(lines, view) : nothing}`,
  };
}
