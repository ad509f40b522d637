import { html } from 'hono/html';
import {
  describeObserved,
  describeProved,
  describeProvenance,
  describeTested,
} from '../../protocol/evidence-words.ts';
import type { RouteEvidence, RowEvidence } from '../../protocol/extras.ts';
import { heading, link, type Page } from './layout.ts';
import {
  answerChip,
  arrow,
  chip,
  findingList,
  jsonBlock,
  type Markup,
  pageUrl,
  type Tone,
  versionLabel,
} from './parts.ts';
import { worstFirst } from '../../../model/outcome.ts';
import type { JudgedRow } from '../decisions/verdict.ts';
import type { Content, Pairing } from '../model.ts';

export interface CheckView extends JudgedRow {
  /** What a stock verifier said of its failure, in its own form. */
  stockReport?: unknown;
}

type EvidenceKind = 'tested' | 'proved' | 'observed';
type Status = RouteEvidence[EvidenceKind]['status'];

const KINDS: EvidenceKind[] = ['tested', 'proved', 'observed'];

// The worst comes first.
const STATUSES = new Map<Status, [Tone, string]>([
  ['failed', ['no', 'failed']],
  ['uncompared', ['unknown', 'not compared']],
  ['unvalidated', ['unknown', 'not validated']],
  ['unexplained', ['unknown', 'not compared']],
  ['stale', ['unknown', 'failed earlier']],
  ['unreplayed', ['unknown', 'not replayed']],
  ['unexpected', ['unknown', 'not expected']],
  ['given-up', ['unknown', 'given up']],
  ['waived', ['unknown', 'waived']],
  ['rejected', ['unknown', 'drifting']],
  ['undecided', ['unknown', 'undecided']],
  ['none', ['none', 'none']],
  ['example-only', ['yes', 'example only']],
  ['passed', ['yes', 'passed']],
  ['proved', ['yes', 'proved']],
  ['clean', ['yes', 'clean']],
]);

function worstStatus(statuses: readonly Status[]): [Tone, string] {
  return [...STATUSES].find(([status]) => statuses.includes(status))?.[1] ?? ['none', 'none'];
}

/** A table cell for each kind of evidence, showing the worst of these routes. */
export function evidenceCells({
  answer,
  routes,
}: Pick<RowEvidence, 'answer' | 'routes'>): Markup[] {
  // A stock verifier's result is about the whole pact, so it comes without routes.
  const whole = ({ yes: 'example-only', no: 'failed', unknown: 'none' } as const)[answer];
  return KINDS.map((kind) => {
    const statuses =
      routes.length === 0 && kind === 'tested'
        ? [whole]
        : routes.map((route) => route[kind].status);
    const [tone, word] = worstStatus(statuses);
    return tone === 'none' ? html`<span class="soft">–</span>` : chip(tone, word);
  });
}

export function checkUrl(
  { consumer, providerName, provider }: Pairing,
  environment?: string,
): string {
  return pageUrl('check', {
    consumer: consumer.pacticipant,
    consumerVersion: consumer.number,
    provider: providerName,
    providerVersion: provider?.number,
    environment,
  });
}

export const contractUrl = ({ consumer, provider, sha }: Content): string =>
  pageUrl('contract', { consumer, provider, content: sha });

function routeCard(route: RouteEvidence): Markup {
  const { tested, proved, observed, states, answer } = route;
  const witness =
    proved.witness !== undefined &&
    html`<h3>Witness: the sender may send this</h3>
      ${jsonBlock(proved.witness)}`;
  const provenance = tested.provenance?.map(
    (each) => html`<p class="soft">${describeProvenance(each)}</p>`,
  );
  const entry = (kind: EvidenceKind, words: string, more?: unknown): Markup =>
    html`<dt>${kind}</dt>
      <dd>
        <span class="toned ${worstStatus([route[kind].status])[0]}">${words}</span
        >${findingList(route[kind].findings)}${more}
      </dd>`;
  return html`<section class="card">
    <div class="row spread">
      <h2>${route.type} <span class="soft">${arrow(route)}</span></h2>
      ${answerChip(answer)}
    </div>
    ${states.length > 0 && html`<p class="soft">Given ${states.join(' and ')}</p>`}
    <dl class="evidence">
      ${entry('tested', describeTested(tested), provenance)}
      ${entry('proved', describeProved(proved), witness)}
      ${entry('observed', describeObserved(observed))}
    </dl>
  </section>`;
}

/** All the evidence on one pair of versions, each failure with its fix. */
export function checkPage(check: CheckView, environment?: string): Page {
  const { consumer, providerName, provider, pact, evidence } = check;
  const title = html`${consumer.pacticipant} ${versionLabel(consumer.number)}
    <span class="soft">with</span> ${providerName} ${versionLabel(provider?.number)}`;
  return {
    title: `${consumer.pacticipant} with ${providerName}`,
    section: 'matrix',
    environment,
    body: html`${heading(title, environment ? `The evidence for ${environment}.` : 'The evidence, without traffic.', pact && link(contractUrl(pact.content), 'See the contract'))}
      <section class="card callout ${evidence.answer}">
        <p>${answerChip(evidence.answer)} ${evidence.reason}</p>
        ${
          evidence.command &&
          html`<h3>To settle it</h3>
            <pre>${evidence.command}</pre>`
        }
        ${
          check.stockReport !== undefined &&
          html`<h3>The verifier's report</h3>
            ${jsonBlock(check.stockReport)}`
        }
      </section>
      ${evidence.routes.toSorted((a, b) => worstFirst(a.answer, b.answer)).map(routeCard)}`,
  };
}
