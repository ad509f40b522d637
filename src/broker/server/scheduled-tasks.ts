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

type ScheduledTask = (broker: Broker, stop: AbortSignal) => Promise<void>;

/** The claim is kept in the database, so that neither restarts nor replicas add or skip a cleaning. */
const cleanIfDue: ScheduledTask = async ({ db, settings }, signal) => {
  const { cleanKeepDays: keepDays, cleanEveryHours: hours } = settings;
  const claimId = ['clean', hours];
  if (keepDays === undefined || (await isClaimed(db, claimId))) return;
  const isOurs = await write(db, (transaction) =>
    claim(transaction, [claimId], secondsFromNow(hours * 3600)),
  );
  if (isOurs) await clean(db, { keepDays, signal });
};

async function repeat(task: ScheduledTask, broker: Broker, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await task(broker, signal).catch((error: unknown) => {
      if (!(error instanceof Unavailable)) console.error('A scheduled task failed:', error);
    });
    await sleep(PAUSE_MS, undefined, { signal }).catch(() => {});
  }
}

/** Runs each task at once, and then every minute. Gives a function that stops, and waits for them. */
export function startScheduledTasks(broker: Broker): () => Promise<void> {
  const stop = new AbortController();
  const tasks = [judgeEventsLeftBehind, announceExpiringWaivers, cleanIfDue];
  const running = Promise.all(tasks.map((task) => repeat(task, broker, stop.signal)));
  return async () => {
    stop.abort();
    await running;
  };
}
