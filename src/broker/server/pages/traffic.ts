// What replays have found, as the fleet, drift and route pages show it.

import { html } from 'hono/html';
import { type Route, routeKey } from '../../../model/route.ts';
import { sum } from '../../../support/lists.ts';
import { count } from '../../../support/text.ts';
import type { ObservedEvidence, ReplaySummary, ObservedFinding } from '../../protocol/extras.ts';
import {
  agentLink,
  chip,
  digits,
  link,
  type Markup,
  moment,
  routeUrl,
  share,
  type Figure,
  code,
  findingLine,
  pathOf,
} from './parts.ts';
import { isWaived } from './states.ts';
import type { ReceivedTraffic, RuleResult, FleetStatus } from './fleet-status.ts';
import { listing } from './tables.ts';
import { type PageRequest, searchOf } from './page-request.ts';

export const ROUTE_HEADINGS = ['Sender', 'Receiver', 'Message'];

export const routeCells = (request: PageRequest, route: Route): Markup[] => [
  agentLink(request, route.from),
  agentLink(request, route.to),
  link(routeUrl(request, route), code(route.type)),
];

/** A tile for the share of the messages that have a contract, if there were any. */
export function coverageOf(
  traffic: { messages: number; isCovered: boolean }[],
  href?: string,
): Figure[] {
  const all = sum(traffic, ({ messages }) => messages);
  const covered = sum(traffic, ({ messages, isCovered }) => (isCovered ? messages : 0));
  return all > 0 ? [[share(covered, all), 'traffic covered', undefined, href]] : [];
}

export const mostFrequentFirst = ({ findings }: ObservedEvidence): ObservedFinding[] =>
  findings.toSorted((a, b) => Number(!!a.waived) - Number(!!b.waived) || b.count - a.count);

/** Those that reject any traffic, the waived ones last. */
export const rejecting = (received: ReceivedTraffic[]): ReceivedTraffic[] =>
  received
    .filter(({ observed }) => observed.rejected > 0)
    .sort((a, b) => Number(isWaived(a.observed)) - Number(isWaived(b.observed)));

/** Whether the visitor's search fits a route's names, or its agents' teams. */
export function routeSearch(
  request: PageRequest,
  { owners }: FleetStatus,
): (route: Route) => boolean {
  const matches = searchOf(request);
  return ({ from, to, type }) =>
    matches([from, to, type, owners.get(from)?.team, owners.get(to)?.team]);
}

function rejectionCells(request: PageRequest, reception: ReceivedTraffic): unknown[] {
  const { observed } = reception;
  const [first, ...others] = mostFrequentFirst(observed);
  const amount = `${digits(observed.rejected)} of ${digits(observed.messages)}`;
  const [since] = observed.findings.flatMap(({ firstSeen }) => firstSeen ?? []).sort();
  const until = observed.findings
    .flatMap(({ lastSeen }) => lastSeen ?? [])
    .sort()
    .at(-1);
  return [
    isWaived(observed) ? chip('unknown', `${amount}, waived`) : chip('no', amount),
    ...routeCells(request, reception),
    first &&
      html`${pathOf(first)} ${first.message}
      ${others.length > 0 && html`<span class="soft">And ${others.length} more.</span>`}`,
    since && moment(since),
    until && moment(until),
  ];
}

export function rejectionTable(
  request: PageRequest,
  received: ReceivedTraffic[],
  size: number,
): unknown {
  return listing(request, {
    id: 'rejections',
    title: `Rejected in ${request.query.environment}`,
    note: 'The live receivers refuse these messages. That alone blocks no deployment.',
    headings: ['Rejected', ...ROUTE_HEADINGS, 'Finding', 'First seen', 'Last seen'],
    items: rejecting(received),
    cellsOf: (reception) => rejectionCells(request, reception),
    size,
  });
}

function ruleChip({ messages, broken, finding }: RuleResult): Markup {
  if (messages === 0) return chip('unknown', 'judged nothing');
  if (broken === 0) return chip('yes', `holds for ${digits(messages)}`);
  const amount = `${digits(broken)} of ${digits(messages)}`;
  return chip(finding && !finding.waived ? 'no' : 'unknown', `broken by ${amount}`);
}

export function ruleTable(
  request: PageRequest,
  title: string,
  rules: RuleResult[],
  size?: number,
): unknown {
  function explain({ broken, finding }: RuleResult): unknown {
    if (!finding) return broken > 0 && html`<div class="soft">No live version has this rule.</div>`;
    const { fix, waived } = finding;
    return html`<div>${findingLine(finding)}</div>
      <div class="soft">${waived ? `Waived until ${waived.expires}: ${waived.reason}` : fix}</div>`;
  }
  return listing(request, {
    id: 'conversations',
    title,
    headings: ['State', ...ROUTE_HEADINGS, 'Rule', 'First seen'],
    items: rules.toSorted((a, b) => b.broken - a.broken),
    cellsOf: (result) => [
      ruleChip(result),
      ...routeCells(request, result),
      html`<code>${result.rule}</code>${explain(result)}`,
      result.firstSeen && moment(result.firstSeen),
    ],
    size,
  });
}

/** `summaries` has the newest first. Each pact's summary repeats the shifts of its route. */
export function shiftTable(request: PageRequest, summaries: ReplaySummary[]): unknown {
  const all = summaries.toReversed().flatMap((summary) =>
    (summary.shifts ?? []).map((shift) => {
      const key = `${routeKey(shift)} ${shift.kind} ${shift.path}`;
      return [key, { shift, summary }] as const;
    }),
  );
  return listing(request, {
    id: 'shifts',
    title: 'Shifts',
    note: 'What the messages carry has changed since a baseline, in a way that no schema shows.',
    headings: ['Kind', ...ROUTE_HEADINGS, 'Shift', 'Last seen'],
    items: [...new Map(all).values()],
    cellsOf: ({ shift, summary }) => [
      chip(shift.severity === 'error' ? 'no' : 'unknown', shift.kind),
      agentLink(request, shift.from),
      agentLink(request, shift.to),
      // The shift's own route may have had no traffic.
      link(routeUrl(request, summary), code(shift.type)),
      html`${pathOf(shift)} ${shift.message}
        <div class="soft">${shift.fix}</div>`,
      moment(summary.window.end),
    ],
  });
}

export const describeAmount = ({ rejected, messages }: ObservedEvidence): string =>
  `${digits(rejected)} of ${count(messages, 'message')}`;
