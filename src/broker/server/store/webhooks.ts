import { randomUUID } from 'node:crypto';
import { now } from '../clock.ts';
import type { StoredEvents, UnjudgedEvent } from '../webhooks/parameters.ts';
import type { WebhookParameters, Webhook, WebhookDefinition } from '../webhooks/webhook.ts';
import type { Db } from './db.ts';
import { addRow, saveStamped, selectRows } from './rows.ts';
import type { Tables } from './tables.ts';
import { sql } from './sql.ts';

export type Delivery = Tables['deliveries'];

/** All, or only the one with this uuid. */
export async function listWebhooks(db: Db, only?: string): Promise<Webhook[]> {
  const rows = await selectRows(db, 'webhooks', { uuid: only }, sql`order by created`);
  return rows.map(({ uuid, document, created, updated }) => ({
    uuid,
    ...(JSON.parse(document) as WebhookDefinition),
    createdAt: created,
    updatedAt: updated,
  }));
}

export const saveWebhook = (db: Db, uuid: string, document: WebhookDefinition): Promise<void> =>
  saveStamped(db, 'webhooks', { uuid, document });

export function queueDelivery(
  db: Db,
  webhook: string,
  parameters: WebhookParameters,
): Promise<void> {
  const [uuid, created] = [randomUUID(), now()];
  const row = {
    uuid,
    webhook,
    parameters,
    attempts: 0,
    due: created,
    success: 0,
    log: '',
    created,
  };
  return addRow(db, 'deliveries', row);
}

export const dueDeliveries = (db: Db, limit: number): Promise<Delivery[]> =>
  selectRows(
    db,
    'deliveries',
    {},
    sql`and due is not null and due <= ${now()} order by due limit ${limit}`,
  );

/** Newest first. */
export const listDeliveries = (db: Db, webhook: string, limit: number): Promise<Delivery[]> =>
  selectRows(db, 'deliveries', { webhook }, sql`order by created desc limit ${limit}`);

export async function countWaitingDeliveries(db: Db): Promise<number> {
  const query = sql`select cast(count(*) as integer) as count from deliveries where due is not null`;
  return (await db.run<{ count: number }>(query))[0]!.count;
}

export async function storeUnjudged(db: Db, event: UnjudgedEvent): Promise<StoredEvents[number]> {
  const uuid = randomUUID();
  await addRow(db, 'unjudged_events', { uuid, document: event, created: now() });
  return [uuid, event];
}

export async function listUnjudged(db: Db, before: string): Promise<StoredEvents> {
  const rows = await selectRows(db, 'unjudged_events', {}, sql`and created < ${before}`);
  return rows.map(({ uuid, document }) => [uuid, JSON.parse(document) as UnjudgedEvent]);
}

/** False if another replica was first. */
export const takeUnjudged = async (db: Db, uuid: string): Promise<boolean> =>
  (await db.run(sql`delete from unjudged_events where uuid = ${uuid} returning uuid`)).length > 0;
