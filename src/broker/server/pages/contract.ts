import { html } from 'hono/html';
import type { Interaction, Pact, Part } from '../../../contracts/pact/model.ts';
import { parsePact } from '../../../contracts/pact/parse-pact.ts';
import { formatPath } from '../../../model/format.ts';
import { count } from '../../../support/text.ts';
import type { Integration, StoredPact } from '../model.ts';
import { changedPacts, findBySha, pactHistory, pickPacts, readContent } from '../store/pacts.ts';
import { pickVersions, versionsById } from '../store/versions.ts';
import {
  type FieldAllowance,
  newAllowance,
  changesBetween,
  fieldsOf,
  givenOf,
  partsOf,
} from './changes.ts';
import { contractUrl } from './check.ts';
import { heading, type Page } from './layout.ts';
import { agentIn, NotFound, missing, versionIn } from './lookups.ts';
import {
  agentLink,
  chip,
  emptyState,
  jsonBlock,
  link,
  liveChips,
  type Markup,
  moment,
  shortVersion,
  versionLabel,
  card,
  code,
  remark,
  soft,
} from './parts.ts';
import { listing, table } from './tables.ts';
import { urlOf, type PageRequest } from './page-request.ts';
import { providersOf } from '../store/pacticipants.ts';

const [LISTED_NEWEST, LISTED_CHANGES] = [10, 50];

function partSection(role: string, part: Part, allowance: FieldAllowance): Markup {
  const fields = fieldsOf(part, allowance).map(
    ({ path, when, type, isRequired, rules, description }) => [
      html`<code>${formatPath(path)}</code>${when && html`<div class="soft">when ${when}</div>`}`,
      type,
      isRequired ? 'required' : !path.endsWith('/*') && soft('optional'),
      [description && html`<div>${description}</div>`, soft(rules.join(' · '))],
    ],
  );
  const rules = (part.expected?.rules ?? []).map(({ rule, message, fix }) => [
    code(rule),
    message,
    fix,
  ]);
  return html`${role && html`<h3>${role}</h3>`}
  ${fields.length > 0 && table(['Field', 'Type', 'Presence', 'Notes'], fields)}
  ${rules.length > 0 && table(['Rule', 'Message', 'Fix'], rules)}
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
  return card(type, givenOf(interaction), chip('none', request || kind), [
    remark(
      origin === 'lifted' && 'These fields are worked out from the example and its matching rules.',
    ),
    remark(stockReason && `There is no list of fields, as ${stockReason}.`),
    partsOf(interaction).map(([role, part]) => partSection(role, part, allowance)),
    html`<details>
      <summary>As published</summary>
      ${jsonBlock(source)}
    </details>`,
  ]);
}

const pactOf = async ({ broker }: PageRequest, { content }: StoredPact): Promise<Pact> =>
  parsePact(JSON.parse(await readContent(broker.db, content)));

/** The last change up to the version that is shown, which may have been made by an earlier one. */
async function changesCard(
  request: PageRequest,
  shown: StoredPact,
  pact: Pact,
): Promise<Markup | false> {
  const { db } = request.broker;
  const { consumer, provider, id } = shown.content;
  const earlier = { consumer, provider, limit: 1, before: shown.versionId };
  const [[previous], [different]] = await Promise.all([
    pactHistory(db, earlier),
    pactHistory(db, { ...earlier, otherThan: id }),
  ]);
  const versionLink = (revision: StoredPact): Markup =>
    link(contractUrl(request, revision), shortVersion(revision.versionNumber));
  const same =
    previous?.content.id === id &&
    html`<p class="card">This pact is the same as in version ${versionLink(previous)}.</p>`;
  if (!different) return same;
  const changes = listing(request, {
    id: 'changes',
    title: html`Changes since version ${versionLink(different)}`,
    headings: ['Change', 'Message', 'Field', 'Before', 'Now'],
    items: changesBetween(await pactOf(request, different), pact),
    cellsOf: ({ kind, message, path, before, after }) => [
      chip('none', kind),
      message,
      path === undefined ? '' : code(formatPath(path)),
      before && soft(before),
      after,
    ],
  });
  return html`${same}${changes || html`<p class="card">No interaction differs from version ${versionLink(different)}.</p>`}`;
}

async function historyCard(request: PageRequest, shown: StoredPact): Promise<Markup> {
  const { db } = request.broker;
  const { consumer, provider } = shown.content;
  const pair = { consumer, provider };
  const [changed, newest, live] = await Promise.all([
    changedPacts(db, pair),
    pactHistory(db, { ...pair, limit: LISTED_NEWEST }),
    pickPacts(db, pair, { by: 'environment' }),
  ]);
  // The changes that are listed end at the shown version, so that each can be reached.
  const nearby = changed.filter(({ versionId }) => versionId <= shown.versionId);
  const all = [
    ...newest,
    ...live,
    shown,
    ...[changed, nearby].flatMap((each) => each.slice(0, LISTED_CHANGES)),
  ];
  const listed = [...new Map(all.map((each) => [each.versionId, each])).values()];
  const versions = await versionsById(
    db,
    listed.map(({ versionId }) => versionId),
  );
  function describe({ versionId, content }: StoredPact): string {
    const at = changed.findIndex((each) => each.versionId === versionId);
    if (at < 0) return 'unchanged';
    if (at === changed.length - 1) return 'first';
    const again = changed.slice(at + 1).find((each) => each.content.id === content.id);
    return again ? `reverts to ${shortVersion(again.versionNumber)}` : 'changed';
  }
  const items = listed
    .sort((a, b) => b.versionId - a.versionId)
    .map((revision) => {
      const { versionId, versionNumber, created } = revision;
      const text = html`<strong>${shortVersion(versionNumber)}</strong> ${describe(revision)}
        ${liveChips(versions.get(versionId))}<br /><span class="soft">${moment(created)}</span>`;
      return html`<li>
        ${link(contractUrl(request, revision), text, versionId === shown.versionId)}
      </li>`;
    });
  return html`<aside class="card">
    <h2>History</h2>
    <p class="soft">
      The newest and the live versions, and
      ${changed.length > LISTED_CHANGES ? `the nearest of its ${count(changed.length, 'change')}` : 'each change'}.
    </p>
    <ol class="history">
      ${items}
    </ol>
  </aside>`;
}

/** By its version or its content, or else the newest. */
async function findPact(request: PageRequest, pair: Integration): Promise<StoredPact> {
  const { db } = request.broker;
  const { consumer, provider } = pair;
  const history = await pactHistory(db, { ...pair, limit: LISTED_CHANGES });
  if (history.length === 0) {
    const others = (await providersOf(db, consumer)).filter((name) => name !== provider);
    throw missing(request, 'provider', `pact of ${consumer} with ${provider}`, others);
  }
  const { version, content: sha } = request.query;
  const name = version && (await versionIn(request, consumer, 'version')).number;
  const [pact] = name
    ? await pickPacts(db, pair, { by: 'number', name })
    : [sha ? await findBySha(db, { ...pair, sha }) : history[0]];
  if (pact) return pact;
  throw new NotFound(
    name
      ? `pact of ${consumer} ${shortVersion(name)} with ${provider}`
      : `pact of ${consumer} with ${provider} that has this content`,
    name ?? '',
    history.map(({ versionNumber }) => versionNumber),
    (other) => urlOf(request, 'contract', { ...pair, version: other }),
  );
}

export async function contractPage(request: PageRequest): Promise<Page> {
  const [consumer, provider] = [
    await agentIn(request, 'consumer'),
    await agentIn(request, 'provider'),
  ];
  const shown = await findPact(request, { consumer, provider });
  const [pact, live] = await Promise.all([
    pactOf(request, shown),
    pickVersions(request.broker.db, [consumer], { by: 'environment' }),
  ]);
  const version = shown.versionNumber;
  const allowance = newAllowance();
  const cards = pact.interactions.flatMap((each) =>
    allowance.fields > 0 ? [interactionCard(each, allowance)] : [],
  );
  const hidden = pact.interactions.length - cards.length;
  const liveNote = live.some(({ id }) => id === shown.versionId)
    ? 'This version is'
    : `This version is not live.${live.length > 0 ? ' Instead:' : ''}`;
  const liveOnes = live
    .sort((a, b) => Number(b.id === shown.versionId) - Number(a.id === shown.versionId))
    .map(
      (each) =>
        html` ${each.id !== shown.versionId && versionLabel(each.number)}${liveChips(each)}`,
    );
  return {
    title: `${consumer} expects of ${provider}`,
    section: 'contracts',
    body: html`${heading(
        html`${agentLink(request, consumer)} ${versionLabel(version)}
          <span class="soft">expects of</span> ${agentLink(request, provider)}`,
        html`${count(pact.interactions.length, 'interaction')}. ${liveNote}${liveOnes}`,
        link(urlOf(request, 'matrix', { agent: consumer, version }), 'Can it be deployed?'),
      )}
      <div class="columns">
        <div class="stack">
          ${await changesCard(request, shown, pact)} ${cards}
          ${hidden > 0 && emptyState(`And ${count(hidden, 'more interaction')}.`)}
        </div>
        ${await historyCard(request, shown)}
      </div>`,
  };
}
