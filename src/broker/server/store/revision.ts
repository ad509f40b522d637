import type { Db } from './db.ts';

/** Waivers expire at midnight and summaries with age, so what was judged holds only within its minute. */
const MINUTE_MS = 60_000;

/**
 * A key for what is worked out from the database. Equal keys mean that nothing was written between
 * them, by this replica or by any other, and that little time has passed.
 */
export async function revisionOf(db: Db): Promise<string> {
  const [row] = (await db.query(db.engine.revision, [])) as { revision: string }[];
  return `${Math.floor(Date.now() / MINUTE_MS)} ${row!.revision}`;
}
