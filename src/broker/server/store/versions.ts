import { sql } from 'kysely';
import type { ConversationRule } from '../../../model/rule.ts';
import type { Waiver } from '../../../model/waiver.ts';
import { now } from '../clock.ts';
import type { Ref, Version, VersionPick } from '../model.ts';
import type { Db } from './db.ts';
import type { Spelling, Sql } from './engine.ts';
import { itemNumber, nextId, parseRows, statement } from './statement.ts';
import type { Tables } from './tables.ts';
import { headOf, statementForPicks } from './version-picks.ts';

type Row = Tables['versions'] & { refs: string | null; environments: string | null };

function selectVersions(spelling: Spelling, ids: Sql): Sql {
  const head = headOf(sql`m.pacticipant`, sql`m.kind`, sql`m.name`);
  const environmentName = sql`select name from environments where uuid = l.environment`;
  return sql`
    select v.*,
      (select ${spelling.jsonRows(sql`m.kind, m.name, (${head})`)}
        from version_refs m where m.version = v.id) as refs,
      (select ${spelling.jsonRows(sql`l.environment, (${environmentName}), l.ended, l.lapses`)}
        from placements l where l.version = v.id) as environments
    from versions v where ${spelling.oneOf(sql`v.id`, ids)}`;
}

function toVersion(row: Row): Version {
  const live = new Map<string, Version['environments'][number]>();
  const placements = parseRows<[string, string, unknown, string | null]>(row.environments);
  for (const [uuid, name, ended, reservedUntil] of placements) {
    if (ended !== null) continue;
    if (reservedUntil === null) live.set(uuid, { uuid, name });
    else if (!live.has(uuid)) live.set(uuid, { uuid, name, reservedUntil });
  }
  return {
    id: row.id,
    pacticipant: row.pacticipant,
    number: row.number,
    created: row.created,
    buildUrl: row.build_url ?? undefined,
    schemas: row.schemas ?? undefined,
    waivers: row.waivers === null ? [] : (JSON.parse(row.waivers) as Waiver[]),
    ...(row.conversations && {
      conversations: JSON.parse(row.conversations) as ConversationRule[],
    }),
    declaredOnly: row.declared_only === 1,
    refs: parseRows<[Ref['kind'], string, number]>(row.refs).map(([kind, name, head]) => ({
      kind,
      name,
      isHead: head === row.id,
    })),
    environments: [...live.values()],
  };
}

export const distinct = (versions: readonly Version[]): Version[] => [
  ...new Map(versions.map((version) => [version.id, version])).values(),
];

const newestFirst = (rows: Row[]): Version[] => rows.map(toVersion).sort((a, b) => b.id - a.id);

const selectPicked = statementForPicks<{ names: readonly string[] }, Row>(
  ({ names }, spelling, ids) => selectVersions(spelling, ids(spelling.texts(names))),
);

/** The picked versions of each of these pacticipants, newest first. */
export async function pickVersions(
  db: Db,
  names: readonly string[],
  pick: VersionPick,
): Promise<Version[]> {
  return newestFirst(await selectPicked(db, { names, ...pick }));
}

const selectPublishers = statementForPicks<object, Row>(
  (_, spelling, ids) =>
    sql`${selectVersions(spelling, ids(sql`select name from pacticipants`))} and v.schemas is not null`,
);

/** The picked versions of all pacticipants, as far as they have published schemas. */
export async function pickPublishers(db: Db, pick: VersionPick): Promise<Version[]> {
  return newestFirst(await selectPublishers(db, pick));
}

const selectCounterparts = statementForPicks<{ names: readonly string[] }, Row>(
  ({ names }, spelling, ids) => {
    const named = spelling.texts(names);
    const others = (own: Sql, other: Sql): Sql => sql`select ${other} from integrations
      where ${spelling.oneOf(own, named)} and not ${spelling.oneOf(other, named)}`;
    const [consumer, provider] = [sql`consumer`, sql`provider`];
    return selectVersions(
      spelling,
      ids(sql`${others(consumer, provider)} union all ${others(provider, consumer)}`),
    );
  },
);

/** The picked versions of all other pacticipants that have or had a pact with one of these. */
export async function pickCounterparts(
  db: Db,
  names: readonly string[],
  pick: VersionPick,
): Promise<Version[]> {
  return newestFirst(await selectCounterparts(db, { names, ...pick }));
}

/** The versions of these pacticipants that matter now: the heads of main, and all that are live. */
export async function currentVersions(
  db: Db,
  names: readonly string[],
): Promise<{ heads: Version[]; live: Version[]; all: Version[] }> {
  const [heads, live] = await Promise.all([
    pickVersions(db, names, { by: 'main-head' }),
    pickVersions(db, names, { by: 'environment' }),
  ]);
  return { heads, live, all: distinct([...heads, ...live]) };
}

export async function findVersion(
  db: Db,
  pacticipant: string,
  number: string,
): Promise<Version | undefined> {
  return (await pickVersions(db, [pacticipant], { by: 'number', name: number }))[0];
}

const selectByIds = statement<{ ids: number[][] }, Row>(({ ids }, spelling) =>
  selectVersions(spelling, sql`select ${itemNumber(0)} from ${spelling.items(ids)}`),
);

export async function versionsById(db: Db, ids: readonly number[]): Promise<Map<number, Version>> {
  const rows = await selectByIds(db, { ids: ids.map((id) => [id]) });
  return new Map(rows.map((row) => [row.id, toVersion(row)]));
}

/** A pacticipant's versions, or those on one of its refs, newest first. */
export async function listVersions(
  db: Db,
  pacticipant: string,
  { limit, offset = 0 }: { limit: number; offset?: number },
  ref?: Ref,
): Promise<Version[]> {
  const query = ref
    ? db
        .selectFrom('version_refs')
        .select('version as id')
        .where((where) => where.and({ pacticipant, ...ref }))
        .orderBy('position', 'desc')
        .limit(limit)
        .offset(offset)
    : db
        .selectFrom('versions')
        .select('id')
        .where('pacticipant', '=', pacticipant)
        .orderBy('id', 'desc')
        .limit(limit)
        .offset(offset);
  const ids = (await query.execute()).map(({ id }) => id);
  const versions = await versionsById(db, ids);
  return ids.flatMap((id) => versions.get(id) ?? []);
}

/** Newest first. */
export async function versionNumbers(db: Db, pacticipant: string): Promise<string[]> {
  const query = db.selectFrom('versions').select('number').where('pacticipant', '=', pacticipant);
  return (await query.orderBy('id', 'desc').execute()).map(({ number }) => number);
}

type NewVersion = Pick<Version, 'pacticipant' | 'number' | 'buildUrl'>;

/** Enough of a version to write to it. */
export type VersionKey = Pick<Version, 'id' | 'pacticipant' | 'number'>;

const upsert = statement<NewVersion & { time: string }, VersionKey>(
  ({ pacticipant, number, buildUrl, time }) => sql`
    insert into versions (id, pacticipant, number, build_url, created)
    values (${nextId('versions')}, ${pacticipant}, ${number}, ${buildUrl}, ${time})
    on conflict (pacticipant, number)
    do update set build_url = coalesce(excluded.build_url, versions.build_url)
    returning id, pacticipant, number`,
);

export async function ensureVersion(db: Db, version: NewVersion): Promise<VersionKey> {
  const [key] = await upsert(db, { ...version, time: now() });
  return key!;
}
