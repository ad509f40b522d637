import { sql } from 'kysely';
import type { Content, Integration, PactPick, StoredPact } from '../model.ts';
import { found } from '../refusal.ts';
import type { Db } from './db.ts';
import type { Spelling, Sql } from './engine.ts';
import { listIntegrations } from './pacticipants.ts';
import { type Statement, statement } from './statement.ts';
import { headOf, statementForPicks } from './version-picks.ts';
import { deleteRow } from './rows.ts';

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

const PUBLICATIONS = sql`
  select p.content as id, p.consumer, p.provider, p.version, p.created,
    (select sha from contents where id = p.content) as sha,
    (select number from versions where id = p.version) as number
  from pacts p`;

/** A provider and, if one is named, only that consumer. */
export interface PactScope {
  provider: string;
  consumer?: string;
}

type ScopePlaceholders = Record<keyof PactScope, unknown>;

const inScope = ({ provider, consumer }: ScopePlaceholders): Sql =>
  sql`from integrations i where i.provider = ${provider} and i.consumer = coalesce(${consumer}, i.consumer)`;

const pactsOf = (scope: ScopePlaceholders, spelling: Spelling, ids: Sql): Sql =>
  sql`${PUBLICATIONS} where p.provider = ${scope.provider} and ${spelling.oneOf(sql`p.version`, ids)}`;

const selectPicked = statementForPicks<PactScope, PublicationRow>((scope, spelling, ids) =>
  pactsOf(scope, spelling, ids(sql`select i.consumer ${inScope(scope)}`)),
);

/** A statement for one version of each consumer `i.consumer`. */
const oneForEachConsumer = <Extra extends object>(
  id: (parameters: Record<keyof Extra, unknown>) => Sql,
): Statement<PactScope & Extra, PublicationRow> =>
  statement<PactScope & Extra, PublicationRow>((parameters, spelling) =>
    pactsOf(parameters, spelling, sql`select (${id(parameters)}) ${inScope(parameters)}`),
  );

const NEWEST = sql`select max(version) from pacts where consumer = i.consumer and provider = i.provider`;
const MAIN_BRANCH = sql`(select main_branch from pacticipants where name = i.consumer)`;

const newestTagged = (tag: unknown): Sql => sql`
  select m.version from version_refs m
  where m.pacticipant = i.consumer and m.kind = 'tag' and m.name = ${tag}
    and (select 1 from pacts where version = m.version and provider = i.provider) = 1
  order by m.position desc limit 1`;

const SELECT_NEWEST = {
  newest: oneForEachConsumer(() => NEWEST),
  'newest-tagged': oneForEachConsumer<{ name?: string }>(({ name }) => newestTagged(name)),
  'newest-untagged': oneForEachConsumer(
    () => sql`
      select u.version from pacts u where u.consumer = i.consumer and u.provider = i.provider
        and not exists (select 1 from version_refs where version = u.version and kind = 'tag')
      order by u.version desc limit 1`,
  ),
  mainline: oneForEachConsumer(
    () => sql`select coalesce(
      (${headOf(sql`i.consumer`, sql`'branch'`, MAIN_BRANCH)}), (${newestTagged(MAIN_BRANCH)}), (${NEWEST}))`,
  ),
};

/** Newest first. */
export async function pickPacts(db: Db, scope: PactScope, pick: PactPick): Promise<StoredPact[]> {
  const rows = await ('pact' in pick
    ? SELECT_NEWEST[pick.pact](db, { ...scope, ...pick })
    : selectPicked(db, { ...scope, ...pick }));
  return rows.map(toPublication).sort((a, b) => b.versionId - a.versionId);
}

/** The newest pact of every pair. */
export async function newestPacts(db: Db): Promise<StoredPact[]> {
  const providers = [...new Set((await listIntegrations(db)).map(({ provider }) => provider))];
  const newest = providers.map((provider) => pickPacts(db, { provider }, { pact: 'newest' }));
  return (await Promise.all(newest)).flat();
}

const selectOfVersion = statement<{ id: number }, PublicationRow>(
  ({ id }) => sql`${PUBLICATIONS} where p.version = ${id} order by p.provider`,
);

export async function pactsOfVersion(db: Db, { id }: { id: number }): Promise<StoredPact[]> {
  return (await selectOfVersion(db, { id })).map(toPublication);
}

interface HistoryQuery extends Integration {
  limit: number;
  /** Only versions older than this id. */
  before?: number;
  /** Only versions with this tag. */
  tag?: string;
  /** Only pacts whose content does not have this id. */
  otherThan?: number;
}

const selectHistory = statement<HistoryQuery, PublicationRow>(
  ({ consumer, provider, limit, before, tag, otherThan }) => sql`
    ${PUBLICATIONS} where p.consumer = ${consumer} and p.provider = ${provider}
      and p.version < coalesce(${before}, 2147483647) and p.content <> coalesce(${otherThan}, 0)
      and (cast(${tag} as text) is null
        or exists (select 1 from version_refs where version = p.version and kind = 'tag' and name = ${tag}))
    order by p.version desc limit ${limit}`,
);

/** A pair's pacts, newest first. */
export async function pactHistory(db: Db, query: HistoryQuery): Promise<StoredPact[]> {
  return (await selectHistory(db, query)).map(toPublication);
}

const selectChanged = statement<Integration, PublicationRow>(
  ({ consumer, provider }, spelling) => sql`
    ${pactsOf(
      { consumer, provider },
      spelling,
      sql`select version from (
          select version, content, lag(content, 1, 0) over (order by version) as earlier
          from pacts where consumer = ${consumer} and provider = ${provider}
        ) as steps where content <> earlier`,
    )} order by p.version desc`,
);

/** A pair's pacts that differ from the one before, newest first. */
export async function changedPacts(db: Db, pair: Integration): Promise<StoredPact[]> {
  return (await selectChanged(db, pair)).map(toPublication);
}

type ContentKey = Omit<Content, 'id'>;

/** Finds the newest publication of a content by one of its hashes. */
function finderBy(column: Sql): (db: Db, key: ContentKey) => Promise<StoredPact | undefined> {
  const select = statement<ContentKey, PublicationRow>(
    ({ consumer, provider, sha }) => sql`
      ${PUBLICATIONS} where p.content = (select max(id) from contents
        where provider = ${provider} and consumer = ${consumer} and ${column} = ${sha})
      order by p.version desc limit 1`,
  );
  return async (db, key) => (await select(db, key)).map(toPublication)[0];
}

export const findBySha = finderBy(sql`sha`);
/** That is the hash by which summaries name a pact. */
export const findByParsedSha = finderBy(sql`parsed_sha`);

const selectDocument = statement<Content, { document: string }>(
  ({ id, sha }) => sql`select document from contents where id = ${id} and sha = ${sha}`,
);

/** The pact as JSON text. */
export async function readContent(db: Db, content: Content): Promise<string> {
  return found((await selectDocument(db, content))[0], 'such pact').document;
}

export async function deletePact(db: Db, { versionId, content }: StoredPact): Promise<void> {
  await deleteRow(db, 'pacts', { version: versionId, provider: content.provider });
}
