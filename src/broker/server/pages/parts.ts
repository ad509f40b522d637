import { html } from 'hono/html';
import { shortCommits } from '../../protocol/short-commits.ts';
import type { AgentOwner } from '../../protocol/teams.ts';
import type { Finding } from '../../../model/finding.ts';
import { formatPath } from '../../../model/format.ts';
import type { Route } from '../../../model/route.ts';
import { count, printable } from '../../../support/text.ts';
import type { Answer } from '../../../model/outcome.ts';
import type { Version } from '../model.ts';
import { urlOf, type PageRequest } from './page-request.ts';
import type { ObservedFinding } from '../../protocol/extras.ts';

/** HTML in which every interpolated value was escaped. */
export type Markup = ReturnType<typeof html>;

export type Tone = Answer | 'none';

export const code = (text: unknown): Markup => html`<code>${text}</code>`;
export const soft = (content: unknown): Markup => html`<span class="soft">${content}</span>`;
export const pathOf = ({ path }: { path: string }): Markup => code(formatPath(path));

/** A card whose heading has a remark beside it, and a chip at its far end. */
export function card(title: unknown, beside: unknown, state: Markup, body: unknown): Markup {
  return html`<section class="card">
    <div class="row spread">
      <h2>${title} ${soft(beside)}</h2>
      ${state}
    </div>
    ${body}
  </section>`;
}

/** Nothing where the content is false or absent. */
export const remark = (content: unknown): unknown =>
  content && html`<p class="soft">${content}</p>`;

export function link(href: string, content: unknown, isCurrent = false): Markup {
  return html`<a href="${href}" ${isCurrent && html`aria-current="page"`}>${content}</a>`;
}

/** Some links in a line. What is false is left out. */
export function links(all: unknown[]): Markup {
  return html`<span class="links">${all.filter(Boolean).map((each) => html`${each} `)}</span>`;
}

export function shorten(text: string, length: number): string {
  const characters = Array.from(printable(text));
  return characters.length > length
    ? `${characters.slice(0, length - 1).join('')}…`
    : characters.join('');
}

export const digits = (amount: number): string => amount.toLocaleString('en');

/** Never 0% or 100% unless it is exactly so. */
export function share(part: number, whole: number): string {
  return (part / (whole || 1)).toLocaleString('en', {
    style: 'percent',
    maximumSignificantDigits: 3,
    roundingMode: 'floor',
  });
}

const MARKS: Record<Tone, string> = { yes: '✓ ', no: '✗ ', unknown: '? ', none: '' };

export const chip = (tone: Tone, text: string): Markup =>
  html`<span class="chip ${tone}">${MARKS[tone]}${text}</span>`;

/** Only commits are cut, so that what is shown can be typed into an address. */
export const shortVersion = (version: string): string => printable(shortCommits(version));

export function versionLabel(version: string | undefined): Markup {
  const text = version === undefined ? 'absent' : shortVersion(version);
  return html`<span class="version" title="${version}">${text}</span>`;
}

export function liveChips(version: Version | undefined): Markup[] {
  return (version?.environments ?? []).map(
    ({ name, reservedUntil }) =>
      html` <span class="chip live">${reservedUntil ? 'reserved' : 'live'} in ${name}</span>`,
  );
}

export const agentLink = (request: PageRequest, agent: string): Markup =>
  link(urlOf(request, '', { agent }), agent);

export const liveVersion = (version: Version): Markup =>
  html`${versionLabel(version.number)}${liveChips(version)}`;

export const agentAt = (
  request: PageRequest,
  agent: string,
  version: Version | undefined,
): Markup => html`${agentLink(request, agent)} ${versionLabel(version?.number)}`;

export const routeUrl = (request: PageRequest, { from, to, type }: Route): string =>
  urlOf(request, 'route', { from, to, type });

export function ownerOf(request: PageRequest, { team, contact }: AgentOwner): Markup {
  return html`${team && link(urlOf(request, '', { team }), team)}${team && contact && ', '}${contact}`;
}

export const arrow = ({ from, to }: Pick<Route, 'from' | 'to'>): string =>
  printable(`${from} → ${to}`);

export function moment(time: string): Markup {
  const iso = new Date(time).toISOString();
  return html`<time datetime="${iso}">${iso.slice(0, 16).replace('T', ' ')} UTC</time>`;
}

const MAX_JSON_LENGTH = 50_000;

export function jsonBlock(value: unknown): Markup {
  const text = JSON.stringify(value, null, 2);
  return html`<pre>
${text.length > MAX_JSON_LENGTH ? `${text.slice(0, MAX_JSON_LENGTH)}\n…` : text}</pre>`;
}

export type Figure = [amount: number | string, noun: string, tone?: Tone, href?: string];

export function tiles(figures: Figure[]): Markup {
  return html`<div class="tiles">
    ${figures.map(([amount, noun, tone, href]) => {
      const text = html`<strong>${amount.toLocaleString('en')}</strong> ${noun}`;
      return href && amount
        ? html`<a class="card ${tone}" href="${href}">${text}</a>`
        : html`<div class="card ${amount ? tone : ''}">${text}</div>`;
    })}
  </div>`;
}

export const titledJson = (title: string, value: unknown): Markup | false =>
  value !== undefined &&
  html`<h3>${title}</h3>
    ${jsonBlock(value)}`;

/** A finding's place, message and code, in one line. */
export const findingLine = (finding: Finding): Markup =>
  html`${pathOf(finding)} ${finding.message} <span class="version">${finding.code}</span>`;

type ShownFinding = Finding & Partial<ObservedFinding>;

function findingItem(finding: ShownFinding, isAlarm: boolean): Markup {
  const { severity, fix, waived, rule, firstSeen, lastSeen } = finding;
  return html`<li class="${severity === 'error' || (isAlarm && !waived) ? 'no' : 'unknown'}">
    ${findingLine(finding)}
    ${finding.count !== undefined && chip('none', count(finding.count, 'message'))}
    ${rule !== undefined && html`<p><strong>Rule:</strong> <code>${rule}</code></p>`}
    ${fix && html`<p><strong>Fix:</strong> ${fix}</p>`}
    ${firstSeen && html`<p class="soft">First seen ${moment(firstSeen)}, and last in the traffic up to ${moment(lastSeen ?? firstSeen)}</p>`}
    ${waived && html`<p class="soft">Waived until ${waived.expires}: ${waived.reason}</p>`}
  </li>`;
}

/** `isAlarm` is for traffic that is being rejected. The gate calls that a warning, since it blocks nothing. */
export function findingList(findings: readonly ShownFinding[], isAlarm = false): Markup | false {
  return (
    findings.length > 0 &&
    html`<ul class="findings">
      ${findings.map((finding) => findingItem(finding, isAlarm))}
    </ul>`
  );
}

export function emptyState(text: unknown, command?: string): Markup {
  return html`<div class="card empty">
    <p>${text}</p>
    ${command && html`<pre>${command}</pre>`}
  </div>`;
}
