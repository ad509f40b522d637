import { sql } from 'kysely';
import { now } from '../clock.ts';
import type { Ref, VersionName } from '../model.ts';
import type { Db } from './db.ts';
import { nextId, statement } from './statement.ts';
import type { Tables } from './tables.ts';

const USUAL_MAIN_BRANCHES = new Set(['develop', 'main', 'master']);

export type Branch = Tables['refs'];

type Membership = Ref & VersionName & { time: string };

const touchRef = statement<Membership, { main_branch: string | null }>(
  ({ pacticipant, kind, name, time }) => sql`
    insert into refs (pacticipant, kind, name, results_before, created, updated)
    values (${pacticipant}, ${kind}, ${name}, ${nextId('results')} - 1, ${time}, ${time})
    on conflict (pacticipant, kind, name) do update set updated = excluded.updated
    returning (select a.main_branch from pacticipants a where a.name = ${pacticipant}) as main_branch`,
);

// A branch's head is the version last added to it; a tag's is its newest version.
const join = statement<Membership>(
  ({ pacticipant, number, kind, name }) => sql`
    insert into version_refs (version, pacticipant, kind, name, position)
    select v.id, v.pacticipant, ${kind}, ${name}, case when ${kind} = 'tag' then v.id else
      (select coalesce(max(position), 0) + 1 from version_refs
        where pacticipant = ${pacticipant} and kind = ${kind} and name = ${name}) end
    from versions v where v.pacticipant = ${pacticipant} and v.number = ${number}
    on conflict do nothing`,
);

const setMainBranch = statement<Membership>(
  ({ pacticipant, name }) =>
    sql`update pacticipants set main_branch = ${name} where name = ${pacticipant} and main_branch is null`,
);

/** Puts a version on a branch or gives it a tag. */
export async function addToRef(
  db: Db,
  { pacticipant, number }: VersionName,
  ref: Ref,
): Promise<void> {
  const membership = { pacticipant, number, ...ref, time: now() };
  const [[owner]] = await Promise.all([touchRef(db, membership), join(db, membership)]);
  if (!owner?.main_branch && USUAL_MAIN_BRANCHES.has(ref.name)) await setMainBranch(db, membership);
}

/** A pacticipant's branches, the one last used first, or only the one that is named. */
export function listBranches(db: Db, pacticipant: string, name?: string): Promise<Branch[]> {
  return db
    .selectFrom('refs')
    .selectAll()
    .where((where) => where.and({ pacticipant, kind: 'branch', name }))
    .orderBy('updated', 'desc')
    .execute();
}
