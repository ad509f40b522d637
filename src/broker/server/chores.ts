// What the broker does without being asked.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Broker } from './broker.ts';
import { secondsFromNow } from './clock.ts';
import { Unavailable } from './refusal.ts';
import { claim, isClaimed } from './store/claims.ts';
import { clean } from './store/cleaning.ts';
import { write } from './store/transactions.ts';
import { announceExpiringWaivers } from './webhooks/alerts.ts';
import { judgeEventsLeftBehind } from './webhooks/judged-events.ts';

const PAUSE_MS = 60_000;

type Chore = (broker: Broker, stop: AbortSignal) => Promise<void>;

/** The turn is kept in the database, so that neither restarts nor replicas add or skip one. */
const cleanIfDue: Chore = async ({ db, settings }, signal) => {
  const { cleanKeepDays: keepDays, cleanEveryHours: hours } = settings;
  const matter = ['clean', hours];
  if (keepDays === undefined || (await isClaimed(db, matter))) return;
  const isOurs = await write(db, (transaction) =>
    claim(transaction, [matter], secondsFromNow(hours * 3600)),
  );
  if (isOurs) await clean(db, { keepDays, signal });
};

async function repeat(chore: Chore, broker: Broker, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await chore(broker, signal).catch((error: unknown) => {
      if (!(error instanceof Unavailable)) console.error('A scheduled task failed:', error);
    });
    await sleep(PAUSE_MS, undefined, { signal }).catch(() => {});
  }
}

/** Looks at each chore now and then every minute. Gives a function that stops, and waits for them. */
export function startChores(broker: Broker): () => Promise<void> {
  const stop = new AbortController();
  const chores = [judgeEventsLeftBehind, announceExpiringWaivers, cleanIfDue];
  const running = Promise.all(chores.map((chore) => repeat(chore, broker, stop.signal)));
  return async () => {
    stop.abort();
    await running;
  };
}
