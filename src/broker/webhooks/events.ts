import type { EventName } from '../../broker-client/webhook-events.ts';
import { groupBy } from '../../finding/lists.ts';
import { now } from '../clock.ts';
import type { Integration, Publication, Published, Version } from '../model.ts';
import type { Db } from '../store/db.ts';
import { findPacticipant, listIntegrations } from '../store/pacticipants.ts';
import { pactHistory } from '../store/pacts.ts';
import { factsOf } from '../store/pairings.ts';
import { findResult, type FullResult } from '../store/results.ts';
import { findVersion, pickVersions } from '../store/versions.ts';
import { listWebhooks, queueDelivery } from '../store/webhooks.ts';
import { type Occasion, parametersOf, type Party } from './parameters.ts';
import type { Parameters, Scope, Webhook, WebhookDefinition } from './webhook.ts';

async function occasionFor(
  db: Db,
  pact: Publication,
  result: FullResult | undefined,
  baseUrl: string,
): Promise<Occasion> {
  const party = async (name: string, number?: string): Promise<Party> => ({
    labels: (await findPacticipant(db, name))?.labels ?? [],
    version: number === undefined ? undefined : await findVersion(db, name, number),
  });
  const consumer = await party(pact.content.consumer, pact.versionNumber);
  const provider = await party(pact.content.provider, result?.providerVersion);
  return { baseUrl, pact, consumer, provider, result };
}

function concerns(webhook: WebhookDefinition, { pact, ...parties }: Occasion): boolean {
  const covers = ({ name, label }: Scope = {}, role: keyof Integration): boolean =>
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

/** An occasion for the main branch's head and each live version that has no result for the pact. */
async function awaitingVerification(db: Db, occasion: Occasion): Promise<Occasion[]> {
  const providerName = occasion.pact.content.provider;
  const heads = await pickVersions(db, [providerName], { by: 'main-head' });
  const live = await pickVersions(db, [providerName], { by: 'environment' });
  const consumer = occasion.consumer.version!;
  const pairings = [...groupBy([...heads, ...live], ({ id }) => id).values()].map(([provider]) => ({
    consumer,
    providerName,
    provider,
  }));
  const describe = (version?: Version): string[] => [
    ...(version?.id === heads[0]?.id ? ['latest from main branch'] : []),
    ...(version?.environments.map(({ name }) => `live in ${name}`) ?? []),
  ];
  return (await factsOf(db, pairings, { since: now() }))
    .filter(({ results }) => results.length === 0)
    .map(({ provider: version }) => ({
      ...occasion,
      result: undefined,
      provider: { ...occasion.provider, version },
      providerVersionDescriptions: describe(version),
    }));
}

export async function announcePacts(
  db: Db,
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
    for (const awaiting of asksForVerification ? await awaitingVerification(db, occasion) : []) {
      await announce(db, webhooks, 'contract_requiring_verification_published', awaiting);
    }
  }
}

export async function announceResult(
  db: Db,
  webhooks: readonly Webhook[],
  pact: Publication,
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
): Promise<Parameters> {
  for (const pair of await listIntegrations(db)) {
    const [pact] = await pactHistory(db, { ...pair, limit: 1 });
    const occasion =
      pact && (await occasionFor(db, pact, await findResult(db, pact.content), baseUrl));
    if (occasion && concerns(webhook, occasion)) return parametersOf('test', occasion);
  }
  return { eventName: 'test' };
}
