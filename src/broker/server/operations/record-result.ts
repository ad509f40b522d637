import type { ResultExtras } from '../../protocol/extras.ts';
import type { Broker } from '../broker.ts';
import type { Content } from '../model.ts';
import type { PactContext } from '../paths.ts';
import { found } from '../refusal.ts';
import { findBySha } from '../store/pacts.ts';
import { type FullResult, type ResultDetails, saveResult } from '../store/results.ts';
import { write } from '../store/transactions.ts';
import { announceResult, enabledWebhooks } from '../webhooks/events.ts';
import { judgeEvents } from '../webhooks/judged-events.ts';
import { saveVersion } from './versions.ts';

interface ResultInput {
  content: Omit<Content, 'id'>;
  context: PactContext;
  providerVersion: string;
  success: boolean;
  details: ResultDetails;
  extras?: ResultExtras;
}

export async function recordResult(
  broker: Broker,
  { content: key, context, providerVersion, success, details, extras }: ResultInput,
  baseUrl: string,
): Promise<{ content: Content; result: FullResult }> {
  const { events, ...recorded } = await write(broker.db, async (db) => {
    const [stored, webhooks] = await Promise.all([findBySha(db, key), enabledWebhooks(db)]);
    const pact = found(stored, 'such pact');
    const version = await saveVersion(db, {
      pacticipant: key.provider,
      number: providerVersion,
      extras,
    });
    const { isNew, ...saved } = await saveResult(db, {
      content: pact.content.id,
      version: version.id,
      success,
      wip: context.wip ?? false,
      run: extras?.runId,
      interactions: extras?.interactions,
      details,
    });
    const result = { ...saved, providerVersion, details };
    const verified = { ...pact, versionNumber: context.consumerVersion ?? pact.versionNumber };
    const announces = isNew && webhooks.length > 0;
    const waiting = announces ? await announceResult(db, webhooks, verified, result, baseUrl) : [];
    return { content: pact.content, result, events: waiting };
  });
  if (events.length > 0) await judgeEvents(broker, events);
  return recorded;
}
