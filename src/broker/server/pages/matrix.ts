import { html } from 'hono/html';
import { isError } from '../../../model/finding.ts';
import { count } from '../../../support/text.ts';
import { type JudgedRow, type MatrixVerdict, answerOf } from '../decisions/verdict.ts';
import type { Version } from '../model.ts';
import { askMatrix } from '../operations/matrix.ts';
import { found } from '../refusal.ts';
import { listPacticipants } from '../store/pacticipants.ts';
import { distinct, listVersions, pickVersions } from '../store/versions.ts';
import { checkUrl, contractUrl, endsOf, ownerNote, rejectionNotes } from './check.ts';
import { chooser, heading, type Page } from './layout.ts';
import { agentIn, environmentIn, versionIn } from './lookups.ts';
import {
  chip,
  emptyState,
  findingList,
  link,
  links,
  liveChips,
  type Markup,
  shortVersion,
  agentAt,
} from './parts.ts';
import { evidenceCells, stateChip, stateOf, worstStateFirst } from './states.ts';
import { fleetStatusOf } from './fleet-status.ts';
import { listing } from './tables.ts';
import type { PageRequest } from './page-request.ts';

const LISTED_VERSIONS = 50;
const [LISTED_REASONS, LISTED_FINDINGS] = [10, 3];

function reasonOf(request: PageRequest, row: JudgedRow): Markup {
  const errors = row.evidence.routes
    .flatMap(({ tested, proved, observed }) => [tested, proved, observed])
    .flatMap(({ findings }) => findings.filter(isError));
  const hidden = errors.length - LISTED_FINDINGS;
  const more = hidden > 0 ? `See ${count(hidden, 'more finding')}` : 'See why';
  return html`<li>
    ${shortVersion(row.evidence.reason)} ${link(checkUrl(request, row), more)}
    ${findingList(errors.slice(0, LISTED_FINDINGS))}
  </li>`;
}

async function verdictCard(
  request: PageRequest,
  version: Version,
  verdict: MatrixVerdict,
): Promise<Markup> {
  const { environment } = request.query;
  const { rows } = verdict;
  const who = `${version.pacticipant} ${shortVersion(version.number)}`;
  const where = environment ? `to ${environment}` : 'beside the newest versions';
  const answer = answerOf(verdict);
  const [word, sentence] = {
    yes: [
      'Yes',
      `${who} can be deployed ${where}.${rows.length === 0 ? ' It has no counterpart there.' : ''}`,
    ],
    no: ['No', `${who} cannot be deployed ${where}.`],
    unknown: ['Unknown', `There is too little evidence that ${who} can be deployed ${where}.`],
  }[answer] as [string, string];
  const inTheWay = rows.filter(({ evidence }) => evidence.answer !== 'yes');
  const shown = inTheWay.slice(0, LISTED_REASONS);
  const hidden = inTheWay.length - shown.length;
  return html`<section class="card callout ${answer}">
    <p>${chip(answer, word)} ${sentence}${liveChips(version)}</p>
    ${
      shown.length > 0 &&
      html`<ul class="reasons">
        ${shown.map((row) => reasonOf(request, row))}
      </ul>`
    }
    ${hidden > 0 && html`<p>And ${count(hidden, 'more pair')}, in the table below.</p>`}
    ${rows.flatMap(rejectionNotes)} ${await ownerNote(request, shown)}
  </section>`;
}

function pairTable(request: PageRequest, rows: JudgedRow[]): Markup | false {
  const stated = rows.map((row) => ({ row, state: stateOf(row.evidence) }));
  return listing(request, {
    id: 'pairs',
    headings: ['State', 'Sender', 'Receiver', 'Tested', 'Proved', 'Observed', 'Details'],
    items: stated.sort((a, b) => worstStateFirst(a.state, b.state)),
    cellsOf: ({ row, state }) => [
      stateChip(state),
      ...endsOf(row).map(([agent, version]) => agentAt(request, agent, version)),
      ...evidenceCells(row.evidence),
      links([
        link(checkUrl(request, row), 'Evidence'),
        row.pact && link(contractUrl(request, row.pact), 'Contract'),
      ]),
    ],
  });
}

/** The version that is asked about, and those that the form offers. */
async function versionsOf(request: PageRequest): Promise<{ version: Version; offered: Version[] }> {
  const { db } = request.broker;
  const agent = await agentIn(request, 'agent');
  const [newest, live] = await Promise.all([
    listVersions(db, agent, { limit: LISTED_VERSIONS }),
    pickVersions(db, [agent], { by: 'environment' }),
  ]);
  // The form still holds the last agent's version when another agent is chosen.
  const { version: number, versionOf = agent } = request.query;
  const version =
    number && versionOf === agent
      ? await versionIn(request, agent, 'version')
      : found(newest[0], `version of ${agent}`);
  return { version, offered: distinct([...newest, ...live, version]) };
}

function choiceOf({ number, environments }: Version): [string, string] {
  const places = environments.map(({ name }) => name).join(', ');
  return [number, `${shortVersion(number)}${places && ` (live in ${places})`}`];
}

/** Pairs of versions with their evidence; for one agent, the answer of `can-i-deploy`. */
export async function matrixPage(request: PageRequest): Promise<Page> {
  const { broker, query } = request;
  const { all, chosen } = await environmentIn(request, query.environment ?? '');
  const environment = chosen?.name;
  const agents = await listPacticipants(broker.db);
  const { version, offered = [] } = query.agent ? await versionsOf(request) : {};
  let answer: unknown;
  if (version) {
    const selectors = [{ pacticipant: version.pacticipant, version: version.number }];
    const verdict = await askMatrix(broker, { selectors, environment, latest: !environment });
    answer = [await verdictCard(request, version, verdict), pairTable(request, verdict.rows)];
  } else {
    const { rows } = await fleetStatusOf(request, chosen);
    answer = pairTable(request, rows) || emptyState('There is no pair of versions to show.');
  }
  const named = ({ name }: { name: string }): [string, string] => [name, name];
  // Back may bring back choices that the answer is not for. The style sheet then hides the answer.
  return {
    title: 'Matrix',
    section: 'matrix',
    body: html`${heading('Matrix', 'Which versions work together. Choose an agent to ask whether it can be deployed.')}
      <form class="row question" id="question" autocomplete="off">
        ${chooser('Agent', 'agent', [['', 'All agents'], ...agents.map(named)], version?.pacticipant)}
        ${version && chooser('Version', 'version', offered.map(choiceOf), version.number)}
        ${chooser('Against', 'environment', [['', 'Newest versions'], ...all.map(named)], environment)}
        ${version && html`<input type="hidden" name="versionOf" value="${version.pacticipant}" />`}
        <button>Show</button>
      </form>
      <p class="card empty unasked">
        Press Show for the answer to these choices, or
        <input type="reset" form="question" value="go back to the last ones" />
      </p>
      <div class="stack answer">${answer}</div>`,
  };
}
