import { sql } from 'kysely';
import { daysAgo } from '../clock.ts';
import { recordEvent } from './audit.ts';
import { batchesOf, keyColumns, keyOf } from './rows.ts';
import type { Db } from './db.ts';
import type { Sql } from './engine.ts';
import type { Tables } from './tables.ts';
import { write } from './transactions.ts';
import { headOf } from './version-picks.ts';

const BATCH = 200;

export interface CleanOptions {
  /** Everything younger than this stays. */
  keepDays: number;
  dryRun?: boolean;
  /** Ends the work early. What is gone by then stays gone. */
  signal?: AbortSignal;
}

type Cleaned = Record<
  'branches' | 'versions' | 'contents' | 'schemas' | 'summaries' | 'deliveries',
  number
>;

/** Each condition says which rows `t` go, and holds whether or not the earlier steps have run. */
function stepsFor(cutoff: string): [keyof Cleaned, keyof Tables, Sql][] {
  const isIdle = (ref: Sql): Sql => sql`${ref}.kind = 'branch' and ${ref}.updated < ${cutoff}
    and ${ref}.name <> coalesce((select main_branch from pacticipants where name = ${ref}.pacticipant), '')`;
  const isSpent = (version: Sql): Sql => sql`${version}.created < ${cutoff}
    and ${version}.id < (select max(id) from versions where pacticipant = ${version}.pacticipant)
    and not exists (select 1 from placements where version = ${version}.id
      and (ended is null or ended >= ${cutoff}))
    and not exists (select 1 from results where version = ${version}.id and created >= ${cutoff})
    and not exists (select 1 from pacts p where p.version = ${version}.id
      and p.version = (select max(version) from pacts where consumer = p.consumer and provider = p.provider))
    and not exists (select 1 from version_refs m where m.version = ${version}.id
      and m.version = (${headOf(sql`m.pacticipant`, sql`m.kind`, sql`m.name`)})
      and not exists (select 1 from refs r
        where r.pacticipant = m.pacticipant and r.kind = m.kind and r.name = m.name and ${isIdle(sql`r`)}))`;
  const noneKept = (versions: Sql): Sql =>
    sql`not exists (${versions} and not (${isSpent(sql`v`)}))`;
  return [
    ['branches', 'refs', isIdle(sql`t`)],
    ['versions', 'versions', isSpent(sql`t`)],
    [
      'contents',
      'contents',
      noneKept(
        sql`select 1 from pacts u join versions v on v.id = u.version where u.content = t.id`,
      ),
    ],
    ['schemas', 'schema_sets', noneKept(sql`select 1 from versions v where v.schemas = t.hash`)],
    [
      'summaries',
      'summaries',
      sql`t.ended < ${cutoff} and ${noneKept(sql`select 1 from contents c
        join pacts u on u.content = c.id join versions v on v.id = u.version
        where c.provider = t.provider and c.consumer = t.consumer and c.parsed_sha = t.content`)}`,
    ],
    ['deliveries', 'deliveries', sql`t.due is null and t.created < ${cutoff}`],
  ];
}

/** Walks a table in small writes, so that a running broker is never held up for long. */
async function sweep(
  db: Db,
  table: keyof Tables,
  condition: Sql,
  { dryRun, signal }: CleanOptions,
): Promise<number> {
  const key = sql`(${keyColumns(table)})`;
  let total = 0;
  for await (const rows of batchesOf(db, table, BATCH, keyColumns(table))) {
    if (signal?.aborted) break;
    const [first, last] = [rows[0]!, rows.at(-1)!].map((row) => keyOf(table, row));
    const doomed = sql`from ${sql.table(table)} as t where ${key} >= ${first} and ${key} <= ${last} and ${condition}`;
    const gone = await (dryRun
      ? sql`select 1 ${doomed}`.execute(db)
      : write(db, (transaction) => sql`delete ${doomed} returning 1`.execute(transaction)));
    total += gone.rows.length;
  }
  return total;
}

/**
 * Removes old versions with their pacts and results, and what only they used. It keeps each
 * pacticipant's latest version, each pair's latest pact, the heads of refs and all that is live.
 */
export async function clean(db: Db, options: CleanOptions): Promise<Cleaned> {
  const cleaned = {} as Cleaned;
  for (const [name, table, condition] of stepsFor(daysAgo(options.keepDays))) {
    cleaned[name] = await sweep(db, table, condition, options);
  }
  const removed = Object.entries(cleaned).filter(([, amount]) => amount > 0);
  if (removed.length > 0 && !options.dryRun) {
    const detail = removed.map(([name, amount]) => `${name} ${amount}`).join(', ');
    const event = { actor: 'broker', action: 'clean', agents: [], detail };
    await write(db, (transaction) => recordEvent(transaction, event));
  }
  return cleaned;
}
