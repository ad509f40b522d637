// Events that must agree with the gate. Its answer may wait for proofs, and no writer should. So
// such an event is stored with its write, and its deliveries are queued once it has been judged.

import type { EventName } from '../../protocol/webhook-events.ts';
import type { Answer } from '../../../model/outcome.ts';
import type { Broker } from '../broker.ts';
import { secondsFromNow, daysFromNow } from '../clock.ts';
import type { MatrixQuery } from '../decisions/matrix-query.ts';
import type { JudgedRow } from '../decisions/verdict.ts';
import { askMatrix } from '../operations/matrix.ts';
import { claim } from '../store/claims.ts';
import type { Db } from '../store/db.ts';
import { write } from '../store/transactions.ts';
import { pickVersions } from '../store/versions.ts';
import { listUnjudged, takeUnjudged } from '../store/webhooks.ts';
import { announce, enabledWebhooks, partyOf, type Outbox } from './events.ts';
import type { EventContext, StoredEvents, UnjudgedEvent } from './parameters.ts';
import { unlessAbsent } from '../refusal.ts';

/** By then the request that stored an event has given up on its proofs, or its replica has died. */
const LEFT_BEHIND_SECONDS = 30;

const ONLY_WHEN: Partial<Record<EventName, Answer>> = {
  provider_verification_succeeded: 'yes',
  provider_verification_failed: 'no',
};

/** An agent or an environment may have been deleted since. Nothing is then known of it. */
const rowsFor = async (broker: Broker, query: MatrixQuery): Promise<JudgedRow[]> =>
  (await unlessAbsent(askMatrix(broker, query)))?.rows ?? [];

/**
 * What the gate says of the two versions of a result. The traffic of any environment in which the
 * provider runs can make that a no. Undefined while proofs are running.
 */
export async function answerOn(broker: Broker, context: EventContext): Promise<Answer | undefined> {
  const { consumer, provider, result } = context;
  if (!result || !consumer.version || !provider.version) return 'unknown';
  const selectors = [consumer.version, provider.version].map(({ pacticipant, number }) => ({
    pacticipant,
    version: number,
  }));
  const live = await pickVersions(broker.db, [provider.name], { by: 'environment' });
  const places = new Set(live.flatMap(({ environments }) => environments.map(({ name }) => name)));
  const asked = [undefined, ...places].map(async (environment) =>
    (await rowsFor(broker, { selectors, environment })).find(
      (row) =>
        row.consumer.id === consumer.version?.id && row.provider?.id === provider.version?.id,
    ),
  );
  const rows = await Promise.all(asked);
  if (rows.some((row) => row?.evidence.answer === 'no')) return 'no';
  if (rows.some((row) => row?.isProving)) return undefined;
  if (rows[0]?.evidence.answer === 'yes') return 'yes';
  return result.success ? 'unknown' : 'no';
}

async function judgeResult(
  broker: Broker,
  uuid: string,
  { events, context }: UnjudgedEvent & { kind: 'result' },
): Promise<void> {
  const answer = await answerOn(broker, context);
  if (answer === undefined) return;
  await write(broker.db, async (db) => {
    if (!(await takeUnjudged(db, uuid))) return;
    const webhooks = await enabledWebhooks(db);
    for (const event of events.filter((each) => (ONLY_WHEN[each] ?? answer) === answer)) {
      await announce(db, webhooks, event, { ...context, answer });
    }
  });
}

async function judgeDeployment(
  broker: Broker,
  uuid: string,
  { placement, agent, version, environment, baseUrl }: UnjudgedEvent & { kind: 'deployment' },
): Promise<void> {
  const rows = await rowsFor(broker, { selectors: [{ pacticipant: agent, version }], environment });
  async function announcePair(db: Db, row: JudgedRow): Promise<void> {
    const { consumer, providerName, provider, pact, evidence } = row;
    // A pipeline may record the same deployment again.
    const claimId = [placement, consumer.id, providerName, provider?.id ?? 0];
    if (!(await claim(db, [claimId], daysFromNow(1)))) return;
    await announce(db, await enabledWebhooks(db), 'deployment_broke_pair', {
      baseUrl,
      pact,
      consumer: await partyOf(db, consumer.pacticipant, consumer.number),
      provider: await partyOf(db, providerName, provider?.number),
      answer: 'no',
      environment,
      summary: `${agent} ${version} is now live in ${environment}. ${evidence.reason}`,
    });
  }
  await write(broker.db, async (db) => {
    if (!rows.some(({ isProving }) => isProving)) await takeUnjudged(db, uuid);
    for (const row of rows) if (row.evidence.answer === 'no') await announcePair(db, row);
  });
}

/** Queues the deliveries of stored events. Their write stands, so a failure here only delays them. */
async function judgeEvents(broker: Broker, stored: StoredEvents): Promise<void> {
  const judging = stored.map(([uuid, event]) =>
    (event.kind === 'result'
      ? judgeResult(broker, uuid, event)
      : judgeDeployment(broker, uuid, event)
    ).catch((error: unknown) => console.error("A webhook's event could not be judged:", error)),
  );
  await Promise.all(judging);
  broker.dispatcher.wake();
}

export async function judgeEventsLeftBehind(broker: Broker): Promise<void> {
  const stored = await listUnjudged(broker.db, secondsFromNow(-LEFT_BEHIND_SECONDS));
  if (stored.length > 0) await judgeEvents(broker, stored);
}

/** Runs `work` as a write in which, if there is any webhook, `tell` announces what it has done. */
export async function writeAndAnnounce<Value>(
  broker: Broker,
  work: (transaction: Db) => Promise<Value>,
  tell: (outbox: Outbox, value: Value) => Promise<unknown>,
): Promise<Value> {
  const [value, outbox] = await write(broker.db, async (db) => {
    const [done, webhooks] = await Promise.all([work(db), enabledWebhooks(db)]);
    const filled: Outbox = { ...broker, db, webhooks, unjudged: [] };
    if (webhooks.length > 0) await tell(filled, done);
    return [done, filled] as const;
  });
  if (outbox.webhooks.length > 0) await judgeEvents(broker, outbox.unjudged);
  return value;
}
