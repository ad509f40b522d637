import { sql } from 'kysely';
import type { VersionPick } from '../model.ts';
import type { Spelling, Sql } from './engine.ts';
import { type Statement, statement } from './statement.ts';
import { obtain } from '../../../support/lists.ts';

interface PickParameters {
  name?: string;
  kind?: string;
  since?: string;
}

type Placeholders = Record<keyof PickParameters, unknown>;

/** A query for the id of the newest version on a ref. */
export const headOf = (pacticipant: Sql, kind: unknown, name: unknown): Sql => sql`
  select h.version from version_refs h
  where h.pacticipant = ${pacticipant} and h.kind = ${kind} and h.name = ${name}
  order by h.position desc limit 1`;

/** A query for the ids that a pick means, of the pacticipants whose name meets `isMeant`. */
function pickedIds(
  by: VersionPick['by'],
  { name, kind, since }: Placeholders,
  isMeant: (column: Sql) => Sql,
): Sql {
  const ofEach = (id: Sql): Sql =>
    sql`select (${id}) from pacticipants a where ${isMeant(sql`a.name`)}`;
  const headsOf = (refKind: string): Sql => sql`
    select (${headOf(sql`r.pacticipant`, sql`r.kind`, sql`r.name`)}) from refs r
    where ${isMeant(sql`r.pacticipant`)} and r.kind = ${sql.lit(refKind)}
      and r.updated > coalesce(${since}, '')`;
  switch (by) {
    case 'number':
      return ofEach(sql`select id from versions where pacticipant = a.name and number = ${name}`);
    case 'latest':
      return ofEach(sql`select max(id) from versions where pacticipant = a.name`);
    case 'head':
      return ofEach(headOf(sql`a.name`, kind, name));
    case 'main-head':
      return ofEach(headOf(sql`a.name`, sql`'branch'`, sql`a.main_branch`));
    case 'branch-heads':
      return headsOf('branch');
    case 'tag-heads':
      return headsOf('tag');
    case 'ref':
      return sql`select version from version_refs
        where ${isMeant(sql`pacticipant`)} and kind = ${kind} and name = ${name}`;
    case 'main':
      return sql`select m.version from pacticipants a
        join version_refs m on m.pacticipant = a.name and m.kind = 'branch' and m.name = a.main_branch
        where ${isMeant(sql`a.name`)}`;
    case 'environment':
      return sql`select l.version from placements l
        where l.ended is null and ${isMeant(sql`l.pacticipant`)}
        and l.kind in (coalesce(${kind}, l.kind), 'reserved')
        and (cast(${name} as text) is null
          or l.environment = (select uuid from environments where name = ${name}))`;
  }
}

/** One statement for each kind of pick. `ids` gives the query for the picked ids of some names. */
export function statementForPicks<Parameters extends object, Row>(
  build: (
    parameters: Record<keyof Parameters, unknown>,
    spelling: Spelling,
    ids: (names: Sql) => Sql,
  ) => Sql,
): Statement<Parameters & VersionPick, Row> {
  const statements = new Map<string, Statement<Parameters & PickParameters, Row>>();
  return (db, values) => {
    const { by } = values;
    const picking = obtain(statements, by, () =>
      statement<Parameters & PickParameters, Row>((parameters, spelling) =>
        build(parameters, spelling, (names) =>
          pickedIds(by, parameters, (column) => spelling.oneOf(column, names)),
        ),
      ),
    );
    return picking(db, values);
  };
}
