import type { VersionPick, Ref } from '../model.ts';
import { type Sql, allOf, oneOf, sql } from './sql.ts';
import { environmentNamed } from './environments.ts';

/** A query for the id of the newest version on a ref. */
export const headOf = (pacticipant: Sql, kind: unknown, name: unknown): Sql => sql`
  select h.version from version_refs h
  where h.pacticipant = ${pacticipant} and h.kind = ${kind} and h.name = ${name}
  order by h.position desc limit 1`;

/** A query for the ids of the versions that a pick means, of the pacticipants that `names` selects. */
export function pickedIds(pick: VersionPick, names: Sql): Sql {
  const isMeant = (column: Sql): Sql => oneOf(column, names);
  const ofEach = (id: Sql): Sql =>
    sql`select (${id}) from pacticipants a where ${isMeant(sql`a.name`)}`;
  const headsOf = (kind: Ref['kind'], since = ''): Sql => sql`
    select (${headOf(sql`r.pacticipant`, sql`r.kind`, sql`r.name`)}) from refs r
    where ${isMeant(sql`r.pacticipant`)} and r.kind = ${kind} and r.updated > ${since}`;
  switch (pick.by) {
    case 'number':
      return ofEach(
        sql`select id from versions where pacticipant = a.name and number = ${pick.name}`,
      );
    case 'latest':
      return ofEach(sql`select max(id) from versions where pacticipant = a.name`);
    case 'head':
      return ofEach(headOf(sql`a.name`, pick.kind, pick.name));
    case 'main-head':
      return ofEach(headOf(sql`a.name`, sql`'branch'`, sql`a.main_branch`));
    case 'branch-heads':
      return headsOf('branch', pick.since);
    case 'tag-heads':
      return headsOf('tag', pick.since);
    case 'ref':
      return sql`select version from version_refs
        where ${isMeant(sql`pacticipant`)} and kind = ${pick.kind} and name = ${pick.name}`;
    case 'main':
      return sql`select m.version from pacticipants a
        join version_refs m on m.pacticipant = a.name and m.kind = 'branch' and m.name = a.main_branch
        where ${isMeant(sql`a.name`)}`;
    case 'environment':
      return sql`select l.version from placements l where ${allOf(
        sql`l.ended is null`,
        isMeant(sql`l.pacticipant`),
        pick.kind !== undefined && sql`l.kind in (${pick.kind}, 'reserved')`,
        pick.name !== undefined && sql`l.environment = ${environmentNamed(pick.name)}`,
      )}`;
  }
}
