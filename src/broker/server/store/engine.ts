import type { Dialect, RawBuilder } from 'kysely';

export type Sql = RawBuilder<unknown>;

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

/** The few things that the two databases spell differently. */
export interface Spelling {
  /** Begins a transaction that sees the database as of one moment. */
  beginReading: string;
  /** Begins a transaction, once every other writer of every replica is done. */
  beginWriting: string;
  /** A query for a `revision` that differs after every commit, whoever made it. */
  revision: string;
  /** The type of every column that is not an integer. It compares byte by byte. */
  text: string;
  /** Ends the definition of a table of small rows, which are then stored in its key's index. */
  inKeyOrder: string;
  /** A table `item` with one JSON `value` for each member of a list parameter. */
  items(list: unknown): Sql;
  /** A query for the strings of a list parameter. */
  texts(list: unknown): Sql;
  /** `column in (query)`, with the query run first. */
  oneOf(column: Sql, query: Sql): Sql;
  /** Aggregates rows into JSON text, one array a row. Read it with `parseRows`. */
  jsonRows(columns: Sql): Sql;
}

/** SQLite or PostgreSQL. A failure that may pass is an `Unavailable`. */
export interface Engine {
  spelling: Spelling;
  dialect: Omit<Dialect, 'createDriver'>;
  acquire(): Promise<DbConnection>;
  close(): Promise<void>;
}
