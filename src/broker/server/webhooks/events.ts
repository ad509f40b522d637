import type { SampleSet } from '../../protocol/kept-samples.ts';
import type { EventName } from '../../protocol/webhook-events.ts';
import { ownersOf } from '../access/owners.ts';
import type { InteractionOutline } from '../decisions/outline.ts';
import { coverAll, setsFor } from '../decisions/sample-match.ts';
import type { Reader } from '../reading/reader.ts';
import type {
  Integration,
  PairingFacts,
  StoredPact,
  Published,
  Version,
  VersionName,
} from '../model.ts';
import type { Db } from '../store/db.ts';
import { findPacticipant, listIntegrations } from '../store/pacticipants.ts';
import { pactHistory, pickPacts, readContent } from '../store/pacts.ts';
import { factsOf } from '../store/pairings.ts';
import { findResult, type FullResult } from '../store/results.ts';
import { currentVersions, findVersion } from '../store/versions.ts';
import { listWebhooks, queueDelivery, storeUnjudged } from '../store/webhooks.ts';
import {
  type EventContext,
  parametersOf,
  type EventParty,
  type StoredEvents,
  type UnjudgedEvent,
} from './parameters.ts';
import type { WebhookScope, Webhook, WebhookDefinition } from './webhook.ts';

export async function partyOf(db: Db, name: string, number?: string): Promise<EventParty> {
  const [agent, owners, version] = await Promise.all([
    findPacticipant(db, name),
    ownersOf(db, [name]),
    number === undefined ? undefined : findVersion(db, name, number),
  ]);
  return { name, labels: agent?.labels ?? [], owner: owners.get(name), version };
}

export async function contextOfPact(
  db: Db,
  pact: StoredPact,
  result: FullResult | undefined,
  baseUrl: string,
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

export const listensTo = ({ events }: Webhook, event: EventName): boolean =>
  events.some(({ name }) => name === event);

/** Queues the event for each webhook that wants it, inside a write. */
export async function announce(
  db: Db,
  webhooks: readonly Webhook[],
  event: EventName,
  context: EventContext,
): Promise<void> {
  for (const webhook of webhooks) {
    if (listensTo(webhook, event) && concerns(webhook, context)) {
      await queueDelivery(db, webhook.uuid, parametersOf(event, context));
    }
  }
}

/** Where a result gives the events a status, they wait for the gate. */
async function announceOrStore(
  db: Db,
  webhooks: readonly Webhook[],
  events: EventName[],
  context: EventContext,
): Promise<StoredEvents> {
  if (!context.result) {
    for (const event of events) await announce(db, webhooks, event, context);
    return [];
  }
  const isWanted = webhooks.some(
    (webhook) => concerns(webhook, context) && events.some((event) => listensTo(webhook, event)),
  );
  return isWanted ? [await storeUnjudged(db, { kind: 'result', events, context })] : [];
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

const outlinesOf = async (
  db: Db,
  reader: Reader,
  { content }: StoredPact,
): Promise<InteractionOutline[]> => reader.run('outlines', await readContent(db, content));

/**
 * An event's context for the main branch's head and each live version that has neither a result for the
 * pact nor kept samples for all of it.
 */
async function awaitingVerification(
  db: Db,
  reader: Reader,
  context: EventContext & { pact: StoredPact },
): Promise<EventContext[]> {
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
  const outlines = hasSets ? await outlinesOf(db, reader, context.pact) : [];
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
  db: Db,
  reader: Reader,
  webhooks: readonly Webhook[],
  published: readonly Published[],
  baseUrl: string,
): Promise<StoredEvents> {
  const stored: StoredEvents = [];
  const asksForVerification = webhooks.some((each) =>
    listensTo(each, 'contract_requiring_verification_published'),
  );
  for (const { pact, change } of published) {
    const context = await contextOfPact(db, pact, await findResult(db, pact.content), baseUrl);
    const events: EventName[] = ['contract_published'];
    if (change === 'replaced' || (change === 'created' && (await hasChanged(db, pact, context)))) {
      events.push('contract_content_changed');
    }
    stored.push(...(await announceOrStore(db, webhooks, events, context)));
    for (const awaiting of asksForVerification
      ? await awaitingVerification(db, reader, context)
      : []) {
      await announce(db, webhooks, 'contract_requiring_verification_published', awaiting);
    }
  }
  return stored;
}

/** Asks each live or main receiver version whose own code must judge to try these new samples. */
export async function announceSamples(
  db: Db,
  reader: Reader,
  webhooks: readonly Webhook[],
  sender: VersionName,
  sets: readonly SampleSet[],
  baseUrl: string,
): Promise<void> {
  const event = 'samples_requiring_validation_published';
  if (!webhooks.some((each) => listensTo(each, event))) return;
  const provider = sender.pacticipant;
  const pacts = [
    ...(await pickPacts(db, { provider }, { by: 'main-head' })),
    ...(await pickPacts(db, { provider }, { by: 'environment' })),
  ];
  for (const pact of new Map(pacts.map((each) => [each.versionId, each])).values()) {
    const isAwaited = ({ isLossy, received }: InteractionOutline): boolean =>
      isLossy &&
      sets.some(
        ({ type, peer = received.to, kept }) =>
          type === received.type && peer === received.to && kept.length > 0,
      );
    if (!(await outlinesOf(db, reader, pact)).some(isAwaited)) continue;
    await announce(
      db,
      webhooks,
      event,
      await contextOfPact(db, pact, undefined, baseUrl, sender.number),
    );
  }
}

export async function announceResult(
  db: Db,
  webhooks: readonly Webhook[],
  pact: StoredPact,
  result: FullResult,
  baseUrl: string,
): Promise<StoredEvents> {
  const events: EventName[] = [
    'provider_verification_published',
    'provider_verification_succeeded',
    'provider_verification_failed',
  ];
  return announceOrStore(db, webhooks, events, await contextOfPact(db, pact, result, baseUrl));
}

export async function announceDeployment(
  db: Db,
  deployment: Omit<UnjudgedEvent & { kind: 'deployment' }, 'kind'>,
): Promise<StoredEvents> {
  const isWanted = (await enabledWebhooks(db)).some((each) =>
    listensTo(each, 'deployment_broke_pair'),
  );
  return isWanted ? [await storeUnjudged(db, { kind: 'deployment', ...deployment })] : [];
}

/** For trying a webhook out: the newest pact of a pair that it covers, if there is one. */
export async function contextForTest(
  db: Db,
  webhook: WebhookDefinition,
  baseUrl: string,
): Promise<EventContext | undefined> {
  for (const pair of await listIntegrations(db)) {
    const [pact] = await pactHistory(db, { ...pair, limit: 1 });
    const context =
      pact && (await contextOfPact(db, pact, await findResult(db, pact.content), baseUrl));
    if (context && concerns(webhook, context)) return context;
  }
  return undefined;
}
