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
