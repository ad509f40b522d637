import { html } from 'hono/html';
import { formatPath } from '../../../model/format.ts';
import type { Interaction, Pact, Part } from '../../../contracts/pact/model.ts';
import {
  type FieldAllowance,
  type ContractChange,
  newAllowance,
  changesBetween,
  fieldsOf,
  givenOf,
  partsOf,
} from './changes.ts';
import { contractUrl } from './check.ts';
import { heading, link, type Page } from './layout.ts';
import {
  chip,
  emptyState,
  jsonBlock,
  type Markup,
  moment,
  pageUrl,
  shortVersion,
  table,
  versionLabel,
} from './parts.ts';
import { count } from '../../../support/text.ts';
import type { StoredPact } from '../model.ts';

export interface ContractView {
  /** Newest first. */
  history: StoredPact[];
  shown: StoredPact;
  pact: Pact;
  previous?: { revision: StoredPact; pact: Pact };
}

function partSection(role: string, part: Part, allowance: FieldAllowance): Markup {
  const fields = fieldsOf(part, allowance).map(
    ({ path, when, type, isRequired, rules, description }) => [
      html`<code>${formatPath(path)}</code>${when && html`<div class="soft">when ${when}</div>`}`,
      type,
      isRequired ? 'required' : !path.endsWith('/*') && html`<span class="soft">optional</span>`,
      html`${description && html`<div>${description}</div>`}<span class="soft"
          >${rules.join(' · ')}</span
        >`,
    ],
  );
  return html`${role && html`<h3>${role}</h3>`}
  ${fields.length > 0 && table(['Field', 'Type', 'Presence', 'Notes'], fields)}
  ${
    part.examples.length > 0 &&
    html`<h3>${role} ${part.examples.length > 1 ? 'examples' : 'example'}</h3>
      ${part.examples.map(jsonBlock)}`
  }`;
}

function interactionCard(interaction: Interaction, allowance: FieldAllowance): Markup {
  const { type, kind, origin, stockReason, source } = interaction;
  const request =
    interaction.kind === 'http' &&
    `${interaction.http.method} ${interaction.http.path} → ${interaction.http.status}`;
  return html`<section class="card">
    <div class="row spread">
      <h2>${type} <span class="soft">${givenOf(interaction)}</span></h2>
      ${chip('none', request || kind)}
    </div>
    ${origin === 'lifted' && html`<p class="soft">These fields are worked out from the example and its matching rules.</p>`}
    ${stockReason && html`<p class="soft">There is no list of fields, as ${stockReason}.</p>`}
    ${partsOf(interaction).map(([role, part]) => partSection(role, part, allowance))}
    <details>
      <summary>As published</summary>
      ${jsonBlock(source)}
    </details>
  </section>`;
}

function changesCard(changes: ContractChange[], since: StoredPact): Markup {
  const rows = changes.map(({ kind, message, path, before, after }) => [
    chip('none', kind),
    message,
    path === undefined ? '' : html`<code>${formatPath(path)}</code>`,
    html`<span class="soft">${before}</span>`,
    after,
  ]);
  const earlier = link(contractUrl(since.content), shortVersion(since.versionNumber));
  return html`<section class="card flush">
    <h2>Changes since version ${earlier}</h2>
    ${rows.length > 0 ? table(['Change', 'Message', 'Field', 'Before', 'Now'], rows) : html`<p class="soft">No interaction differs.</p>`}
  </section>`;
}

export function contractPage({ history, shown, pact, previous }: ContractView): Page {
  const { consumer, provider } = shown.content;
  const version = shown.versionNumber;
  const allowance = newAllowance();
  const cards = pact.interactions.flatMap((each) =>
    allowance.fields > 0 ? [interactionCard(each, allowance)] : [],
  );
  const hidden = pact.interactions.length - cards.length;
  const revisions = history.map(
    (revision) =>
      html`<li>
        ${link(contractUrl(revision.content), html`<strong>${shortVersion(revision.versionNumber)}</strong><br /><span class="soft">${moment(revision.created)}</span>`, revision.content.id === shown.content.id)}
      </li>`,
  );
  return {
    title: `${consumer} expects of ${provider}`,
    section: 'contracts',
    body: html`${heading(
        html`${consumer} ${versionLabel(version)} <span class="soft">expects of</span> ${provider}`,
        count(pact.interactions.length, 'interaction'),
        link(pageUrl('matrix', { agent: consumer, version }), 'Can it be deployed?'),
      )}
      <div class="columns">
        <div class="stack">
          ${previous && changesCard(changesBetween(previous.pact, pact), previous.revision)}
          ${cards} ${hidden > 0 && emptyState(`And ${count(hidden, 'more interaction')}.`)}
        </div>
        <aside class="card">
          <h2>History</h2>
          <p class="soft">Versions in which it changed.</p>
          <ol class="history">
            ${revisions}
          </ol>
        </aside>
      </div>`,
  };
}

export function contractsPage(newest: StoredPact[], environment?: string): Page {
  const rows = newest.map((revision) => [
    link(
      contractUrl(revision.content),
      html`${revision.content.consumer}
        <span class="soft">expects of</span> ${revision.content.provider}`,
    ),
    versionLabel(revision.versionNumber),
    moment(revision.created),
  ]);
  return {
    title: 'Contracts',
    section: 'contracts',
    environment,
    body: html`${heading('Contracts', 'What each receiver or caller expects, in its newest pact.')}
    ${rows.length > 0 ? html`<section class="card flush">${table(['Contract', 'Version', 'Published'], rows)}</section>` : emptyState('No pact has been published. After the contract tests, run:', 'agent-pact publish')}`,
  };
}
