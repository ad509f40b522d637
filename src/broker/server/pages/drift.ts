import { html } from 'hono/html';
import type { ReplaySummary } from '../../protocol/extras.ts';
import { heading, type Page, tabs } from './layout.ts';
import {
  arrow,
  chip,
  emptyState,
  findingList,
  type Markup,
  moment,
  pageUrl,
  shortVersion,
  table,
  tiles,
} from './parts.ts';
import { routeKey } from '../../../model/route.ts';
import { groupBy } from '../../../support/lists.ts';
import { count } from '../../../support/text.ts';

/** The newest replay of one route against one pact. */
export interface Drift extends ReplaySummary {
  /** The live versions that have this pact. None for a candidate's. */
  liveVersions: string[];
}

export interface DriftView {
  environment?: string;
  environments: string[];
  drifts: Drift[];
}

const judgeOf = ({ liveVersions, content }: Drift): string =>
  liveVersions.length > 0
    ? `the live pact (${liveVersions.map(shortVersion).join(', ')})`
    : `a pact that is not live (${content.slice(0, 8)})`;

const shareOf = ({ rejected, messages }: Drift): number => rejected.count / (messages || 1);

function driftCard(drift: Drift): Markup {
  const { type, window, messages, rejected, newlyRejected = [], liveVersions } = drift;
  const newly = newlyRejected.reduce((most, { count: amount }) => Math.max(most, amount), 0);
  const share = shareOf(drift).toLocaleString('en', {
    style: 'percent',
    maximumSignificantDigits: 2,
  });
  const findings = rejected.groups
    .toSorted((a, b) => b.count - a.count)
    .map(({ message = '', fix = '', ...group }) => ({
      ...group,
      message,
      fix,
      severity: 'error' as const,
    }));
  return html`<section class="card">
    <div class="row spread">
      <h2>${type} <span class="soft">${arrow(drift)}</span></h2>
      ${chip(liveVersions.length > 0 ? 'no' : 'unknown', `${share} ${liveVersions.length > 0 ? 'rejected' : 'would be rejected'}`)}
    </div>
    <p class="soft">
      ${rejected.count.toLocaleString('en')} of ${count(messages, 'message')}, by ${judgeOf(drift)},
      from ${moment(window.start)} to ${moment(window.end)}.
    </p>
    ${liveVersions.length === 0 && newly > 0 && html`<p>The live receiver accepts ${newly.toLocaleString('en')} of them, so this pact cannot be deployed without a waiver.</p>`}
    ${findingList(findings)}
  </section>`;
}

/** Routes that no pact judged, the busiest first. One that a pact has judged since is left out. */
function withoutPact(all: Drift[]): Drift[] {
  const byRoute = groupBy(all, routeKey);
  const isJudgedSince = (drift: Drift): boolean =>
    !!byRoute
      .get(routeKey(drift))
      ?.some(({ content, window }) => content !== '' && window.end >= drift.window.end);
  return all
    .filter((drift) => drift.content === '' && !isJudgedSince(drift))
    .sort((a, b) => b.messages - a.messages);
}

function overview(all: Drift[]): Markup {
  const drifts = all.filter(({ content }) => content !== '');
  const uncovered = withoutPact(all).map((drift) => [
    chip('unknown', 'no pact'),
    arrow(drift),
    html`<code>${drift.type}</code>`,
    drift.messages.toLocaleString('en'),
    moment(drift.window.end),
  ]);
  const live = drifts.filter(({ liveVersions }) => liveVersions.length > 0);
  const failing = drifts.filter(({ rejected }) => rejected.count > 0);
  const liveFailing = failing.filter(({ liveVersions }) => liveVersions.length > 0).length;
  const clean = drifts
    .filter(({ rejected }) => rejected.count === 0)
    .map((drift) => [
      chip('yes', 'clean'),
      arrow(drift),
      html`<code>${drift.type}</code>`,
      drift.messages.toLocaleString('en'),
      judgeOf(drift),
      moment(drift.window.end),
    ]);
  const byUrgency = (a: Drift, b: Drift): number =>
    Math.sign(b.liveVersions.length) - Math.sign(a.liveVersions.length) || shareOf(b) - shareOf(a);
  return html`${tiles([
    [live.length - liveFailing, 'clean in the live pacts', 'yes'],
    [liveFailing, 'drifting from them', 'no'],
    [failing.length - liveFailing, 'would drift from another pact', 'unknown'],
    [uncovered.length, 'with traffic and no pact', 'unknown'],
  ])}
  ${failing.toSorted(byUrgency).map(driftCard)}
  ${uncovered.length > 0 && html`<section class="card flush">${table(['State', 'Route', 'Message', 'Messages', 'Last seen'], uncovered)}</section>`}
  ${clean.length > 0 && html`<section class="card flush">${table(['State', 'Route', 'Message', 'Messages', 'Judged by', 'Last seen'], clean)}</section>`}`;
}

export function driftPage({ environment, environments, drifts }: DriftView): Page {
  const choices = tabs(
    environments.map((name) => [
      name,
      pageUrl('drift', { environment: name }),
      name === environment,
    ]),
  );
  const nothing = emptyState(
    'No recent replay has been published. With recorded traffic, run:',
    'agent-pact replay traffic --environment NAME --publish',
  );
  return {
    title: 'Drift',
    section: 'drift',
    environment,
    body: html`${heading('Drift', 'Where real traffic departs from the contracts. The broker keeps counts and paths, never messages.', choices)}
    ${drifts.length > 0 ? overview(drifts) : nothing}`,
  };
}
