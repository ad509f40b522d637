import type { Content, Integration, PactPick, StoredPact } from '../model.ts';
import { found } from '../refusal.ts';
import type { Db } from './db.ts';
import { type Sql, allOf, numbers, oneOf, sql } from './sql.ts';
import { headOf, pickedIds } from './version-picks.ts';
import { deleteRow, matching, selectRows } from './rows.ts';

interface PublicationRow extends Content {
  version: number;
  number: string;
  created: string;
}

export function toPublication(row: PublicationRow): StoredPact {
  const { id, sha, consumer, provider, version, number, created } = row;
  const content = { id, sha, consumer, provider };
  return { content, versionId: version, versionNumber: number, created };
}

/** `condition` is about the rows `p` of `pacts`, and may go on with their order. */
async function selectPacts(db: Db, condition: Sql): Promise<StoredPact[]> {
  const rows = await db.run<PublicationRow>(sql`
    select p.content as id, p.consumer, p.provider, p.version, p.created,
      (select sha from contents where id = p.content) as sha,
      (select number from versions where id = p.version) as number
    from pacts p where ${condition}`);
  return rows.map(toPublication);
}

/** The pacts with one provider of the versions whose ids the query selects, newest first. */
const pactsAmong = (db: Db, provider: string, ids: Sql): Promise<StoredPact[]> =>
  selectPacts(
    db,
    sql`p.provider = ${provider} and ${oneOf(sql`p.version`, ids)} order by p.version desc`,
  );

// These select one version of the consumer in a row `i` of `integrations`.

const NEWEST = sql`select max(version) from pacts where consumer = i.consumer and provider = i.provider`;

const NEWEST_UNTAGGED = sql`
  select u.version from pacts u where u.consumer = i.consumer and u.provider = i.provider
    and not exists (select 1 from version_refs where version = u.version and kind = 'tag')
  order by u.version desc limit 1`;

const newestTagged = (tag: string | Sql): Sql => sql`
  select m.version from version_refs m
  where m.pacticipant = i.consumer and m.kind = 'tag' and m.name = ${tag}
    and (select 1 from pacts where version = m.version and provider = i.provider) = 1
  order by m.position desc limit 1`;

const MAIN_BRANCH = sql`(select main_branch from pacticipants where name = i.consumer)`;

const MAINLINE = sql`select coalesce(
  (${headOf(sql`i.consumer`, sql`'branch'`, MAIN_BRANCH)}), (${newestTagged(MAIN_BRANCH)}), (${NEWEST}))`;

const ONE_VERSION = { newest: NEWEST, 'newest-untagged': NEWEST_UNTAGGED, mainline: MAINLINE };

/** A provider and, if one is named, only that consumer. */
export interface PactScope {
  provider: string;
  consumer?: string;
}

/** Newest first. */
export function pickPacts(
  db: Db,
  { provider, consumer }: PactScope,
  pick: PactPick,
): Promise<StoredPact[]> {
  const pairs = sql`from integrations i where ${matching({ provider, consumer })}`;
  if ('by' in pick)
    return pactsAmong(db, provider, pickedIds(pick, sql`select i.consumer ${pairs}`));
  const version = pick.pact === 'newest-tagged' ? newestTagged(pick.name) : ONE_VERSION[pick.pact];
  return pactsAmong(db, provider, sql`select (${version}) ${pairs}`);
}

/** The newest pact of every pair. */
export const newestPacts = (db: Db): Promise<StoredPact[]> =>
  selectPacts(
    db,
    sql`(p.version, p.provider) in (select (${NEWEST}), i.provider from integrations i)
    order by p.provider, p.version desc`,
  );

export const pactsOfVersions = (
  db: Db,
  versions: readonly { id: number }[],
): Promise<StoredPact[]> =>
  selectPacts(
    db,
    sql`${oneOf(sql`p.version`, numbers(versions.map(({ id }) => id)))} order by p.version desc, p.provider`,
  );

interface HistoryQuery extends Integration {
  limit: number;
  /** Only versions older than this id. */
  before?: number;
  /** Only versions with this tag. */
  tag?: string;
  /** Only pacts whose content does not have this id. */
  otherThan?: number;
}

/** A pair's pacts, newest first. */
export function pactHistory(db: Db, query: HistoryQuery): Promise<StoredPact[]> {
  const { consumer, provider, limit, before, tag, otherThan } = query;
  const fits = allOf(
    matching({ consumer, provider }),
    before !== undefined && sql`p.version < ${before}`,
    otherThan !== undefined && sql`p.content <> ${otherThan}`,
    tag !== undefined &&
      sql`exists (select 1 from version_refs where version = p.version and kind = 'tag' and name = ${tag})`,
  );
  return selectPacts(db, sql`${fits} order by p.version desc limit ${limit}`);
}

/** A pair's pacts that differ from the one before, newest first. */
export const changedPacts = (db: Db, { consumer, provider }: Integration): Promise<StoredPact[]> =>
  pactsAmong(
    db,
    provider,
    sql`select version from (
      select version, content, lag(content, 1, 0) over (order by version) as earlier
      from pacts where consumer = ${consumer} and provider = ${provider}
    ) as steps where content <> earlier`,
  );

/** The newest publication of a content, by its own hash or by the one that summaries use. */
export async function findBySha(
  db: Db,
  { consumer, provider, sha }: Omit<Content, 'id'>,
  column: 'sha' | 'parsed_sha' = 'sha',
): Promise<StoredPact | undefined> {
  const content = sql`select max(id) from contents where ${matching({ provider, consumer, [column]: sha })}`;
  return (await selectPacts(db, sql`p.content = (${content}) order by p.version desc limit 1`))[0];
}

/** The pact as JSON text. */
export async function readContent(db: Db, { id, sha }: Content): Promise<string> {
  return found((await selectRows(db, 'contents', { id, sha }))[0], 'such pact').document;
}

export const deletePact = (db: Db, { versionId, content }: StoredPact): Promise<void> =>
  deleteRow(db, 'pacts', { version: versionId, provider: content.provider });
