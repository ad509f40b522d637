import type { SampleSet } from '../../protocol/kept-samples.ts';
import type { EventName } from '../../protocol/webhook-events.ts';
import { ownersOf } from '../access/owners.ts';
import type { InteractionOutline } from '../decisions/outline.ts';
import { coverAll, setsFor } from '../decisions/sample-match.ts';
import type {
  Integration,
  PairingFacts,
  StoredPact,
  Published,
  Version,
  VersionName,
} from '../model.ts';
import type { Db } from '../store/db.ts';
import { findPacticipant } from '../store/pacticipants.ts';
import { pactHistory, pickPacts, readContent, newestPacts } from '../store/pacts.ts';
import { factsOf } from '../store/pairings.ts';
import { findResult, type FullResult } from '../store/results.ts';
import { currentVersions, findVersion } from '../store/versions.ts';
import { listWebhooks, queueDelivery, storeUnjudged } from '../store/webhooks.ts';
import {
  type EventContext,
  parametersOf,
  type EventParty,
  type StoredEvents,
} from './parameters.ts';
import type { WebhookScope, Webhook, WebhookDefinition } from './webhook.ts';
import type { Broker } from '../broker.ts';

/** A write under way, and the webhooks that may want to hear of it. */
export interface Outbox extends Pick<Broker, 'db' | 'reader' | 'baseUrl'> {
  webhooks: readonly Webhook[];
  /** Gathers the events that wait for the gate's answer. */
  unjudged: StoredEvents;
}

export async function partyOf(db: Db, name: string, number?: string): Promise<EventParty> {
  const [agent, owners, version] = await Promise.all([
    findPacticipant(db, name),
    ownersOf(db, [name]),
    number === undefined ? undefined : findVersion(db, name, number),
  ]);
  return { name, labels: agent?.labels ?? [], owner: owners.get(name), version };
}

export async function contextOfPact(
  { db, baseUrl }: Pick<Broker, 'db' | 'baseUrl'>,
  pact: StoredPact,
  result?: FullResult,
  providerVersion = result?.providerVersion,
): Promise<EventContext & { pact: StoredPact }> {
  return {
    baseUrl,
    pact,
    consumer: await partyOf(db, pact.content.consumer, pact.versionNumber),
    provider: await partyOf(db, pact.content.provider, providerVersion),
    result: result && { id: result.id, success: result.success, buildUrl: result.details.buildUrl },
  };
}

export function concerns(webhook: WebhookDefinition, context: EventContext): boolean {
  const covers = ({ name, label }: WebhookScope = {}, role: keyof Integration): boolean =>
    (name === undefined || name === context[role].name) &&
    (label === undefined || context[role].labels.includes(label));
  return covers(webhook.consumer, 'consumer') && covers(webhook.provider, 'provider');
}

export const listenersOf = (webhooks: readonly Webhook[], ...wanted: EventName[]): Webhook[] =>
  webhooks.filter(({ events }) => events.some(({ name }) => wanted.includes(name)));

/** Queues the event for each webhook that wants it, inside a write. */
export async function announce(
  db: Db,
  webhooks: readonly Webhook[],
  event: EventName,
  context: EventContext,
): Promise<void> {
  for (const webhook of listenersOf(webhooks, event)) {
    if (concerns(webhook, context))
      await queueDelivery(db, webhook.uuid, parametersOf(event, context));
  }
}

/** Where a result gives the events a status, they wait for the gate. */
async function announceOrStore(
  { db, webhooks, unjudged }: Outbox,
  events: EventName[],
  context: EventContext,
): Promise<void> {
  if (!context.result) for (const event of events) await announce(db, webhooks, event, context);
  else if (listenersOf(webhooks, ...events).some((webhook) => concerns(webhook, context)))
    unjudged.push(await storeUnjudged(db, { kind: 'result', events, context }));
}

export const enabledWebhooks = async (db: Db): Promise<Webhook[]> =>
  (await listWebhooks(db)).filter(({ enabled }) => enabled);

/** Whether the content differs from the previous pact with any of its tags, or the previous at all. */
async function hasChanged(db: Db, pact: StoredPact, { consumer }: EventContext): Promise<boolean> {
  const tags = consumer.version?.refs.filter(({ kind }) => kind === 'tag') ?? [];
  for (const tag of tags.length > 0 ? tags : [undefined]) {
    const query = { ...pact.content, before: pact.versionId, tag: tag?.name, limit: 1 };
    const [previous] = await pactHistory(db, query);
    if (previous?.content.id !== pact.content.id) return true;
  }
  return false;
}

/** Not from the broker's cache, whose reading may be waiting for this very write. */
const outlinesOf = async (
  { db, reader }: Outbox,
  { content }: StoredPact,
): Promise<InteractionOutline[]> => reader.run('outlines', await readContent(db, content));

/**
 * An event's context for the main branch's head and each live version that has neither a result for the
 * pact nor kept samples for all of it.
 */
async function awaitingVerification(
  outbox: Outbox,
  context: EventContext & { pact: StoredPact },
): Promise<EventContext[]> {
  const { db } = outbox;
  const providerName = context.pact.content.provider;
  const { heads, all } = await currentVersions(db, [providerName]);
  const consumer = context.consumer.version!;
  const pairings = all.map((provider) => ({ consumer, providerName, provider }));
  const describe = (version?: Version): string[] => [
    ...(version?.id === heads[0]?.id ? ['latest from main branch'] : []),
    ...(version?.environments.map(({ name }) => `live in ${name}`) ?? []),
  ];
  const untested = (await factsOf(db, pairings)).filter(({ results }) => results.length === 0);
  const hasSets = untested.some(({ sampleSets }) => sampleSets.size > 0);
  const outlines = hasSets ? await outlinesOf(outbox, context.pact) : [];
  const isSampled = ({ sampleSets }: PairingFacts): boolean =>
    outlines.length > 0 && outlines.every((each) => coverAll(each, setsFor(each, sampleSets)));
  return untested
    .filter((facts) => !isSampled(facts))
    .map(({ provider: version }) => ({
      ...context,
      result: undefined,
      provider: { ...context.provider, version },
      providerVersionDescriptions: describe(version),
    }));
}

export async function announcePacts(
  outbox: Outbox,
  published: readonly Published[],
): Promise<void> {
  const { db, webhooks } = outbox;
  const asking = 'contract_requiring_verification_published';
  for (const { pact, change } of published) {
    const context = await contextOfPact(outbox, pact, await findResult(db, pact.content));
    const events: EventName[] = ['contract_published'];
    if (change === 'replaced' || (change === 'created' && (await hasChanged(db, pact, context)))) {
      events.push('contract_content_changed');
    }
    await announceOrStore(outbox, events, context);
    if (listenersOf(webhooks, asking).length === 0) continue;
    for (const awaiting of await awaitingVerification(outbox, context))
      await announce(db, webhooks, asking, awaiting);
  }
}

/** Asks each live or main receiver version whose own code must judge to try these new samples. */
export async function announceSamples(
  outbox: Outbox,
  sender: VersionName,
  sets: readonly SampleSet[],
): Promise<void> {
  const { db, webhooks } = outbox;
  const event = 'samples_requiring_validation_published';
  if (sets.length === 0 || listenersOf(webhooks, event).length === 0) return;
  const provider = sender.pacticipant;
  const pacts = [
    ...(await pickPacts(db, { provider }, { by: 'main-head' })),
    ...(await pickPacts(db, { provider }, { by: 'environment' })),
  ];
  const isAwaited = ({ isLossy, received }: InteractionOutline): boolean =>
    isLossy &&
    sets.some(
      ({ type, peer = received.to, kept }) =>
        type === received.type && peer === received.to && kept.length > 0,
    );
  for (const pact of new Map(pacts.map((each) => [each.versionId, each])).values()) {
    if (!(await outlinesOf(outbox, pact)).some(isAwaited)) continue;
    const context = await contextOfPact(outbox, pact, undefined, sender.number);
    await announce(db, webhooks, event, context);
  }
}

export async function announceResult(
  outbox: Outbox,
  pact: StoredPact,
  result: FullResult,
): Promise<void> {
  const events: EventName[] = [
    'provider_verification_published',
    'provider_verification_succeeded',
    'provider_verification_failed',
  ];
  await announceOrStore(outbox, events, await contextOfPact(outbox, pact, result));
}

export async function announceDeployment(
  { db, baseUrl, webhooks, unjudged }: Outbox,
  deployment: Record<'placement' | 'agent' | 'version' | 'environment', string>,
): Promise<void> {
  if (listenersOf(webhooks, 'deployment_broke_pair').length === 0) return;
  unjudged.push(await storeUnjudged(db, { kind: 'deployment', baseUrl, ...deployment }));
}

/** For trying a webhook out: the newest pact of a pair that it covers, if there is one. */
export async function contextForTest(
  broker: Broker,
  webhook: WebhookDefinition,
): Promise<EventContext | undefined> {
  for (const pact of await newestPacts(broker.db)) {
    const context = await contextOfPact(broker, pact, await findResult(broker.db, pact.content));
    if (concerns(webhook, context)) return context;
  }
  return undefined;
}
