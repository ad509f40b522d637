import { html } from 'hono/html';
import {
  describeObserved,
  describeProved,
  describeProvenance,
  describeTested,
} from '../../protocol/evidence-words.ts';
import type { RouteEvidence } from '../../protocol/extras.ts';
import type { Route } from '../../../model/route.ts';
import { owns } from '../access/actor.ts';
import { ownersOf } from '../access/owners.ts';
import type { JudgedRow } from '../decisions/verdict.ts';
import type { Pairing, StoredPact, Version } from '../model.ts';
import { askMatrix } from '../operations/matrix.ts';
import { findResult } from '../store/results.ts';
import { settlement } from './commands.ts';
import { heading, type Page } from './layout.ts';
import { agentIn, environmentIn, NotFound, versionIn } from './lookups.ts';
import {
  arrow,
  findingList,
  link,
  links,
  liveChips,
  type Markup,
  ownerOf,
  routeUrl,
  shortVersion,
  agentAt,
  card,
  remark,
  titledJson,
} from './parts.ts';
import {
  type EvidenceKind,
  stateChip,
  stateOf,
  STATES,
  toneOf,
  worstStateFirst,
  routeState,
} from './states.ts';
import { receivedRoutes } from './fleet-status.ts';
import { describeAmount, mostFrequentFirst } from './traffic.ts';
import { urlOf, type PageRequest } from './page-request.ts';

export function checkUrl(
  request: PageRequest,
  { consumer, providerName, provider }: Pairing,
): string {
  return urlOf(request, 'check', {
    consumer: consumer.pacticipant,
    consumerVersion: consumer.number,
    provider: providerName,
    providerVersion: provider?.number,
  });
}

/** By version, since many versions may share one content. */
export function contractUrl(request: PageRequest, { content, versionNumber }: StoredPact): string {
  const { consumer, provider } = content;
  return urlOf(request, 'contract', { consumer, provider, version: versionNumber });
}

type End = [agent: string, version: Version | undefined];

/** The sender and then the receiver. Of a call, that is the caller and then the callee. */
export function endsOf({ consumer, providerName, provider, evidence }: JudgedRow): [End, End] {
  const ends: [End, End] = [
    [providerName, provider],
    [consumer.pacticipant, consumer],
  ];
  return evidence.routes[0]?.from === consumer.pacticipant ? [ends[1], ends[0]] : ends;
}

/** Says what a yes leaves out: the gate blocks only what a deployment would make worse. */
export function rejectionNotes({ evidence }: JudgedRow): Markup[] {
  const rejecting = evidence.routes.filter((route) => routeState(route) === 'rejecting');
  const sentences = rejecting.map(
    (route) => `${arrow(route)} ${route.type}: ${describeAmount(route.observed)} rejected`,
  );
  return [...new Set(sentences)].map(
    (sentence) =>
      html`<p>
        <span class="toned no">${sentence}.</span> That blocks no deployment, since it happens
        without one too.
      </p>`,
  );
}

export async function ownerNote(request: PageRequest, rows: JudgedRow[]): Promise<Markup | false> {
  const names = rows.flatMap(({ consumer, providerName }) => [providerName, consumer.pacticipant]);
  const owners = [...(await ownersOf(request.broker.db, names)).values()];
  return (
    owners.length > 0 &&
    html`<h3>Owners</h3>
      ${owners.map((owner) => html`<p>${owner.agent}: ${ownerOf(request, owner)}</p>`)}`
  );
}

function routeCard(request: PageRequest, route: RouteEvidence, received: Route): Markup {
  const { tested, proved, observed, states, conversationRule } = route;
  const witness = titledJson('Witness: the sender may send this', proved.witness);
  const provenance = tested.provenance?.map((each) => remark(describeProvenance(each)));
  const entry = (kind: EvidenceKind, words: string, more: unknown[]): Markup =>
    html`<dt>${kind}</dt>
      <dd><span class="toned ${toneOf(route, kind)}">${words}</span>${more}</dd>`;
  const hasTraffic = observed.messages > 0 && observed.status !== 'stale';
  const entries = [
    !conversationRule && [
      entry('tested', describeTested(tested), [findingList(tested.findings), provenance]),
      entry('proved', describeProved(proved), [findingList(proved.findings), witness]),
    ],
    entry('observed', describeObserved(observed), [
      hasTraffic && html` · ${link(routeUrl(request, received), 'Over time')}`,
      findingList(mostFrequentFirst(observed), observed.status === 'rejected'),
    ]),
  ];
  return card(route.type, arrow(route), stateChip(routeState(route)), [
    remark(states.length > 0 && `Given ${states.join(' and ')}`),
    remark(conversationRule && `Conversation rule ${conversationRule}`),
    html`<dl class="evidence">${entries}</dl>`,
  ]);
}

async function findRow(request: PageRequest, environment?: string): Promise<JudgedRow> {
  const consumer = await versionIn(request, await agentIn(request, 'consumer'), 'consumerVersion');
  const { provider: name = '', providerVersion } = request.query;
  const provider = providerVersion
    ? await versionIn(request, await agentIn(request, 'provider'), 'providerVersion')
    : undefined;
  const selectors = [consumer, provider].flatMap((version) =>
    version ? { pacticipant: version.pacticipant, version: version.number } : [],
  );
  const query = { selectors, environment, latest: !environment };
  const { rows } = await askMatrix(request.broker, query);
  const own = rows.filter((row) => row.consumer.id === consumer.id);
  const row = own.find(
    (each) => each.providerName === name && (!provider || each.provider?.id === provider.id),
  );
  if (row) return row;
  // A sender that is known only from traffic has a row, and is no agent of the broker.
  await agentIn(request, 'provider');
  throw new NotFound(
    `pact of ${consumer.pacticipant} ${shortVersion(consumer.number)} with ${name}`,
    name,
    own.map(({ providerName }) => providerName),
    (other) =>
      checkUrl(
        request,
        own.find(({ providerName }) => providerName === other)!,
      ),
  );
}

function samplesLink(request: PageRequest, row: JudgedRow): Markup | undefined {
  const { actor } = request;
  const { providerName: sender, provider, consumer, evidence } = row;
  // A stranger is asked for credentials there.
  const mayRead =
    actor.role === 'stranger' || owns(actor, sender) || owns(actor, consumer.pacticipant);
  if (!provider || !mayRead || evidence.routes.every(({ tested }) => tested.samples === 0))
    return undefined;
  const query = { sender, version: provider.number, receiver: consumer.pacticipant };
  return link(urlOf(request, 'samples', query), 'Kept samples');
}

/** All the evidence on one pair of versions, each failure with its fix. */
export async function checkPage(request: PageRequest): Promise<Page> {
  const environment = (await environmentIn(request, request.query.environment ?? '')).chosen?.name;
  const row = await findRow(request, environment);
  const { pact, result, evidence } = row;
  const isStockFailure = result?.success === false && !result.interactions;
  const failure =
    pact && isStockFailure
      ? await findResult(request.broker.db, pact.content, result.id)
      : undefined;
  const received = await receivedRoutes(request.broker, row);
  const cards = [...evidence.routes.entries()]
    .sort(([, a], [, b]) => worstStateFirst(routeState(a), routeState(b)))
    .map(([index, route]) => routeCard(request, route, received[index]!));
  const ends = endsOf(row);
  const [sender, receiver] = ends.map(
    ([agent, version]) => html`${agentAt(request, agent, version)}${liveChips(version)}`,
  );
  const state = stateOf(evidence);
  return {
    title: arrow({ from: ends[0][0], to: ends[1][0] }),
    section: 'matrix',
    body: html`${heading(
        html`${sender} <span class="soft">→</span> ${receiver}`,
        environment ? `The evidence for ${environment}.` : 'The evidence, without traffic.',
        links([
          pact && link(contractUrl(request, pact), 'See the contract'),
          samplesLink(request, row),
        ]),
      )}
      <section class="card callout ${STATES[state][0]}">
        <p>${stateChip(state)} ${shortVersion(evidence.reason)}</p>
        ${rejectionNotes(row)} ${evidence.command && settlement(request, evidence.command)}
        ${titledJson("The verifier's report", failure?.details.testResults)}
        ${await ownerNote(request, [row])}
      </section>
      ${cards}`,
  };
}
