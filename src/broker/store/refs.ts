import { sql } from 'kysely';
import type { Ref } from '../model.ts';
import { nextId, now, statement } from './statement.ts';
import type { Db, Tables } from './tables.ts';
import type { VersionKey } from './versions.ts';

const USUAL_MAIN_BRANCHES = new Set(['develop', 'main', 'master']);

type Membership = Ref & { id: number; pacticipant: string; time: string };

const touchRef = statement<Membership, { main_branch: string | null }>(
  ({ pacticipant, kind, name, time }) => sql`
    insert into refs (pacticipant, kind, name, results_before, created, updated)
    values (${pacticipant}, ${kind}, ${name}, ${nextId('results')} - 1, ${time}, ${time})
    on conflict (pacticipant, kind, name) do update set updated = excluded.updated
    returning (select a.main_branch from pacticipants a where a.name = ${pacticipant}) as main_branch`,
);

// A branch's head is the version last added to it; a tag's is its newest version.
const join = statement<Membership & { position?: number }>(
  ({ id, pacticipant, kind, name, position }) => sql`
    insert into version_refs (version, pacticipant, kind, name, position)
    values (${id}, ${pacticipant}, ${kind}, ${name}, coalesce(${position},
      (select max(position) + 1 from version_refs
        where pacticipant = ${pacticipant} and kind = ${kind} and name = ${name}), 1))
    on conflict do nothing`,
);

const setMainBranch = statement<Membership>(
  ({ pacticipant, name }) =>
    sql`update pacticipants set main_branch = ${name} where name = ${pacticipant}`,
);

/** Puts a version on a branch or gives it a tag. */
export async function addToRef(db: Db, { id, pacticipant }: VersionKey, ref: Ref): Promise<void> {
  const membership = { id, pacticipant, ...ref, time: now() };
  const [owner] = await touchRef(db, membership);
  await join(db, { ...membership, position: ref.kind === 'tag' ? id : undefined });
  if (!owner?.main_branch && USUAL_MAIN_BRANCHES.has(ref.name)) await setMainBranch(db, membership);
}

export async function removeFromRef(db: Db, { id }: VersionKey, ref: Ref): Promise<void> {
  await db
    .deleteFrom('version_refs')
    .where((where) => where.and({ version: id, ...ref }))
    .execute();
}

/** A pacticipant's branches, the one last used first, or only the one that is named. */
export function listBranches(
  db: Db,
  pacticipant: string,
  name?: string,
): Promise<Tables['refs'][]> {
  return db
    .selectFrom('refs')
    .selectAll()
    .where((where) => where.and({ pacticipant, kind: 'branch', name }))
    .orderBy('updated', 'desc')
    .execute();
}

/** The branch's versions stay. */
export async function deleteBranch(db: Db, pacticipant: string, name: string): Promise<void> {
  await db
    .deleteFrom('refs')
    .where((where) => where.and({ pacticipant, kind: 'branch', name }))
    .execute();
}
