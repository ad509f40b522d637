import { closeSync, existsSync, mkdirSync, openSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import {
  CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  SqliteAdapter,
  type SqliteDatabase,
  SqliteDriver,
  SqliteIntrospector,
  SqliteQueryCompiler,
  type SqliteStatement,
  type TransactionSettings,
} from 'kysely';
import { LRUCache } from 'lru-cache';
import { messageOf } from '../../finding/input-error.ts';
import { Unavailable } from '../refusal.ts';

/** The part of `node:sqlite` that is used. Node 20's types do not have it. */
interface NativeDatabase {
  exec(sql: string): void;
  prepare(sql: string): { all(...parameters: unknown[]): unknown[] };
  close(): void;
}

interface NativeModule {
  DatabaseSync: new (file: string) => NativeDatabase;
}

const IN_MEMORY = ':memory:';

/** Busy, locked, read-only, input or output error, corrupt, disk full, cannot open. */
const UNAVAILABLE_CODES = new Set([5, 6, 8, 10, 11, 13, 14]);

function openNative(file: string): NativeDatabase {
  const { DatabaseSync } = (process.getBuiltinModule('node:sqlite') ??
    createRequire(import.meta.url)('@photostructure/sqlite')) as NativeModule;
  if (file !== IN_MEMORY && !existsSync(file)) {
    mkdirSync(dirname(file), { recursive: true });
    // It will hold webhooks' secrets, so only its owner may read it.
    closeSync(openSync(file, 'a', 0o600));
  }
  const database = new DatabaseSync(file);
  database.exec(`pragma busy_timeout = 5000; pragma journal_mode = wal;
    pragma synchronous = full; pragma foreign_keys = on; pragma cache_size = -65536`);
  return database;
}

/** Presents the native database as Kysely expects it, and prepares each statement once. */
function adapt(database: NativeDatabase): SqliteDatabase {
  const statements = new LRUCache<string, ReturnType<NativeDatabase['prepare']>>({
    max: 500,
    memoMethod: (sql) => database.prepare(sql),
  });
  function all(sql: string, parameters: readonly unknown[]): unknown[] {
    try {
      return statements.memo(sql).all(...parameters);
    } catch (error) {
      const { errcode = 0 } = error as { errcode?: number };
      if (!UNAVAILABLE_CODES.has(errcode & 0xff)) throw error;
      throw new Unavailable(messageOf(error), { cause: error });
    }
  }
  return {
    close: () => database.close(),
    prepare: (sql) => ({ reader: true, all: (values) => all(sql, values) }) as SqliteStatement,
  };
}

class FileDriver extends SqliteDriver {
  readonly #identify: () => number | undefined;
  readonly #opened: number | undefined;

  constructor(file: string) {
    super({ database: adapt(openNative(file)) });
    this.#identify = () => statSync(file, { throwIfNoEntry: false })?.ino;
    this.#opened = this.#identify();
  }

  override acquireConnection(): Promise<DatabaseConnection> {
    // SQLite would go on acknowledging writes to a deleted file.
    if (this.#identify() === this.#opened) return super.acquireConnection();
    return Promise.reject(new Unavailable('the database file was moved, replaced or deleted'));
  }

  override async beginTransaction(
    connection: DatabaseConnection,
    { accessMode }: TransactionSettings = {},
  ): Promise<void> {
    const begin = accessMode === 'read only' ? 'begin' : 'begin immediate';
    await connection.executeQuery(CompiledQuery.raw(begin));
  }

  override rollbackTransaction(connection: DatabaseConnection): Promise<void> {
    // After a full disk SQLite has rolled back already, and that first error is the one to report.
    return super.rollbackTransaction(connection).catch(() => {});
  }
}

export function sqliteDialect(file: string): Dialect {
  return {
    createDriver: () => new FileDriver(file),
    createAdapter: () => new SqliteAdapter(),
    createQueryCompiler: () => new SqliteQueryCompiler(),
    createIntrospector: (db) => new SqliteIntrospector(db),
  };
}
