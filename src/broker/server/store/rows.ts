// Rows of any table, by their primary key.

import { sql } from 'kysely';
import type { Db } from './db.ts';
import type { Sql } from './engine.ts';
import { PRIMARY_KEYS, type Tables } from './tables.ts';

export type AnyRow = Record<string, string | number | null>;

export const keyColumns = (table: keyof Tables): Sql =>
  sql.join(PRIMARY_KEYS[table].map((name) => sql.ref(name)));

/** A row's primary key, as a row value. */
export const keyOf = (table: keyof Tables, row: AnyRow): Sql =>
  sql`(${sql.join(PRIMARY_KEYS[table].map((name) => row[name]))})`;

type PrimaryKey<Table extends keyof Tables> = Pick<
  Tables[Table],
  (typeof PRIMARY_KEYS)[Table][number] & keyof Tables[Table]
>;

const hasKey = (table: keyof Tables, key: object): Sql =>
  sql`(${keyColumns(table)}) = ${keyOf(table, key as AnyRow)}`;

/** A row that has the same key already stays as it is. */
export async function addRow<Table extends keyof Tables>(
  db: Db,
  table: Table,
  row: Tables[Table],
): Promise<void> {
  await db
    .insertInto<keyof Tables>(table)
    .values(row as AnyRow)
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function updateRow<Table extends keyof Tables>(
  db: Db,
  table: Table,
  key: PrimaryKey<Table>,
  changes: Partial<Tables[Table]>,
): Promise<void> {
  const assignments = Object.entries(changes).map(
    ([name, value]) => sql`${sql.ref(name)} = ${value}`,
  );
  const update = sql`update ${sql.table(table)} set ${sql.join(assignments)} where ${hasKey(table, key)}`;
  await update.execute(db);
}

/** Deletes all that refers to the row with it. */
export async function deleteRow<Table extends keyof Tables>(
  db: Db,
  table: Table,
  key: PrimaryKey<Table>,
): Promise<void> {
  await sql`delete from ${sql.table(table)} where ${hasKey(table, key)}`.execute(db);
}

/** A whole table in the order of its key, some rows at a time. */
export async function* batchesOf(
  db: Db,
  table: keyof Tables,
  size: number,
  columns: Sql = sql`*`,
): AsyncGenerator<AnyRow[]> {
  const key = keyColumns(table);
  let after: Sql = sql``;
  for (;;) {
    const query = sql<AnyRow>`select ${columns} from ${sql.table(table)} ${after} order by ${key} limit ${sql.lit(size)}`;
    const { rows } = await query.execute(db);
    if (rows.length === 0) return;
    yield rows;
    after = sql`where (${key}) > ${keyOf(table, rows.at(-1)!)}`;
  }
}
