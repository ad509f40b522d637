// An export is JSON Lines: a header, then one line for each row, then a line that counts them.

import { parseJson } from '../../../support/files/read-document.ts';
import { InputError, messageOf, within } from '../../../support/input-error.ts';
import { isObject } from '../../../support/json.ts';
import { Unavailable } from '../refusal.ts';
import { type AnyRow, batchesOf, insertion, selectRows } from './rows.ts';
import type { Db } from './db.ts';
import { SCHEMA_VERSION } from './migrations.ts';
import { PRIMARY_KEYS, type Tables } from './tables.ts';
import { read, write } from './transactions.ts';
import { sql } from './sql.ts';

const FORMAT = 'agent-pact-broker';
const TABLES = Object.keys(PRIMARY_KEYS) as (keyof Tables)[];
/** Rows of these may be megabytes each. */
const BULKY = new Set<keyof Tables>(['contents', 'schema_sets', 'sample_sets']);
const batchSize = (table: keyof Tables): number => (BULKY.has(table) ? 10 : 500);

async function* exportText(db: Db): AsyncGenerator<string> {
  yield `${JSON.stringify({ format: FORMAT, version: SCHEMA_VERSION })}\n`;
  let rows = 0;
  for (const table of TABLES) {
    for await (const batch of batchesOf(db, table, batchSize(table))) {
      rows += batch.length;
      yield batch.map((row) => `${JSON.stringify({ table, row })}\n`).join('');
    }
  }
  yield `${JSON.stringify({ rows })}\n`;
}

/** Hands `save` the text of an export, as of one moment. The broker may go on running. */
export function exportTo(
  db: Db,
  save: (text: AsyncIterable<string>) => Promise<void>,
): Promise<void> {
  return read(db, (snapshot) => save(exportText(snapshot)));
}

async function refuseUnlessEmpty(db: Db): Promise<void> {
  for (const table of TABLES) {
    const rows = await selectRows(db, table, {}, sql`limit 1`);
    if (rows.length > 0)
      throw new InputError(`the database already holds ${table}. Import into an empty one`);
  }
}

type ExportLine = Record<string, unknown> & { line: number };

async function* entriesIn(lines: AsyncIterable<string>): AsyncGenerator<ExportLine> {
  let line = 0;
  for await (const text of lines) {
    line++;
    if (text.trim() === '') continue;
    const entry = within(`line ${line}`, () => parseJson(text.trim()));
    yield { ...(isObject(entry) && entry), line };
  }
}

async function insertAll(
  db: Db,
  table: keyof Tables,
  entries: readonly ExportLine[],
): Promise<void> {
  try {
    const rows = entries.map(({ row }) => row as AnyRow);
    await db.run(insertion(table, ...rows));
  } catch (error) {
    if (error instanceof Unavailable) throw error;
    throw new InputError(
      `lines ${entries[0]?.line} to ${entries.at(-1)?.line}: ${messageOf(error)}`,
    );
  }
}

/** Fills an empty database from an export: all of it, or nothing. Resolves to the number of rows. */
export function importLines(db: Db, readLines: () => AsyncIterable<string>): Promise<number> {
  return write(db, async (transaction) => {
    await refuseUnlessEmpty(transaction);
    const entries = entriesIn(readLines());
    const header = (await entries.next()).value as ExportLine | undefined;
    if (header?.format !== FORMAT || typeof header.version !== 'number')
      throw new InputError('is not the export of a broker');
    if (header.version > SCHEMA_VERSION)
      throw new InputError('was exported by a newer version of agent-pact');
    let [batch, total] = [[] as ExportLine[], 0];
    for await (const entry of entries) {
      const table = batch[0]?.table as keyof Tables | undefined;
      if (table && (entry.table !== table || batch.length === batchSize(table))) {
        await insertAll(transaction, table, batch);
        [batch, total] = [[], total + batch.length];
      }
      if (entry.rows === total) {
        const more = (await entries.next()).value as ExportLine | undefined;
        if (more) throw new InputError(`line ${more.line}: comes after the end of the export`);
        return total;
      }
      if ('rows' in entry) break;
      if (!TABLES.some((name) => name === entry.table) || !isObject(entry.row)) {
        throw new InputError(`line ${entry.line}: is not a row of an export`);
      }
      batch.push(entry);
    }
    throw new InputError('is incomplete, so nothing was imported');
  });
}
