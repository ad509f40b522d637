import { now } from '../clock.ts';
import type { Ref, VersionName } from '../model.ts';
import type { Db } from './db.ts';
import { nextId, insertion, matching, selectRows } from './rows.ts';
import type { Tables } from './tables.ts';
import { sql } from './sql.ts';

const USUAL_MAIN_BRANCHES = new Set(['develop', 'main', 'master']);

export type Branch = Tables['refs'];

/** Puts a version on a branch or gives it a tag. */
export async function addToRef(
  db: Db,
  { pacticipant, number }: VersionName,
  { kind, name }: Ref,
): Promise<void> {
  const [ref, time] = [{ pacticipant, kind, name }, now()];
  const row = {
    ...ref,
    results_before: sql`${nextId('results')} - 1`,
    created: time,
    updated: time,
  };
  // A branch's head is the version last added to it; a tag's is its newest version.
  const position =
    kind === 'tag'
      ? sql`v.id`
      : sql`(select coalesce(max(position), 0) + 1 from version_refs where ${matching(ref)})`;
  const [[agent]] = await Promise.all([
    db.run<{ main_branch: string | null }>(sql`${insertion('refs', row)}
      on conflict (pacticipant, kind, name) do update set updated = excluded.updated
      returning (select a.main_branch from pacticipants a where a.name = ${pacticipant}) as main_branch`),
    db.run(sql`
      insert into version_refs (version, pacticipant, kind, name, position)
      select v.id, v.pacticipant, ${kind}, ${name}, ${position}
      from versions v where v.pacticipant = ${pacticipant} and v.number = ${number}
      on conflict do nothing`),
  ]);
  if (agent?.main_branch || !USUAL_MAIN_BRANCHES.has(name)) return;
  await db.run(
    sql`update pacticipants set main_branch = ${name} where name = ${pacticipant} and main_branch is null`,
  );
}

/** A pacticipant's branches, the one last used first, or only the one that is named. */
export const listBranches = (db: Db, pacticipant: string, name?: string): Promise<Branch[]> =>
  selectRows(db, 'refs', { pacticipant, kind: 'branch', name }, sql`order by updated desc`);
