import type { InteractionSamples } from '../../protocol/extras.ts';
import type { Json } from '../../../support/json.ts';
import { now } from '../clock.ts';
import type { Content, Integration, Ref, Result } from '../model.ts';
import type { Db } from './db.ts';
import { type Sql, numbers, oneOf, sql, texts } from './sql.ts';
import { nextId, insertion, matching } from './rows.ts';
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

/** Stores a result, unless it is the same run's sent again. */
export async function saveResult(db: Db, result: NewResult): Promise<Result & { isNew: boolean }> {
  type Saved = Pick<Result, 'id' | 'created'>;
  const { content, version, run, success, interactions } = result;
  const [repeat] =
    run === undefined
      ? []
      : await db.run<Saved>(sql`
    select id, created from results where content = ${content} and version = ${version}
      and run = ${run} and success = ${success} and interactions = ${interactions}`);
  const row = { ...result, id: nextId('results'), created: now() };
  const { id, created } =
    repeat ?? (await db.run<Saved>(sql`${insertion('results', row)} returning id, created`))[0]!;
  return { id, created, success, interactions, isNew: !repeat };
}

/** A content's result by its id, or its newest. */
export async function findResult(
  db: Db,
  content: Content,
  id?: number,
): Promise<FullResult | undefined> {
  // With `+ 0`, PostgreSQL uses the content's index, and does not walk all results from the newest.
  const wanted = id ?? sql`(select max(id + 0) from results where content = ${content.id})`;
  const [row] = await db.run<Tables['results'] & { number: string }>(sql`
    select r.*, v.number from results r join versions v on v.id = r.version
    where r.content = ${content.id} and r.id = ${wanted}`);
  if (!row) return undefined;
  const details = JSON.parse(row.details) as ResultDetails;
  return { ...toResult(row), providerVersion: row.number, details };
}

/** Our results of these provider versions, oldest first: all for these consumers, and any failure. */
export async function sampledResults(
  db: Db,
  versions: readonly number[],
  consumers: string[],
): Promise<(Result & { version: number; content: Content })[]> {
  const rows = await db.run<Omit<Tables['results'], 'details' | 'wip'> & Omit<Content, 'id'>>(sql`
    select r.id, r.content, r.version, r.success, r.run, r.created, r.interactions,
      c.sha, c.consumer, c.provider
    from results r join contents c on c.id = r.content
    where ${oneOf(sql`r.version`, numbers(versions))} and r.interactions is not null
      and (r.success = 0 or ${oneOf(sql`c.consumer`, texts(consumers))})
    order by r.id`);
  return rows.map(({ version, content: id, sha, consumer, provider, ...row }) => ({
    ...toResult(row),
    version,
    content: { id, sha, consumer, provider },
  }));
}

/** The ids of the provider versions with a result for a content, newest first. */
export async function verifiersOf(db: Db, content: Content, limit: number): Promise<number[]> {
  const rows = await db.run<{ version: number }>(sql`
    select distinct version from results where content = ${content.id} order by version desc limit ${limit}`);
  return rows.map(({ version }) => version);
}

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
  // Unlike `exists`, `(select 1 … limit 1) = 1` cannot be planned as a join over all results.
  const isOnRef = ({ kind, name }: Ref): Sql => sql`
    (select 1 from version_refs m where m.version = r.version and m.kind = ${kind}
      and (m.name = ${name} or r.id <= coalesce((select results_before from refs
        where pacticipant = ${provider} and kind = ${kind} and name = ${name}), r.id)) limit 1) = 1`;
  const rows = await db.run<{ id: number }>(sql`
    select given.id from (${numbers(contents.map(({ id }) => id))}) as given
    where (select 1 from results r where r.content = given.id and r.success = 1 and r.wip = 0
      and ${ref ? isOnRef(ref) : sql`true`} limit 1) = 1`);
  return new Set(rows.map(({ id }) => id));
}

/** A pair's contents for which the provider has published any result. */
export const verifiedContents = (db: Db, { consumer, provider }: Integration): Promise<Content[]> =>
  db.run(sql`
    select id, sha, consumer, provider from contents c
    where ${matching({ provider, consumer })} and exists (select 1 from results where content = c.id)`);
