// A version's id is its place in its agent's history. One that arrives late must not become the newest.

import { randomUUID } from 'node:crypto';
import { inTextOrder } from '../../../support/lists.ts';
import type { Db } from '../store/db.ts';
import { deleteRow, updateRow, selectRows } from '../store/rows.ts';
import { ensureVersion } from '../store/versions.ts';
import type { Tables } from '../store/tables.ts';
import { named, sql } from '../store/sql.ts';

type TableOfVersion = {
  [Name in keyof Tables]: Tables[Name] extends { version: number } ? Name : never;
}[keyof Tables];

/** A table that was left out would lose its rows, so the type asks for all. */
const TABLES_OF_VERSION = Object.keys({
  own_samples: true,
  sample_sets: true,
  validations: true,
  version_refs: true,
  pacts: true,
  results: true,
  placements: true,
} satisfies Record<TableOfVersion, true>) as TableOfVersion[];

/** Gives a version the next id, with all that belongs to it. */
async function makeNewest(db: Db, row: Tables['versions']): Promise<void> {
  await updateRow(db, 'versions', row, { number: randomUUID() });
  const { id } = await ensureVersion(db, row);
  await updateRow(db, 'versions', { id }, { ...row, id });
  for (const table of TABLES_OF_VERSION) {
    await db.run(sql`update ${named(table)} set version = ${id} where version = ${row.id}`);
  }
  await db.run(
    sql`update version_refs set position = ${id} where version = ${id} and kind = 'tag'`,
  );
  await deleteRow(db, 'versions', row);
}

/** Puts the versions of an agent that were made at `since` or later in the order of their times. */
export async function orderByTime(db: Db, agent: string, since: string): Promise<void> {
  const rows = await selectRows(
    db,
    'versions',
    { pacticipant: agent },
    sql`and created >= ${since} order by id`,
  );
  rows.sort((a, b) => inTextOrder(a.created, b.created));
  const misplaced = rows.findIndex(({ id }, index) => id < (rows[index - 1]?.id ?? 0));
  if (misplaced >= 0) for (const row of rows.slice(misplaced)) await makeNewest(db, row);
}
