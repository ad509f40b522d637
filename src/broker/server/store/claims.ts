// Some work must be done once, although every replica and every repeated request comes upon it.
// Whoever first claims its id, which is any JSON value, does it.

import { sql } from 'kysely';
import { canonicalHash } from '../../../support/canonical.ts';
import { now } from '../clock.ts';
import type { Db } from './db.ts';
import { statement } from './statement.ts';

const deleteEnded = statement<{ time: string }>(
  ({ time }) => sql`delete from claims where ends <= ${time}`,
);

const insert = statement<{ keys: string[]; ends: string }, { key: string }>(
  ({ keys, ends }, spelling) => sql`
    with given (key) as (${spelling.texts(keys)})
    insert into claims (key, ends) select key, ${ends} from given where true
    on conflict do nothing returning key`,
);

/** Claims these ids until `ends`, inside a write. True if any of them was free. */
export async function claim(db: Db, claimIds: readonly unknown[], ends: string): Promise<boolean> {
  const keys = claimIds.map((claimId) => canonicalHash(claimId));
  const [, claimed] = await Promise.all([
    deleteEnded(db, { time: now() }),
    insert(db, { keys, ends }),
  ]);
  return claimed.length > 0;
}

const selectHeld = statement<{ key: string; time: string }>(
  ({ key, time }) => sql`select 1 from claims where key = ${key} and ends > ${time}`,
);

/** Spares a write that would claim nothing. */
export const isClaimed = async (db: Db, claimId: unknown): Promise<boolean> =>
  (await selectHeld(db, { key: canonicalHash(claimId), time: now() })).length > 0;
