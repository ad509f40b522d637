import { messageOf } from '../../../support/input-error.ts';
import { DiskFault, Unavailable } from '../refusal.ts';
import type { DbConnection, Engine } from './db.ts';
import { waysToConnect } from './postgres-tls.ts';
import pg from 'pg';

const SPELLING = {
  dialect: 'postgres',
  beginReading: 'begin isolation level repeatable read read only',
  // Writers take turns across all replicas, as in SQLite, so none can deadlock or write twice. The
  // level lets each see what the one before it wrote, and a frozen one loses the lock in the end.
  beginWriting: `begin isolation level read committed;
    set local idle_in_transaction_session_timeout = '10s'; select pg_advisory_xact_lock(7470616374)`,
  // A server that was restored from a backup numbers its transactions again.
  revision: `select cast(pg_current_snapshot() as text) || cast(pg_postmaster_start_time() as text) as revision`,
} as const;

// Every query is a chain of index look-ups. Saying so keeps a plan that was made for small tables
// good when they have grown. An export stays in its transaction for as long as its reader takes.
const SESSION = `set enable_seqscan = off; set enable_hashjoin = off; set enable_mergejoin = off;
  set jit = off; set plan_cache_mode = force_generic_plan; set synchronous_commit = on;
  set idle_in_transaction_session_timeout = 0`;

const MAX_PREPARED = 500;

/** Connection, login, missing database, resources, shutdown, system error, read-only, timed out. */
const UNAVAILABLE_STATES = /^(08|28|3D|53|57|58|25006|25P03|55)/;

const DISK_FULL = '53100';

function classify(error: unknown): unknown {
  if (error instanceof pg.DatabaseError && error.code === DISK_FULL)
    return new DiskFault(true, error);
  if (error instanceof pg.DatabaseError && !UNAVAILABLE_STATES.test(error.code ?? '')) return error;
  const reason = messageOf(error) || (error as NodeJS.ErrnoException).code;
  return new Unavailable(reason, { cause: error });
}

/** Prepares each statement with parameters once, and leaves the pool when it is broken. */
function adapt(client: pg.PoolClient): DbConnection {
  const names = new Map<string, string>();
  const socket = client.connection.stream;
  let failure: unknown;
  client.on('error', () => {});

  async function query(text: string, values?: readonly unknown[]): Promise<unknown[]> {
    if (failure) throw failure;
    if (values && !names.has(text) && names.size < MAX_PREPARED) names.set(text, `s${names.size}`);
    // Statements that are given together leave in one packet.
    if (!socket.writableCorked) {
      socket.cork();
      process.nextTick(() => socket.uncork());
    }
    try {
      return (await client.query({ text, values: values as unknown[], name: names.get(text) }))
        .rows;
    } catch (error) {
      // The statements behind it fail too, and it is the first cause that tells.
      failure ??= classify(error);
      throw failure;
    }
  }

  return {
    query,
    rollback: () => query('rollback').then(ignore, ignore),
    release: () => client.release(failure !== undefined),
  };
}

function ignore(): void {}

const POOL = {
  application_name: 'agent-pact',
  connectionTimeoutMillis: 3000,
  query_timeout: 15_000,
  idleTimeoutMillis: 300_000,
  keepAlive: true,
  pipeline: true,
};

export function openPostgres(url: string): Engine {
  // The next query reports a lost connection.
  const pools = waysToConnect(url).map((way) =>
    new pg.Pool({ ...POOL, ...way }).on('error', ignore),
  );
  let working: pg.Pool | undefined;

  /** A server that did not answer in time is not tried in the other way. */
  async function connect(): Promise<pg.PoolClient> {
    let failure: unknown;
    for (const pool of new Set([...(working ? [working] : []), ...pools])) {
      try {
        const client = await pool.connect();
        working = pool;
        return client;
      } catch (error) {
        // What the server says to a login tells more than that it has no TLS.
        if (!(failure instanceof pg.DatabaseError)) failure = error;
        if (/timeout/.test(messageOf(error))) break;
      }
    }
    throw classify(failure);
  }

  const connections = new WeakMap<pg.PoolClient, DbConnection>();

  async function setUp(client: pg.PoolClient): Promise<DbConnection> {
    const connection = adapt(client);
    await connection.query(SESSION).catch((error: unknown) => {
      connection.release();
      throw error;
    });
    connections.set(client, connection);
    return connection;
  }

  return {
    ...SPELLING,
    async acquire() {
      const client = await connect();
      return connections.get(client) ?? setUp(client);
    },
    close: () => Promise.all(pools.map((pool) => pool.end())).then(ignore),
  };
}
