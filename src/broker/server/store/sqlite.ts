import { closeSync, existsSync, mkdirSync, openSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import {
  DatabaseSync,
  type DatabaseSyncInstance,
  type StatementSyncInstance,
} from '@photostructure/sqlite';
import { messageOf } from '../../../support/input-error.ts';
import { DiskFault, Unavailable } from '../refusal.ts';
import type { DbConnection, Engine } from './db.ts';
import { Cache } from '../../../support/cache.ts';
import { obtain } from '../../../support/lists.ts';

const SPELLING = {
  dialect: 'sqlite',
  beginReading: 'begin',
  beginWriting: 'begin immediate',
  // The first number follows other connections' commits, and the second this one's.
  revision: `select data_version || ':' || total_changes() as revision from pragma_data_version`,
} as const;

const IN_MEMORY = ':memory:';

const SESSION = `pragma busy_timeout = 5000; pragma journal_mode = wal;
  pragma synchronous = full; pragma foreign_keys = on; pragma cache_size = -65536`;

// The driver gives a statement's error no code, so these go by SQLite's fixed texts.
const FULL = 'database or disk is full';
const DISK_FAULT = /^(?:disk I\/O error|attempt to write a readonly database)/;
const UNAVAILABLE =
  /^(?:database (?:\w+ )?is locked|database disk image is malformed|unable to open)/;

function openNative(file: string): DatabaseSyncInstance {
  if (file !== IN_MEMORY && !existsSync(file)) {
    mkdirSync(dirname(file), { recursive: true });
    // It will hold webhooks' secrets, so only its owner may read it.
    closeSync(openSync(file, 'a', 0o600));
  }
  const database = new DatabaseSync(file);
  try {
    database.exec(SESSION);
  } catch (error) {
    const failure = classify(error);
    if (failure instanceof DiskFault) throw failure;
    // Of two brokers that give a new file its log at once, one is refused without waiting.
    database.exec(SESSION);
  }
  return database;
}

function classify(error: unknown): unknown {
  const message = messageOf(error);
  if (message === FULL || DISK_FAULT.test(message)) return new DiskFault(message === FULL, error);
  return UNAVAILABLE.test(message) ? new Unavailable(message, { cause: error }) : error;
}

const MAX_PREPARED = 500;

/** One connection, which its users hold in turn. Each statement is prepared once. */
export function openSqlite(file: string): Engine {
  const database = openNative(file);
  const identify = (): number | undefined => statSync(file, { throwIfNoEntry: false })?.ino;
  const opened = identify();
  const statements = new Cache<string, StatementSyncInstance>(MAX_PREPARED);
  let released = Promise.resolve();

  function lend(release: () => void): DbConnection {
    let failure: unknown;
    async function query(text: string, parameters: readonly unknown[] = []): Promise<unknown[]> {
      // After a full disk SQLite has rolled back already, and would commit each later statement.
      if (failure) throw failure;
      try {
        return obtain(statements, text, () => database.prepare(text)).all(...parameters);
      } catch (error) {
        failure = classify(error);
        throw failure;
      }
    }
    async function rollback(): Promise<void> {
      failure = undefined;
      await query('rollback').catch(() => {});
    }
    return { query, rollback, release };
  }

  function takeTurn(): Promise<DbConnection> {
    return new Promise((resolve) => {
      released = released.then(() => new Promise((release) => resolve(lend(release))));
    });
  }

  return {
    ...SPELLING,
    acquire() {
      // SQLite would go on acknowledging writes to a deleted file.
      if (identify() === opened) return takeTurn();
      return Promise.reject(new Unavailable('the database file was moved, replaced or deleted'));
    },
    close: () => released.then(() => database.close()),
  };
}
