import type { Db } from '../store/db.ts';
import { endLapsed, nextLapse } from '../store/placements.ts';
import { write } from '../store/transactions.ts';

/** No reservation is shorter, so one that any replica makes is seen here before it lapses. */
const LOOK_EVERY_MS = 1000;

/**
 * Gives a step to take before each request, which ends the reservations whose time is up. As that
 * is a write, no kept answer outlives one, and no query about what is live needs the time.
 */
export function watchLapses(db: Db): () => Promise<void> | undefined {
  let quiet = { from: 0, until: 0 };
  let looking: Promise<void> | undefined;

  async function look(): Promise<void> {
    const from = Date.now();
    const lapse = await nextLapse(db);
    const due = lapse === undefined ? Infinity : Date.parse(lapse);
    if (due <= from) await write(db, endLapsed);
    quiet = { from, until: Math.min(due, from + LOOK_EVERY_MS) };
  }

  return () => {
    // The clock may also be set back.
    if (Date.now() >= quiet.from && Date.now() < quiet.until) return undefined;
    return (looking ??= look().finally(() => (looking = undefined)));
  };
}
