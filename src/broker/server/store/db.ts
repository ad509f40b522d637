import type { Dialect, Sql } from './sql.ts';

/** Runs one statement and gives its rows. */
export type Query = (text: string, parameters?: readonly unknown[]) => Promise<unknown[]>;

/**
 * Runs statements in the order in which they are given, without waiting for the earlier ones, so
 * that those given together share one round trip. After one has failed, the later ones of its
 * transaction do too.
 */
export interface DbConnection {
  query: Query;
  /** Ends a transaction without keeping its writes. Never rejects. */
  rollback(): Promise<void>;
  release(): void;
}

/** SQLite or PostgreSQL. A failure that may pass is an `Unavailable`. */
export interface Engine {
  dialect: Dialect;
  /** Begins a transaction that sees the database as of one moment. */
  beginReading: string;
  /** Begins a transaction, once every other writer of every replica is done. */
  beginWriting: string;
  /** A query for a `revision` that differs after every commit, whoever made it. */
  revision: string;
  acquire(): Promise<DbConnection>;
  close(): Promise<void>;
}

/** The database, or a transaction on it. */
export class Db {
  readonly engine: Engine;
  readonly query: Query;

  constructor(engine: Engine, query: Query) {
    this.engine = engine;
    this.query = query;
  }

  /** Sends the statement at once, so those that are started together run in that order. */
  run<Row = unknown>(statement: Sql): Promise<Row[]> {
    const parameters: unknown[] = [];
    const text = statement.write(this.engine.dialect, parameters);
    return this.query(text, parameters) as Promise<Row[]>;
  }
}
