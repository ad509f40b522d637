import type { ConversationRule } from '../../../model/rule.ts';
import type { Waiver } from '../../../model/waiver.ts';
import { now } from '../clock.ts';
import type { Ref, Version, VersionPick } from '../model.ts';
import type { Db } from './db.ts';
import { type Sql, parseRows, jsonRows, numbers, oneOf, sql, texts } from './sql.ts';
import { nextId, insertion, matching } from './rows.ts';
import type { Tables } from './tables.ts';
import { headOf, pickedIds } from './version-picks.ts';

type Row = Tables['versions'] & { refs: string | null; environments: string | null };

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

/** The versions whose ids the query selects, newest first. */
async function selectVersions(db: Db, ids: Sql, condition = sql`true`): Promise<Version[]> {
  const head = headOf(sql`m.pacticipant`, sql`m.kind`, sql`m.name`);
  const environmentName = sql`select name from environments where uuid = l.environment`;
  const rows = await db.run<Row>(sql`
    select v.*,
      (select ${jsonRows(sql`m.kind, m.name, (${head})`)}
        from version_refs m where m.version = v.id) as refs,
      (select ${jsonRows(sql`l.environment, (${environmentName}), l.ended, l.lapses`)}
        from placements l where l.version = v.id) as environments
    from versions v where ${oneOf(sql`v.id`, ids)} and ${condition}`);
  return rows.map(toVersion).sort((a, b) => b.id - a.id);
}

const EVERYONE = sql`select name from pacticipants`;

/** The picked versions of each of these pacticipants, or of all, newest first. */
export const pickVersions = (
  db: Db,
  names: readonly string[] | 'all',
  pick: VersionPick,
): Promise<Version[]> =>
  selectVersions(db, pickedIds(pick, names === 'all' ? EVERYONE : texts(names)));

/** The picked versions of all pacticipants, as far as they have published schemas. */
export const pickPublishers = (db: Db, pick: VersionPick): Promise<Version[]> =>
  selectVersions(db, pickedIds(pick, EVERYONE), sql`v.schemas is not null`);

/** The picked versions of these pacticipants, and of all that have or had a pact with one of them. */
export function pickWithCounterparts(
  db: Db,
  names: readonly string[],
  pick: VersionPick,
): Promise<Version[]> {
  const everyone = sql`${texts(names)}
    union all select provider from integrations where ${oneOf(sql`consumer`, texts(names))}
    union all select consumer from integrations where ${oneOf(sql`provider`, texts(names))}`;
  return selectVersions(db, pickedIds(pick, everyone));
}

/** The versions of these pacticipants that matter now: the heads of main, and all that are live. */
export async function currentVersions(
  db: Db,
  names: readonly string[] | 'all',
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

export const versionsById = async (db: Db, ids: readonly number[]): Promise<Map<number, Version>> =>
  new Map((await selectVersions(db, numbers(ids))).map((version) => [version.id, version]));

/** A pacticipant's versions, or those on one of its refs, newest first. */
export async function listVersions(
  db: Db,
  pacticipant: string,
  { limit, offset = 0 }: { limit: number; offset?: number },
  ref?: Ref,
): Promise<Version[]> {
  const all = ref
    ? sql`select version as id from version_refs where ${matching({ pacticipant, ...ref })} order by position desc`
    : sql`select id from versions where pacticipant = ${pacticipant} order by id desc`;
  const page = await db.run<{ id: number }>(sql`${all} limit ${limit} offset ${offset}`);
  const versions = await versionsById(
    db,
    page.map(({ id }) => id),
  );
  return page.flatMap(({ id }) => versions.get(id) ?? []);
}

/** Newest first. */
export async function versionNumbers(db: Db, pacticipant: string): Promise<string[]> {
  const query = sql`select number from versions where pacticipant = ${pacticipant} order by id desc`;
  return (await db.run<{ number: string }>(query)).map(({ number }) => number);
}

/** Enough of a version to write to it. */
export type VersionKey = Pick<Version, 'id' | 'pacticipant' | 'number'>;

export async function ensureVersion(
  db: Db,
  { pacticipant, number, buildUrl }: Pick<Version, 'pacticipant' | 'number' | 'buildUrl'>,
): Promise<VersionKey> {
  const row = { id: nextId('versions'), pacticipant, number, build_url: buildUrl, created: now() };
  const [key] = await db.run<VersionKey>(sql`${insertion('versions', row)}
    on conflict (pacticipant, number)
    do update set build_url = coalesce(excluded.build_url, versions.build_url)
    returning id, pacticipant, number`);
  return key!;
}
