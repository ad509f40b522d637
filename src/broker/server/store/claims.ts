// What is to be done once, although every replica and every repeated request comes upon it.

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

/** Claims these matters until `ends`, inside a write. True if any of them was free. */
export async function claim(db: Db, matters: readonly unknown[], ends: string): Promise<boolean> {
  const keys = matters.map((matter) => canonicalHash(matter));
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
export const isClaimed = async (db: Db, matter: unknown): Promise<boolean> =>
  (await selectHeld(db, { key: canonicalHash(matter), time: now() })).length > 0;
