import { Kysely } from 'kysely';
import { InputError, messageOf } from '../../finding/input-error.ts';
import { Unavailable } from '../refusal.ts';
import { migrate } from './migrations.ts';
import type { Db, Tables } from './tables.ts';

export const isPostgresUrl = (location: string): boolean => /^postgres(ql)?:\/\//i.test(location);

async function connect(location: string): Promise<Db> {
  if (isPostgresUrl(location)) {
    const { postgresDialect } = await import('./postgres.ts');
    return new Kysely<Tables>({ dialect: postgresDialect(location) });
  }
  if (location === '' || location.includes('://')) {
    throw new InputError('give a file, or a URL that starts with postgres://');
  }
  const { sqliteDialect } = await import('./sqlite.ts');
  return new Kysely<Tables>({ dialect: sqliteDialect(location) });
}

/** Opens a SQLite file or a PostgreSQL URL, and brings its tables up to date. */
export async function openDatabase(location: string): Promise<Db> {
  let db: Db | undefined;
  try {
    db = await connect(location);
    await write(db, migrate);
    return db;
  } catch (error) {
    await db?.destroy();
    const withoutSecrets = location.replace(/\/\/.*@/s, '//').replace(/(\/\/.*?)\?.*/s, '$1');
    throw new InputError(`Cannot open the database ${withoutSecrets}: ${messageOf(error)}`);
  }
}

const writers = new WeakMap<Db, { last: Promise<unknown>; outage?: Unavailable }>();

/**
 * Runs `work` as the database's only writer, and resolves once it is durable. Writers wait here
 * rather than in the database, so that they leave the pool's connections to readers.
 */
export function write<Value>(db: Db, work: (transaction: Db) => Promise<Value>): Promise<Value> {
  const queue = writers.get(db) ?? { last: Promise.resolve() };
  writers.set(db, queue);
  const knownOutage = queue.outage;
  const done = queue.last.then(() => {
    // Those who waited behind a lost database fail with it, rather than time out one by one.
    if (queue.outage !== undefined && queue.outage !== knownOutage) throw queue.outage;
    return db.transaction().execute(work);
  });
  queue.last = done.catch((error: unknown) => {
    if (error instanceof Unavailable) queue.outage = error;
  });
  return done;
}
