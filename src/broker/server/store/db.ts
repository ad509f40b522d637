import {
  type CompiledQuery,
  type DatabaseConnection,
  DummyDriver,
  Kysely,
  type QueryResult,
} from 'kysely';
import type { Engine, Query } from './engine.ts';
import type { Tables } from './tables.ts';

/** Hands Kysely's statements on. Connections and transactions are kept elsewhere. */
class ForwardingDriver extends DummyDriver {
  readonly #query: Query;

  constructor(query: Query) {
    super();
    this.#query = query;
  }

  override async acquireConnection(): Promise<DatabaseConnection> {
    const connection = await super.acquireConnection();
    connection.executeQuery = async <Row>({ sql, parameters }: CompiledQuery) =>
      ({ rows: await this.#query(sql, parameters) }) as QueryResult<Row>;
    return connection;
  }
}

/** The database, or a transaction on it. */
export class Db extends Kysely<Tables> {
  readonly engine: Engine;
  readonly query: Query;

  constructor(engine: Engine, query: Query) {
    super({ dialect: { ...engine.dialect, createDriver: () => new ForwardingDriver(query) } });
    this.engine = engine;
    this.query = query;
  }
}
