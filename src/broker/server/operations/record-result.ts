import type { ResultExtras } from '../../protocol/extras.ts';
import type { Broker } from '../broker.ts';
import type { Content, StoredPact } from '../model.ts';
import type { PactContext } from '../paths.ts';
import { found } from '../refusal.ts';
import { findBySha } from '../store/pacts.ts';
import { type FullResult, type ResultDetails, saveResult } from '../store/results.ts';
import { announceResult } from '../webhooks/events.ts';
import { saveVersion } from './versions.ts';
import type { Db } from '../store/db.ts';
import { writeAndAnnounce } from '../webhooks/judged-events.ts';

interface ResultInput {
  content: Omit<Content, 'id'>;
  context: PactContext;
  providerVersion: string;
  success: boolean;
  details: ResultDetails;
  extras?: ResultExtras;
}

interface RecordedResult {
  pact: StoredPact;
  result: FullResult;
  isNew: boolean;
}

async function save(db: Db, input: ResultInput): Promise<RecordedResult> {
  const { content, context, providerVersion, success, details, extras } = input;
  const pact = found(await findBySha(db, content), 'such pact');
  const version = await saveVersion(db, {
    pacticipant: content.provider,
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
  const versionNumber = context.consumerVersion ?? pact.versionNumber;
  return {
    pact: { ...pact, versionNumber },
    result: { ...saved, providerVersion, details },
    isNew,
  };
}

export const recordResult = (broker: Broker, input: ResultInput): Promise<RecordedResult> =>
  writeAndAnnounce(
    broker,
    (db) => save(db, input),
    async (outbox, { pact, result, isNew }) => isNew && announceResult(outbox, pact, result),
  );
