import { sql } from 'kysely';
import type { InteractionSamples } from '../../protocol/extras.ts';
import type { Json } from '../../../support/json.ts';
import { now } from '../clock.ts';
import type { Content, Integration, Ref, Result } from '../model.ts';
import type { Db } from './db.ts';
import type { Sql } from './engine.ts';
import { itemNumber, nextId, statement } from './statement.ts';
import type { Tables } from './tables.ts';

export interface ResultDetails {
  buildUrl?: string;
  testResults?: Json;
  verifiedBy?: Json;
}

export interface FullResult extends Result {
  providerVersion: string;
  details: ResultDetails;
}

interface NewResult {
  content: number;
  version: number;
  success: boolean;
  wip: boolean;
  run?: string;
  interactions?: InteractionSamples[];
  details: ResultDetails;
}

export function toResult(
  row: Pick<Tables['results'], 'id' | 'success' | 'created' | 'interactions' | 'run'>,
): Result {
  const { id, success, created, interactions, run } = row;
  return {
    id,
    run: run ?? undefined,
    success: success === 1,
    created,
    interactions:
      interactions === null ? undefined : (JSON.parse(interactions) as InteractionSamples[]),
  };
}

const selectRepeat = statement<NewResult, Pick<Result, 'id' | 'created'>>(
  ({ content, version, run, success, interactions }) => sql`
    select id, created from results where content = ${content} and version = ${version}
      and run = ${run} and success = ${success} and interactions = ${interactions}`,
);

const insert = statement<NewResult & { time: string }, Pick<Result, 'id' | 'created'>>(
  ({ content, version, success, wip, run, time, interactions, details }) => sql`
    insert into results (id, content, version, success, wip, run, created, interactions, details)
    values (${nextId('results')}, ${content}, ${version}, ${success}, ${wip}, ${run}, ${time},
      ${interactions}, ${details})
    returning id, created`,
);

/** Stores a result, unless it is the same run's sent again. */
export async function saveResult(db: Db, result: NewResult): Promise<Result & { isNew: boolean }> {
  const [repeat] = result.run === undefined ? [] : await selectRepeat(db, result);
  const { id, created } = repeat ?? (await insert(db, { ...result, time: now() }))[0]!;
  const { success, interactions } = result;
  return { id, created, success, interactions, isNew: !repeat };
}

/** A content's result by its id, or its newest. */
export async function findResult(
  db: Db,
  content: Content,
  id?: number,
): Promise<FullResult | undefined> {
  const row = await db
    .selectFrom('results')
    .innerJoin('versions', 'versions.id', 'results.version')
    .selectAll('results')
    .select('versions.number')
    .where('content', '=', content.id)
    .where(
      'results.id',
      '=',
      id ?? sql<number>`(select max(id + 0) from results where content = ${content.id})`,
    )
    .executeTakeFirst();
  if (!row) return undefined;
  const details = JSON.parse(row.details) as ResultDetails;
  return { ...toResult(row), providerVersion: row.number, details };
}

const selectSampled = statement<
  { ids: number[][]; consumers: string[] },
  Omit<Tables['results'], 'details' | 'wip'> & Omit<Content, 'id'>
>(
  ({ ids, consumers }, spelling) => sql`
    select r.id, r.content, r.version, r.success, r.run, r.created, r.interactions,
      c.sha, c.consumer, c.provider
    from results r join contents c on c.id = r.content
    where ${spelling.oneOf(sql`r.version`, sql`select ${itemNumber(0)} from ${spelling.items(ids)}`)}
      and r.interactions is not null
      and (r.success = 0 or ${spelling.oneOf(sql`c.consumer`, spelling.texts(consumers))})
    order by r.id`,
);

/** Our results of these provider versions, oldest first: all for these consumers, and any failure. */
export async function sampledResults(
  db: Db,
  versions: readonly number[],
  consumers: string[],
): Promise<(Result & { version: number; content: Content })[]> {
  const rows = await selectSampled(db, { ids: versions.map((id) => [id]), consumers });
  return rows.map(({ version, content: id, sha, consumer, provider, ...row }) => ({
    ...toResult(row),
    version,
    content: { id, sha, consumer, provider },
  }));
}

/** The ids of the provider versions with a result for a content, newest first. */
export async function verifiersOf(db: Db, content: Content, limit: number): Promise<number[]> {
  const rows = await db
    .selectFrom('results')
    .select('version')
    .distinct()
    .where('content', '=', content.id)
    .orderBy('version', 'desc')
    .limit(limit)
    .execute();
  return rows.map(({ version }) => version);
}

const withPass = (items: Sql, condition: Sql): Sql => sql`
  select ${itemNumber(0)} as id from ${items}
  where (select 1 from results r
    where r.content = ${itemNumber(0)} and r.success = 1 and r.wip = 0 and ${condition} limit 1) = 1`;

const selectPassed = statement<{ ids: number[][] }, { id: number }>(({ ids }, spelling) =>
  withPass(spelling.items(ids), sql`true`),
);

const selectPassedOnRef = statement<Ref & { ids: number[][]; provider: string }, { id: number }>(
  ({ ids, provider, kind, name }, spelling) =>
    withPass(
      spelling.items(ids),
      sql`(select 1 from version_refs m where m.version = r.version and m.kind = ${kind}
        and (m.name = ${name} or r.id <= coalesce((select results_before from refs
          where pacticipant = ${provider} and kind = ${kind} and name = ${name}), r.id)) limit 1) = 1`,
    ),
);

/**
 * The ids of those contents that passed on a ref, or on another before that one began. Without a
 * ref any pass counts. A pass as work in progress never does.
 */
export async function passedContents(
  db: Db,
  provider: string,
  contents: readonly Content[],
  ref?: Ref,
): Promise<Set<number>> {
  const ids = contents.map(({ id }) => [id]);
  const rows = await (ref
    ? selectPassedOnRef(db, { ids, provider, ...ref })
    : selectPassed(db, { ids }));
  return new Set(rows.map(({ id }) => id));
}

const selectVerified = statement<Integration, Content>(
  ({ consumer, provider }) => sql`
    select id, sha, consumer, provider from contents c
    where provider = ${provider} and consumer = ${consumer}
      and exists (select 1 from results where content = c.id)`,
);

/** A pair's contents for which the provider has published any result. */
export const verifiedContents = (db: Db, pair: Integration): Promise<Content[]> =>
  selectVerified(db, pair);
