import {
  CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  PostgresAdapter,
  PostgresDriver,
  PostgresIntrospector,
  type PostgresPool,
  type PostgresPoolClient,
  PostgresQueryCompiler,
  type TransactionSettings,
} from 'kysely';
import pg from 'pg';
import { messageOf } from '../../finding/input-error.ts';
import { Unavailable } from '../refusal.ts';

/** Writers take turns across all replicas, as in SQLite, so none can deadlock or write twice. */
const BEGIN_WRITING = 'begin; select pg_advisory_xact_lock(7470616374)';
const BEGIN_READING = `begin isolation level repeatable read read only;
  set local idle_in_transaction_session_timeout = 0`;

// Every query is a chain of index look-ups. Saying so keeps a plan that was made for small tables
// good when they have grown. A frozen replica loses the writers' lock after the timeout.
const SESSION = `set enable_seqscan = off; set enable_hashjoin = off; set enable_mergejoin = off;
  set jit = off; set plan_cache_mode = force_generic_plan; set synchronous_commit = on;
  set idle_in_transaction_session_timeout = '10s'`;

const MAX_PREPARED = 500;

/** Connection, login, missing database, resources, shutdown, system error, read-only, timed out. */
const UNAVAILABLE_STATES = /^(08|28|3D|53|57|58|25006|25P03|55)/;

function classify(error: unknown): unknown {
  if (error instanceof pg.DatabaseError && !UNAVAILABLE_STATES.test(error.code ?? '')) return error;
  const reason = messageOf(error) || (error as NodeJS.ErrnoException).code;
  return new Unavailable(reason, { cause: error });
}

/** A pool whose statements are prepared once a connection, and whose broken connections are dropped. */
function openPool(connectionString: string): PostgresPool {
  const pool = new pg.Pool({
    connectionString,
    application_name: 'agent-pact',
    connectionTimeoutMillis: 3000,
    query_timeout: 15_000,
    idleTimeoutMillis: 300_000,
    keepAlive: true,
  });
  // The next query reports a lost connection.
  pool.on('error', () => {});
  const names = new Map<string, string>();
  const clients = new WeakMap<pg.PoolClient, PostgresPoolClient>();

  async function setUp(client: pg.PoolClient): Promise<PostgresPoolClient> {
    let broken: Unavailable | undefined;
    client.on('error', () => {});
    async function query(text: string, values: readonly unknown[]): Promise<pg.QueryResult> {
      if (broken) throw broken;
      if (values.length > 0 && !names.has(text) && names.size < MAX_PREPARED) {
        names.set(text, `s${names.size}`);
      }
      try {
        return await client.query({ text, values: [...values], name: names.get(text) });
      } catch (error) {
        const classified = classify(error);
        if (classified instanceof Unavailable) broken = classified;
        throw classified;
      }
    }
    const adapted = {
      query,
      release: () => client.release(broken),
    } as unknown as PostgresPoolClient;
    await query(SESSION, []).catch((error: unknown) => {
      client.release(true);
      throw error;
    });
    clients.set(client, adapted);
    return adapted;
  }

  return {
    end: () => pool.end(),
    async connect() {
      const client = await pool.connect().catch((error: unknown) => {
        throw classify(error);
      });
      return clients.get(client) ?? setUp(client);
    },
  };
}

class LockingDriver extends PostgresDriver {
  override async beginTransaction(
    connection: DatabaseConnection,
    { accessMode }: TransactionSettings,
  ): Promise<void> {
    const begin = accessMode === 'read only' ? BEGIN_READING : BEGIN_WRITING;
    await connection.executeQuery(CompiledQuery.raw(begin));
  }
}

export function postgresDialect(url: string): Dialect {
  return {
    createDriver: () => new LockingDriver({ pool: openPool(url) }),
    createAdapter: () => new PostgresAdapter(),
    createQueryCompiler: () => new PostgresQueryCompiler(),
    createIntrospector: (db) => new PostgresIntrospector(db),
  };
}
