// Some work must be done once, although every replica and every repeated request comes upon it.
// Whoever first claims its id, which is any JSON value, does it.

import { canonicalHash } from '../../../support/canonical.ts';
import { now } from '../clock.ts';
import type { Db } from './db.ts';
import { selectRows } from './rows.ts';
import { sql, texts } from './sql.ts';

/** Claims these ids until `ends`, inside a write. True if any of them was free. */
export async function claim(db: Db, claimIds: readonly unknown[], ends: string): Promise<boolean> {
  const keys = claimIds.map((claimId) => canonicalHash(claimId));
  const [, claimed] = await Promise.all([
    db.run(sql`delete from claims where ends <= ${now()}`),
    db.run(sql`
      with given (key) as (${texts(keys)})
      insert into claims (key, ends) select key, ${ends} from given where true
      on conflict do nothing returning key`),
  ]);
  return claimed.length > 0;
}

/** Spares a write that would claim nothing. */
export const isClaimed = async (db: Db, claimId: unknown): Promise<boolean> =>
  (await selectRows(db, 'claims', { key: canonicalHash(claimId) }, sql`and ends > ${now()}`))
    .length > 0;
