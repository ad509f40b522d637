import { now, secondsFromNow } from '../clock.ts';
import { Unavailable } from '../refusal.ts';
import type { Settings } from '../settings.ts';
import type { Db } from '../store/db.ts';
import { write } from '../store/transactions.ts';
import { type Delivery, dueDeliveries, listWebhooks } from '../store/webhooks.ts';
import type { AllowList } from './allow-list.ts';
import { renderRequest } from './render.ts';
import { send, SEND_TIMEOUT_MS } from './send.ts';
import type { WebhookParameters } from './webhook.ts';
import { updateRow } from '../store/rows.ts';

const POLL_MS = 1000;
const MAX_IN_FLIGHT = 16;
/** A delivery whose replica died is due again after this. */
const LEASE_SECONDS = SEND_TIMEOUT_MS / 1000 + 5;

export interface Dispatcher {
  allowList: AllowList;
  /** Looks for due deliveries now, without waiting for the next poll. */
  wake(): void;
  /** Resolves when the deliveries under way are recorded. */
  stop(): Promise<void>;
}

/** Sends the queued deliveries at least once each. Replicas share the queue by leasing from it. */
export function startDispatcher(
  db: Db,
  allowList: AllowList,
  { webhookRetries }: Settings,
): Dispatcher {
  const inFlight = new Set<Promise<void>>();
  let claiming: Promise<void> | undefined;
  let isStopped = false;

  async function deliver(delivery: Delivery): Promise<void> {
    const { uuid, webhook: id, parameters, attempts, log } = delivery;
    const [webhook] = await listWebhooks(db, id);
    const attempt = webhook?.enabled
      ? await send(
          renderRequest(webhook.request, JSON.parse(parameters) as WebhookParameters),
          allowList,
        )
      : { success: false, log: 'Not delivered: the webhook is disabled' };
    const wait = attempt.success || !webhook?.enabled ? undefined : webhookRetries[attempts];
    const changes = {
      attempts: attempts + 1,
      success: Number(attempt.success),
      due: wait === undefined ? null : secondsFromNow(wait),
      log: `${log}${now()} ${attempt.log}\n`,
    };
    await write(db, (transaction) => updateRow(transaction, 'deliveries', { uuid }, changes));
  }

  async function claim(): Promise<void> {
    if ((await dueDeliveries(db, 1)).length === 0) return;
    const leased = await write(db, async (transaction) => {
      const due = await dueDeliveries(transaction, MAX_IN_FLIGHT - inFlight.size);
      const lease = { due: secondsFromNow(LEASE_SECONDS) };
      for (const delivery of due) await updateRow(transaction, 'deliveries', delivery, lease);
      return due;
    });
    for (const delivery of leased) {
      const sending = deliver(delivery)
        .catch(report)
        .then(() => {
          inFlight.delete(sending);
          wake();
        });
      inFlight.add(sending);
    }
  }

  function report(error: unknown): void {
    if (!(error instanceof Unavailable)) console.error('A webhook delivery failed:', error);
  }

  function wake(): void {
    if (isStopped || inFlight.size === MAX_IN_FLIGHT) return;
    claiming ??= claim()
      .catch(report)
      .then(() => (claiming = undefined));
  }

  const timer = setInterval(wake, POLL_MS);
  return {
    allowList,
    wake,
    async stop() {
      isStopped = true;
      clearInterval(timer);
      await claiming;
      await Promise.all(inFlight);
    },
  };
}
