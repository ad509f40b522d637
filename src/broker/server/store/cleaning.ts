import { daysAgo } from '../clock.ts';
import { recordEvent } from './audit.ts';
import { batchesOf, keyColumns, keyOf } from './rows.ts';
import type { Db } from './db.ts';
import { type Sql, named, sql } from './sql.ts';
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
  [name, table, condition]: ReturnType<typeof stepsFor>[number],
  { dryRun, signal }: CleanOptions,
): Promise<number> {
  const key = sql`(${keyColumns(table)})`;
  const agent = table === 'versions' || table === 'refs' ? sql`pacticipant` : sql`null`;
  async function remove(transaction: Db, doomed: Sql): Promise<number> {
    const rows = await transaction.run<{ agent: string | null }>(
      sql`delete ${doomed} returning ${agent} as agent`,
    );
    if (rows.length === 0) return 0;
    const [agents, detail] = [rows.flatMap((row) => row.agent ?? []), `${name} ${rows.length}`];
    await recordEvent(transaction, { actor: 'broker', action: 'clean', agents, detail });
    return rows.length;
  }
  let total = 0;
  for await (const rows of batchesOf(db, table, BATCH, keyColumns(table))) {
    if (signal?.aborted) break;
    const [first, last] = [rows[0]!, rows.at(-1)!].map((row) => keyOf(table, row));
    const doomed = sql`from ${named(table)} as t where ${key} >= ${first} and ${key} <= ${last} and ${condition}`;
    if (dryRun) total += (await db.run(sql`select 1 ${doomed}`)).length;
    else total += await write(db, (transaction) => remove(transaction, doomed));
  }
  return total;
}

/**
 * Removes old versions with their pacts and results, and what only they used. It keeps each
 * pacticipant's latest version, each pair's latest pact, the heads of refs and all that is live.
 */
export async function clean(db: Db, options: CleanOptions): Promise<Cleaned> {
  const cleaned = {} as Cleaned;
  for (const step of stepsFor(daysAgo(options.keepDays))) {
    cleaned[step[0]] = await sweep(db, step, options);
  }
  return cleaned;
}
