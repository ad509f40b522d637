// Events that are meant for people: rejections in production, and waivers that are running out.

import type { ReplaySummary } from '../../protocol/extras.ts';
import { formatRoute } from '../../../model/format.ts';
import { type Waiver, dayOf } from '../../../model/waiver.ts';
import { count } from '../../../support/text.ts';
import type { Broker } from '../broker.ts';
import type { Version } from '../model.ts';
import { claim, isClaimed } from '../store/claims.ts';
import type { Db } from '../store/db.ts';
import type { Environment } from '../store/environments.ts';
import { listIntegrations } from '../store/pacticipants.ts';
import { pickPacts } from '../store/pacts.ts';
import { liveContentId } from '../store/summaries.ts';
import { write } from '../store/transactions.ts';
import { currentVersions } from '../store/versions.ts';
import {
  announce,
  concerns,
  enabledWebhooks,
  contextOfPact,
  partyOf,
  type Outbox,
  listenersOf,
} from './events.ts';
import type { EventContext } from './parameters.ts';
import { DAY_MS } from '../../../support/time.ts';
import { daysFromNow } from '../clock.ts';

const WARNING_DAYS = 7;
const NAMED_FINDINGS = 5;

function describeRejections(summary: ReplaySummary, environment: string): string {
  const { messages, rejected } = summary;
  const findings = rejected.groups
    .slice(0, NAMED_FINDINGS)
    .map(({ code, path }) => `${code} at ${path || 'the root'}`);
  const amount = `${rejected.count} of ${count(messages, 'message')} rejected in ${environment}`;
  return `${formatRoute(summary)}: ${amount}${findings.length > 0 ? ` (${findings.join(', ')})` : ''}.`;
}

/**
 * Tells of messages that a live receiver rejects in production. A replay that follows traffic
 * publishes again and again, so each finding on a route is told at most once a day.
 */
export async function announceRejections(
  outbox: Outbox,
  { name: environment, production }: Environment,
  summaries: readonly ReplaySummary[],
): Promise<void> {
  const [{ db }, webhooks] = [outbox, listenersOf(outbox.webhooks, 'traffic_rejected')];
  if (!production || webhooks.length === 0) return;
  for (const summary of summaries.filter(({ rejected }) => rejected.count > 0)) {
    const { from, to, type, rejected } = summary;
    const id = await liveContentId(db, environment, summary);
    const live = await pickPacts(
      db,
      { consumer: to, provider: from },
      { by: 'environment', name: environment },
    );
    const pact = live.find(({ content }) => content.id === id);
    if (!pact) continue;
    const context = {
      ...(await contextOfPact(outbox, pact)),
      environment,
      messageType: type,
      summary: describeRejections(summary, environment),
    };
    const findings = ['', ...rejected.groups.map(({ code, path }) => [code, path])];
    for (const webhook of webhooks.filter((each) => concerns(each, context))) {
      const about = [webhook.uuid, environment, from, to, type];
      const claimIds = findings.map((finding) => [...about, finding]);
      if (await claim(db, claimIds, daysFromNow(1))) {
        await announce(db, [webhook], 'traffic_rejected', context);
      }
    }
  }
}

/** A waiver is the reader's. That is the consumer, except for the request of a call. */
async function contextOfWaiver(db: Db, version: Version, waiver: Waiver): Promise<EventContext> {
  const { from, to, type, code, path, reason, expires } = waiver;
  const pairs = await listIntegrations(db, [to]);
  const hasPact = (consumer: string, provider: string): boolean =>
    pairs.some((pair) => pair.consumer === consumer && pair.provider === provider);
  const [reader, writer] = [await partyOf(db, to, version.number), await partyOf(db, from)];
  const isCallee = hasPact(from, to) && !hasPact(to, from);
  return {
    baseUrl: '',
    consumer: isCallee ? writer : reader,
    provider: isCallee ? reader : writer,
    messageType: type,
    summary: `${formatRoute(waiver)}: the waiver of ${code} at ${path || 'the root'} in ${to} ${version.number} expires on ${expires}. Its reason: ${reason}`,
  };
}

/** Tells each webhook once of each waiver of a live or main version that ends within a week. */
export async function announceExpiringWaivers({ db, dispatcher }: Broker): Promise<void> {
  const webhooks = listenersOf(await enabledWebhooks(db), 'waiver_expiring');
  if (webhooks.length === 0) return;
  const [today, horizon] = [dayOf(Date.now()), dayOf(Date.now() + WARNING_DAYS * DAY_MS)];
  const { live, heads } = await currentVersions(db, 'all');
  const expiring = [...live, ...heads].flatMap((version) =>
    version.waivers
      .filter(
        ({ to, expires }) => to === version.pacticipant && expires >= today && expires <= horizon,
      )
      .map((waiver) => ({ version, waiver })),
  );
  for (const { version, waiver } of expiring) {
    const context = await contextOfWaiver(db, version, waiver);
    for (const webhook of webhooks.filter((each) => concerns(each, context))) {
      const claimId = [webhook.uuid, { ...waiver, reason: '' }];
      if (await isClaimed(db, claimId)) continue;
      await write(db, async (transaction) => {
        const isNew = await claim(transaction, [claimId], daysFromNow(WARNING_DAYS + 1));
        if (isNew) await announce(transaction, [webhook], 'waiver_expiring', context);
      });
    }
  }
  dispatcher.wake();
}
