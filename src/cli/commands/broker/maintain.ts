import { createReadStream, createWriteStream, existsSync, renameSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { clean, type CleanOptions } from '../../../broker/server/store/cleaning.ts';
import { isPostgresUrl, openDatabase } from '../../../broker/server/store/database.ts';
import type { Db } from '../../../broker/server/store/db.ts';
import { exportTo, importLines } from '../../../broker/server/store/transfer.ts';
import { fileError } from '../../../support/files/read-document.ts';
import { InputError } from '../../../support/input-error.ts';
import { finish, type JsonFlag, note } from '../../output.ts';
import { count } from '../../../support/text.ts';
import type { ImportFlags } from './import-broker.ts';

async function withDatabase<Value>(
  location: string,
  work: (db: Db) => Promise<Value>,
): Promise<Value> {
  const db = await openDatabase(location);
  return work(db).finally(() => db.engine.close());
}

/** Opening a misspelled file would create it, and then find nothing to do. */
function existing(location: string): string {
  if (isPostgresUrl(location) || existsSync(location)) return location;
  throw new InputError(`${location}: there is no such database. Name it with --db.`);
}

export async function runClean(location: string, flags: CleanOptions & JsonFlag): Promise<void> {
  const cleaned = await withDatabase(existing(location), (db) => clean(db, flags));
  const amounts = [
    count(cleaned.versions, 'version'),
    count(cleaned.branches, 'branch', 'branches'),
    count(cleaned.contents, 'pact content'),
    count(cleaned.schemas, 'set of schemas', 'sets of schemas'),
    count(cleaned.summaries, 'replay summary', 'replay summaries'),
    count(cleaned.deliveries, 'webhook delivery', 'webhook deliveries'),
  ];
  const verb = flags.dryRun ? 'Would remove' : 'Removed';
  finish(
    'holds',
    flags,
    { dryRun: flags.dryRun ?? false, ...cleaned },
    () => `${verb} ${amounts.join(', ')}.`,
  );
}

export async function runExport(location: string, file: string): Promise<void> {
  await withDatabase(existing(location), async (db) => {
    if (file === '-') return exportTo(db, (text) => pipeline(text, process.stdout, { end: false }));
    if (resolve(file) === resolve(location))
      throw new InputError(`${file}: is the database itself.`);
    // An export that fails must not replace the last good one. It holds webhooks' secrets.
    const draft = `${file}.${process.pid}.tmp`;
    try {
      await exportTo(db, (text) =>
        pipeline(text, createWriteStream(draft, { mode: 0o600, flush: true })),
      );
      renameSync(draft, file);
    } catch (error) {
      rmSync(draft, { force: true });
      throw fileError(file, error);
    }
    note(`Exported to ${file}.`);
  });
}

export async function runImport(
  location: string,
  file: string | undefined,
  flags: Partial<ImportFlags>,
): Promise<void> {
  const { fromPactBroker } = flags;
  if (fromPactBroker && file === undefined)
    return (await import('./import-broker.ts')).runImportBroker(location, {
      ...flags,
      fromPactBroker,
    });
  if (fromPactBroker || file === undefined)
    throw new InputError('Give either the file of an export or --from-pact-broker.');
  const readLines = (): AsyncIterable<string> =>
    createInterface({
      input: file === '-' ? process.stdin : createReadStream(file),
      crlfDelay: Infinity,
    });
  const rows = await withDatabase(location, (db) =>
    importLines(db, readLines).catch((error: unknown) => {
      throw fileError(file, error);
    }),
  );
  if (flags.json) finish('holds', flags, { ok: true, rows }, String);
  else note(`Imported ${count(rows, 'row')}.`);
}
