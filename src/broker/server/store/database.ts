import { InputError, messageOf } from '../../../support/input-error.ts';
import { Db, type Engine } from './db.ts';
import { migrate } from './migrations.ts';
import { write } from './transactions.ts';

export const isPostgresUrl = (location: string): boolean => /^postgres(ql)?:\/\//i.test(location);

async function connect(location: string): Promise<Engine> {
  if (isPostgresUrl(location)) return (await import('./postgres.ts')).openPostgres(location);
  if (location === '' || location.includes('://')) {
    throw new InputError('give a file, or a URL that starts with postgres://');
  }
  return (await import('./sqlite.ts')).openSqlite(location);
}

function databaseOn(engine: Engine): Db {
  return new Db(engine, async (text, parameters) => {
    const connection = await engine.acquire();
    try {
      return await connection.query(text, parameters);
    } finally {
      connection.release();
    }
  });
}

/** Opens a SQLite file or a PostgreSQL URL, and brings its tables up to date. Close its `engine`. */
export async function openDatabase(location: string): Promise<Db> {
  let engine: Engine | undefined;
  try {
    engine = await connect(location);
    const db = databaseOn(engine);
    await write(db, migrate);
    return db;
  } catch (error) {
    await engine?.close();
    const withoutSecrets = location.replace(/\/\/.*@/s, '//').replace(/(\/\/.*?)\?.*/s, '$1');
    throw new InputError(`Cannot open the database ${withoutSecrets}: ${messageOf(error)}`);
  }
}
