// Rows of any table.

import type { Db } from './db.ts';
import { PRIMARY_KEYS, type Tables } from './tables.ts';
import { Sql, allOf, joined, named, sql } from './sql.ts';
import { now } from '../clock.ts';

type Table = keyof Tables;
export type AnyRow = Record<string, string | number | null>;

/** A row to be written. Its values are bound as `sql` binds them, and a key may be left out for null. */
type NewRow<Name extends Table> = Partial<Record<keyof Tables[Name], unknown>>;

type PrimaryKey<Name extends Table> = Pick<
  Tables[Name],
  (typeof PRIMARY_KEYS)[Name][number] & keyof Tables[Name]
>;

export const keyColumns = (table: Table): Sql => joined(PRIMARY_KEYS[table].map(named));

/** A row's primary key, as a row value. */
export const keyOf = (table: Table, row: object): Sql =>
  sql`(${joined(PRIMARY_KEYS[table].map((name) => (row as AnyRow)[name]))})`;

const hasKey = (table: Table, key: object): Sql =>
  sql`(${keyColumns(table)}) = ${keyOf(table, key)}`;

/** `column = value` for each value that is not undefined. */
const equalities = (values: object): Sql[] =>
  Object.entries(values).flatMap(([name, value]) =>
    value === undefined ? [] : sql`${named(name)} = ${value}`,
  );

/** The condition that columns have these values. One that is undefined may have any. */
export const matching = (values: object): Sql => allOf(...equalities(values));

/** The next id of a table. There is one writer at a time, so no sequence is needed. */
export const nextId = (table: Table): Sql =>
  sql`(select coalesce(max(id), 0) + 1 from ${named(table)})`;

/** `rest` reads on from the condition, as with `order by`. */
export const selectRows = <Name extends Table>(
  db: Db,
  table: Name,
  filter: Partial<Tables[Name]>,
  rest = sql``,
): Promise<Tables[Name][]> =>
  db.run(sql`select * from ${named(table)} where ${matching(filter)} ${rest}`);

export function insertion<Name extends Table>(table: Name, ...rows: NewRow<Name>[]): Sql {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const values = rows.map((row) => sql`(${joined(columns.map((name) => (row as AnyRow)[name]))})`);
  return sql`insert into ${named(table)} (${joined(columns.map(named))}) values ${joined(values)}`;
}

/** A row that is there already stays as it is. */
export async function addRow<Name extends Table>(
  db: Db,
  table: Name,
  row: NewRow<Name>,
): Promise<void> {
  await db.run(sql`${insertion(table, row)} on conflict do nothing`);
}

/** Adds a row or changes it, and notes the time. */
export async function saveStamped<Name extends 'environments' | 'webhooks'>(
  db: Db,
  table: Name,
  row: NewRow<Name>,
): Promise<void> {
  const changes = { ...row, updated: now() };
  await db.run(sql`${insertion(table, { ...changes, created: changes.updated })}
    on conflict (uuid) do update set ${joined(equalities(changes))}`);
}

/** A column whose change is undefined stays as it is. */
export async function updateRow<Name extends Table>(
  db: Db,
  table: Name,
  key: PrimaryKey<Name>,
  changes: Partial<Tables[Name]>,
): Promise<void> {
  const assignments = equalities(changes);
  if (assignments.length === 0) return;
  await db.run(sql`update ${named(table)} set ${joined(assignments)} where ${hasKey(table, key)}`);
}

/** Deletes all that refers to the row with it. */
export async function deleteRow<Name extends Table>(
  db: Db,
  table: Name,
  key: PrimaryKey<Name>,
): Promise<void> {
  await db.run(sql`delete from ${named(table)} where ${hasKey(table, key)}`);
}

/** A whole table in the order of its key, some rows at a time. */
export async function* batchesOf(
  db: Db,
  table: Table,
  size: number,
  columns = sql`*`,
): AsyncGenerator<AnyRow[]> {
  const key = keyColumns(table);
  for (let after = sql``; ;) {
    const rows = await db.run<AnyRow>(
      sql`select ${columns} from ${named(table)} ${after} order by ${key} limit ${size}`,
    );
    if (rows.length === 0) return;
    yield rows;
    after = sql`where (${key}) > ${keyOf(table, rows.at(-1)!)}`;
  }
}
