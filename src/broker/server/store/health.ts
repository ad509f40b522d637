import { randomBytes } from 'node:crypto';
import type { Unavailable } from '../refusal.ts';
import type { Db } from './db.ts';
import { lastOutageOf, write } from './transactions.ts';
import { dueDeliveries } from './webhooks.ts';
import { sql } from './sql.ts';

/** More than an ordinary write needs, since a full disk often has room for a very small one. */
const TRIAL_BYTES = 256 * 1024;

async function tryWriting(db: Db): Promise<void> {
  // Random, so that it cannot be compressed.
  const filling = randomBytes(TRIAL_BYTES / 2).toString('hex');
  await write(db, async (transaction) => {
    await transaction.run(sql`create table if not exists broker_trial (filling text)`);
    await transaction.run(sql`insert into broker_trial values (${filling})`);
  });
  await write(db, (transaction) => transaction.run(sql`drop table if exists broker_trial`));
}

/**
 * Gives a check that rejects while the database cannot be read or written. It writes only after a
 * write has failed, since anybody may ask, and each write voids the answers that replicas keep.
 */
export function healthCheck(db: Db): () => Promise<void> {
  let overcome: Unavailable | undefined;
  let trying: Promise<void> | undefined;
  return async () => {
    await dueDeliveries(db, 1);
    const outage = lastOutageOf(db);
    if (outage === overcome) return;
    await (trying ??= tryWriting(db).finally(() => (trying = undefined)));
    overcome = outage;
  };
}
