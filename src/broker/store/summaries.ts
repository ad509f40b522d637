import { sql } from 'kysely';
import { canonicalHash } from '../../schema/canonical.ts';
import { now } from '../clock.ts';
import type { StoredSummary } from '../model.ts';
import type { Db } from './db.ts';
import { statement } from './statement.ts';
import type { Tables } from './tables.ts';

const upsert = statement<Tables['summaries']>(
  ({ hash, environment, consumer, provider, content, ended, document }) => sql`
    insert into summaries (hash, environment, consumer, provider, content, ended, document)
    values (${hash}, ${environment}, ${consumer}, ${provider}, ${content}, ${ended}, ${document})
    on conflict (hash) do update set document = excluded.document`,
);

/** A summary that is already stored only takes the new waivers. */
export async function saveSummary(
  db: Db,
  environment: string,
  summary: StoredSummary,
): Promise<void> {
  await upsert(db, {
    hash: canonicalHash([environment, { ...summary, waivers: undefined }]),
    environment,
    consumer: summary.to,
    provider: summary.from,
    content: summary.content,
    // A clock that runs ahead must not keep a summary for longer.
    ended: summary.window.end < now() ? summary.window.end : now(),
    document: JSON.stringify(summary),
  });
}

/** An environment's summaries whose window ended at `since` or later, newest first. */
export async function listSummaries(
  db: Db,
  environment: string,
  since: string,
): Promise<StoredSummary[]> {
  const rows = await db
    .selectFrom('summaries')
    .select('document')
    .where('environment', '=', environment)
    .where('ended', '>=', since)
    .orderBy('ended', 'desc')
    .execute();
  return rows.map(({ document }) => JSON.parse(document) as StoredSummary);
}

export async function deleteSummariesBefore(db: Db, time: string): Promise<void> {
  await db.deleteFrom('summaries').where('ended', '<', time).execute();
}
