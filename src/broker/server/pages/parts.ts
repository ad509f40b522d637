import { html } from 'hono/html';
import { shortCommits } from '../../protocol/short-commits.ts';
import type { Finding } from '../../../model/finding.ts';
import { formatPath } from '../../../model/format.ts';
import type { Route } from '../../../model/route.ts';
import { count, printable } from '../../../support/text.ts';
import { type Answer, worstFirst } from '../../../model/outcome.ts';

/** HTML in which every interpolated value was escaped. */
export type Markup = ReturnType<typeof html>;

export type Tone = Answer | 'none';

/** Pages link to one another by relative addresses, so that they work below any path. */
export function pageUrl(page: string, query: Record<string, string | undefined> = {}): string {
  const given = Object.entries(query).filter(
    (entry): entry is [string, string] => entry[1] !== undefined,
  );
  return `./${page}${given.length > 0 ? `?${new URLSearchParams(given).toString()}` : ''}`;
}

export function shorten(text: string, length: number): string {
  const characters = Array.from(printable(text));
  return characters.length > length
    ? `${characters.slice(0, length - 1).join('')}…`
    : characters.join('');
}

const MARKS: Record<Tone, string> = { yes: '✓ ', no: '✗ ', unknown: '? ', none: '' };

export const ANSWER_WORDS: Record<Answer, string> = {
  yes: 'Compatible',
  no: 'Broken',
  unknown: 'Unknown',
};

export const worse = (a: Answer, b: Answer): Answer => (worstFirst(a, b) < 0 ? a : b);

export const chip = (tone: Tone, text: string): Markup =>
  html`<span class="chip ${tone}">${MARKS[tone]}${text}</span>`;

export const answerChip = (answer: Answer): Markup => chip(answer, ANSWER_WORDS[answer]);

export const shortVersion = (version: string): string => shorten(shortCommits(version), 24);

export function versionLabel(version: string | undefined): Markup {
  return html`<span class="version" title="${version}"
    >${version === undefined ? 'absent' : shortVersion(version)}</span
  >`;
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

export function tiles(figures: [amount: number, noun: string, tone?: Tone][]): Markup {
  return html`<div class="tiles">
    ${figures.map(
      ([amount, noun, tone]) =>
        html`<div class="card ${amount > 0 ? tone : ''}">
          <strong>${amount.toLocaleString('en')}</strong> ${noun}
        </div>`,
    )}
  </div>`;
}

const MAX_TABLE_ROWS = 2000;

export function table(headings: string[], rows: unknown[][]): Markup {
  const hidden = rows.length - MAX_TABLE_ROWS;
  const rowOf = (cells: unknown[]): Markup =>
    html`<tr>
      ${cells.map((cell) => html`<td>${cell}</td>`)}
    </tr>`;
  return html`<div class="scroll">
      <table>
        <thead>
          <tr>
            ${headings.map((heading) => html`<th>${heading}</th>`)}
          </tr>
        </thead>
        <tbody>
          ${rows.slice(0, MAX_TABLE_ROWS).map(rowOf)}
        </tbody>
      </table>
    </div>
    ${hidden > 0 && html`<p class="soft">And ${count(hidden, 'more row')}.</p>`}`;
}

function findingItem(finding: Finding & { count?: number }): Markup {
  const { severity, path, code, message, fix, waived } = finding;
  return html`<li class="${severity === 'error' ? 'no' : 'unknown'}">
    <code>${formatPath(path)}</code> ${message} <span class="version">${code}</span>
    ${finding.count !== undefined && chip('none', count(finding.count, 'message'))}
    ${fix && html`<p><strong>Fix:</strong> ${fix}</p>`}
    ${waived && html`<p class="soft">Waived until ${waived.expires}: ${waived.reason}</p>`}
  </li>`;
}

export function findingList(
  findings: readonly (Finding & { count?: number })[],
): Markup | undefined {
  return findings.length > 0
    ? html`<ul class="findings">
        ${findings.map(findingItem)}
      </ul>`
    : undefined;
}

export function emptyState(text: string, command?: string): Markup {
  return html`<div class="card empty">
    <p>${text}</p>
    ${command && html`<pre>${command}</pre>`}
  </div>`;
}
