import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import { now } from '../clock.ts';
import type { StoredEvents, UnjudgedEvent } from '../webhooks/parameters.ts';
import type { WebhookParameters, Webhook, WebhookDefinition } from '../webhooks/webhook.ts';
import type { Db } from './db.ts';
import { addRow } from './rows.ts';
import { statement } from './statement.ts';
import type { Tables } from './tables.ts';

export type Delivery = Tables['deliveries'];

const selectWebhooks = statement<{ uuid?: string }, Tables['webhooks']>(
  ({ uuid }) => sql`select * from webhooks where uuid = coalesce(${uuid}, uuid) order by created`,
);

/** All, or only the one with this uuid. */
export async function listWebhooks(db: Db, only?: string): Promise<Webhook[]> {
  return (await selectWebhooks(db, { uuid: only })).map(({ uuid, document, created, updated }) => ({
    uuid,
    ...(JSON.parse(document) as WebhookDefinition),
    createdAt: created,
    updatedAt: updated,
  }));
}

export async function saveWebhook(
  db: Db,
  uuid: string,
  definition: WebhookDefinition,
): Promise<void> {
  const changes = { document: JSON.stringify(definition), updated: now() };
  await db
    .insertInto('webhooks')
    .values({ uuid, created: changes.updated, ...changes })
    .onConflict((conflict) => conflict.column('uuid').doUpdateSet(changes))
    .execute();
}

export async function queueDelivery(
  db: Db,
  webhook: string,
  values: WebhookParameters,
): Promise<void> {
  const [uuid, parameters, created] = [randomUUID(), JSON.stringify(values), now()];
  await db
    .insertInto('deliveries')
    .values({ uuid, webhook, parameters, attempts: 0, due: created, success: 0, log: '', created })
    .execute();
}

const selectDue = statement<{ time: string; limit: number }, Delivery>(
  ({ time, limit }) =>
    sql`select * from deliveries where due is not null and due <= ${time} order by due limit ${limit}`,
);

export function dueDeliveries(db: Db, limit: number): Promise<Delivery[]> {
  return selectDue(db, { time: now(), limit });
}

/** Newest first. */
export function listDeliveries(db: Db, webhook: string, limit: number): Promise<Delivery[]> {
  return db
    .selectFrom('deliveries')
    .selectAll()
    .where('webhook', '=', webhook)
    .orderBy('created', 'desc')
    .limit(limit)
    .execute();
}

export async function countWaitingDeliveries(db: Db): Promise<number> {
  const { count } = await db
    .selectFrom('deliveries')
    .select((select) => select.fn.countAll().as('count'))
    .where('due', 'is not', null)
    .executeTakeFirstOrThrow();
  return Number(count);
}

export async function storeUnjudged(db: Db, event: UnjudgedEvent): Promise<StoredEvents[number]> {
  const uuid = randomUUID();
  await addRow(db, 'unjudged_events', { uuid, document: JSON.stringify(event), created: now() });
  return [uuid, event];
}

export async function listUnjudged(db: Db, before: string): Promise<StoredEvents> {
  const rows = await db
    .selectFrom('unjudged_events')
    .selectAll()
    .where('created', '<', before)
    .execute();
  return rows.map(({ uuid, document }) => [uuid, JSON.parse(document) as UnjudgedEvent]);
}

/** False if another replica was first. */
export async function takeUnjudged(db: Db, uuid: string): Promise<boolean> {
  const taken = await db
    .deleteFrom('unjudged_events')
    .where('uuid', '=', uuid)
    .returning('uuid')
    .execute();
  return taken.length > 0;
}
