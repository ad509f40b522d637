import { Unavailable } from '../refusal.ts';
import { Db, type Engine } from './db.ts';

type Work<Value> = (transaction: Db) => Promise<Value>;

async function transact<Value>(
  { engine }: Db,
  kind: 'beginReading' | 'beginWriting',
  work: Work<Value>,
): Promise<Value> {
  const connection = await engine.acquire();
  let isOver = false;
  // When one branch of the work fails, the others must not go on outside the transaction.
  const transaction = new Db(engine, (text, parameters) =>
    isOver
      ? Promise.reject(new Error('The transaction is over.'))
      : connection.query(text, parameters),
  );
  try {
    const [, value] = await Promise.all([connection.query(engine[kind]), work(transaction)]);
    isOver = true;
    if (kind === 'beginWriting') await connection.query('commit');
    // A reader has nothing to wait for, and the connection's next statement comes after this one.
    else void connection.rollback();
    return value;
  } catch (error) {
    isOver = true;
    await connection.rollback();
    throw error;
  } finally {
    connection.release();
  }
}

/** Runs `work` on the database as of one moment, so that it never sees half of a write. */
export const read = <Value>(db: Db, work: Work<Value>): Promise<Value> =>
  transact(db, 'beginReading', work);

const writers = new WeakMap<Engine, { last: Promise<unknown>; outage?: Unavailable }>();
const additions = new WeakMap<Db, Work<void>>();

/** The same database, on which the first write to be committed includes `addition`. */
export function withNextWrite({ engine, query }: Db, addition: Work<void>): Db {
  const db = new Db(engine, query);
  additions.set(db, addition);
  return db;
}

/**
 * Runs `work` as the database's only writer, and resolves once it is durable. Writers wait here
 * rather than in the database, so that they leave the pool's connections to readers.
 */
export function write<Value>(db: Db, work: Work<Value>): Promise<Value> {
  const queue = writers.get(db.engine) ?? { last: Promise.resolve() };
  writers.set(db.engine, queue);
  const knownOutage = queue.outage;
  const done = queue.last.then(async () => {
    // Those who waited behind a lost database fail with it, rather than time out one by one.
    if (queue.outage !== undefined && queue.outage !== knownOutage) throw queue.outage;
    const [, value] = await transact(db, 'beginWriting', (transaction) =>
      Promise.all([additions.get(db)?.(transaction), work(transaction)]),
    );
    additions.delete(db);
    return value;
  });
  queue.last = done.catch((error: unknown) => {
    if (error instanceof Unavailable) queue.outage = error;
  });
  return done;
}

/** The last failure of a write for which the database was to blame, however long ago. */
export const lastOutageOf = (db: Db): Unavailable | undefined => writers.get(db.engine)?.outage;
