import type { SampleSet } from '../../protocol/kept-samples.ts';
import type { EventName } from '../../protocol/webhook-events.ts';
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
import { listWebhooks, queueDelivery } from '../store/webhooks.ts';
import { type Occasion, parametersOf, type EventParty } from './parameters.ts';
import type { WebhookParameters, WebhookScope, Webhook, WebhookDefinition } from './webhook.ts';

async function occasionFor(
  db: Db,
  pact: StoredPact,
  result: FullResult | undefined,
  baseUrl: string,
  providerVersion = result?.providerVersion,
): Promise<Occasion> {
  const party = async (name: string, number?: string): Promise<EventParty> => ({
    labels: (await findPacticipant(db, name))?.labels ?? [],
    version: number === undefined ? undefined : await findVersion(db, name, number),
  });
  const consumer = await party(pact.content.consumer, pact.versionNumber);
  const provider = await party(pact.content.provider, providerVersion);
  return { baseUrl, pact, consumer, provider, result };
}

function concerns(webhook: WebhookDefinition, { pact, ...parties }: Occasion): boolean {
  const covers = ({ name, label }: WebhookScope = {}, role: keyof Integration): boolean =>
    (name === undefined || name === pact.content[role]) &&
    (label === undefined || parties[role].labels.includes(label));
  return covers(webhook.consumer, 'consumer') && covers(webhook.provider, 'provider');
}

const listensTo = ({ events }: Webhook, event: EventName): boolean =>
  events.some(({ name }) => name === event);

/** Queues the event for each webhook that wants it, in the transaction that caused it. */
async function announce(
  db: Db,
  webhooks: readonly Webhook[],
  event: EventName,
  occasion: Occasion,
): Promise<void> {
  for (const webhook of webhooks) {
    if (listensTo(webhook, event) && concerns(webhook, occasion)) {
      await queueDelivery(db, webhook.uuid, parametersOf(event, occasion));
    }
  }
}

export const enabledWebhooks = async (db: Db): Promise<Webhook[]> =>
  (await listWebhooks(db)).filter(({ enabled }) => enabled);

/** Whether the content differs from the previous pact with any of its tags, or the previous at all. */
async function hasChanged(db: Db, { pact, consumer }: Occasion): Promise<boolean> {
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
 * An occasion for the main branch's head and each live version that has neither a result for the
 * pact nor kept samples for all of it.
 */
async function awaitingVerification(
  db: Db,
  reader: Reader,
  occasion: Occasion,
): Promise<Occasion[]> {
  const providerName = occasion.pact.content.provider;
  const { heads, all } = await currentVersions(db, [providerName]);
  const consumer = occasion.consumer.version!;
  const pairings = all.map((provider) => ({ consumer, providerName, provider }));
  const describe = (version?: Version): string[] => [
    ...(version?.id === heads[0]?.id ? ['latest from main branch'] : []),
    ...(version?.environments.map(({ name }) => `live in ${name}`) ?? []),
  ];
  const untested = (await factsOf(db, pairings)).filter(({ results }) => results.length === 0);
  const hasSets = untested.some(({ sampleSets }) => sampleSets.size > 0);
  const outlines = hasSets ? await outlinesOf(db, reader, occasion.pact) : [];
  const isSampled = ({ sampleSets }: PairingFacts): boolean =>
    outlines.length > 0 && outlines.every((each) => coverAll(each, setsFor(each, sampleSets)));
  return untested
    .filter((facts) => !isSampled(facts))
    .map(({ provider: version }) => ({
      ...occasion,
      result: undefined,
      provider: { ...occasion.provider, version },
      providerVersionDescriptions: describe(version),
    }));
}

export async function announcePacts(
  db: Db,
  reader: Reader,
  webhooks: readonly Webhook[],
  published: readonly Published[],
  baseUrl: string,
): Promise<void> {
  const asksForVerification = webhooks.some((each) =>
    listensTo(each, 'contract_requiring_verification_published'),
  );
  for (const { pact, change } of published) {
    const occasion = await occasionFor(db, pact, await findResult(db, pact.content), baseUrl);
    await announce(db, webhooks, 'contract_published', occasion);
    if (change === 'replaced' || (change === 'created' && (await hasChanged(db, occasion)))) {
      await announce(db, webhooks, 'contract_content_changed', occasion);
    }
    for (const awaiting of asksForVerification
      ? await awaitingVerification(db, reader, occasion)
      : []) {
      await announce(db, webhooks, 'contract_requiring_verification_published', awaiting);
    }
  }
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
      await occasionFor(db, pact, undefined, baseUrl, sender.number),
    );
  }
}

export async function announceResult(
  db: Db,
  webhooks: readonly Webhook[],
  pact: StoredPact,
  result: FullResult,
  baseUrl: string,
): Promise<void> {
  const occasion = await occasionFor(db, pact, result, baseUrl);
  await announce(db, webhooks, 'provider_verification_published', occasion);
  const outcome = result.success ? 'succeeded' : 'failed';
  await announce(db, webhooks, `provider_verification_${outcome}`, occasion);
}

/** For trying a webhook out: the values of the newest pact of a pair that it covers, if there is one. */
export async function trialParameters(
  db: Db,
  webhook: WebhookDefinition,
  baseUrl: string,
): Promise<WebhookParameters> {
  for (const pair of await listIntegrations(db)) {
    const [pact] = await pactHistory(db, { ...pair, limit: 1 });
    const occasion =
      pact && (await occasionFor(db, pact, await findResult(db, pact.content), baseUrl));
    if (occasion && concerns(webhook, occasion)) return parametersOf('test', occasion);
  }
  return { eventName: 'test' };
}
