import { html } from 'hono/html';
import { checkUrl, contractUrl, evidenceCells } from './check.ts';
import { chooser, heading, link, type Page } from './layout.ts';
import {
  answerChip,
  chip,
  emptyState,
  type Markup,
  shortVersion,
  table,
  versionLabel,
} from './parts.ts';
import { type Answer, worstFirst } from '../../../model/outcome.ts';
import type { JudgedRow } from '../decisions/verdict.ts';

export interface MatrixView {
  agents: string[];
  environments: string[];
  /** The chosen agent's newest versions. */
  versions: string[];
  agent?: string;
  version?: string;
  environment?: string;
  /** Present once an agent is chosen. */
  answer?: Answer;
  checks: JudgedRow[];
}

function verdict({ agent, version = '', environment, checks }: MatrixView, answer: Answer): Markup {
  const who = `${agent} ${shortVersion(version)}`;
  const where = environment ? `to ${environment}` : 'beside the newest versions';
  const [word, sentence] = {
    yes: [
      'Yes',
      `${who} can be deployed ${where}.${checks.length === 0 ? ' It has no counterpart there.' : ''}`,
    ],
    no: ['No', `${who} cannot be deployed ${where}.`],
    unknown: ['Unknown', `There is too little evidence that ${who} can be deployed ${where}.`],
  }[answer] as [string, string];
  return html`<section class="card callout ${answer}">
    <p>${chip(answer, word)} ${sentence}</p>
  </section>`;
}

/** Pairs of versions with their evidence; for one agent, the answer of `can-i-deploy`. */
export function matrixPage(view: MatrixView): Page {
  const { agents, environments, versions, agent, version, environment, answer, checks } = view;
  const rows = checks
    .toSorted(
      (a, b) =>
        worstFirst(a.evidence.answer, b.evidence.answer) ||
        a.consumer.pacticipant.localeCompare(b.consumer.pacticipant),
    )
    .map((check) => [
      answerChip(check.evidence.answer),
      html`${check.consumer.pacticipant} ${versionLabel(check.consumer.number)}`,
      html`${check.providerName} ${versionLabel(check.provider?.number)}`,
      ...evidenceCells(check.evidence),
      html`${link(checkUrl(check, environment), 'Evidence')}
      ${check.pact && html`· ${link(contractUrl(check.pact.content), 'Contract')}`}`,
    ]);
  const headings = ['State', 'Consumer', 'Provider', 'Tested', 'Proved', 'Observed', 'Details'];
  return {
    title: 'Matrix',
    section: 'matrix',
    environment,
    body: html`${heading('Matrix', 'Which versions work together. Choose an agent to ask whether it can be deployed.')}
      <form class="row">
        ${chooser('Agent', 'agent', 'All agents', agents, agent)}
        ${agent && chooser('Version', 'version', 'Newest', versions, version)}
        ${chooser('Against', 'environment', 'Newest versions', environments, environment)}
        ${agent && html`<input type="hidden" name="versionOf" value="${agent}" />`}
        <button>Show</button>
      </form>
      ${answer && verdict(view, answer)}
      ${rows.length > 0 ? html`<section class="card flush">${table(headings, rows)}</section>` : !answer && emptyState('There is no pair of versions to show.')}`,
  };
}
