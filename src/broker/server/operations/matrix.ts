// A question is answered in two steps. `gatherMatrix` reads all the facts from one snapshot of the
// database. `judgeMatrix` may then wait for proofs without holding a connection.

import type { QuietBroker } from '../broker.ts';
import { type MatrixQuery, pickOf } from '../decisions/matrix-query.ts';
import { joinRows } from '../decisions/pactless.ts';
import { pairUp } from '../decisions/pairings.ts';
import {
  type Caveats,
  type JudgedRow,
  type MatrixVerdict,
  verdictOf,
} from '../decisions/verdict.ts';
import type { Integration, Version } from '../model.ts';
import type { Db } from '../store/db.ts';
import { read } from '../store/transactions.ts';
import { distinct, pickVersions } from '../store/versions.ts';
import { conversationRows } from './conversations.ts';
import { type StoredEvidence, gatherStoredEvidence, judgeStoredEvidence } from './judge.ts';
import { gatherSchemaPairs, judgeSchemaPairs, type PublisherPair } from './schema-routes.ts';
import { gatherUncovered, judgeUncovered, type CandidateTraffic } from './uncovered-traffic.ts';
import { caveatsOf, historiesOf, isOpen, namesIn, scopeOf } from './scope.ts';

/**
 * Agents that go out together replace their deployed versions, but not their releases, which stay
 * supported. So each must also work with the others' releases.
 */
async function releasesBetween(
  db: Db,
  integrations: readonly Integration[],
  environment?: string,
): Promise<Version[]> {
  if (environment === undefined || integrations.length === 0) return [];
  return pickVersions(db, [...namesIn(integrations)], {
    by: 'environment',
    name: environment,
    kind: 'released',
  });
}

interface MatrixFacts {
  stored: StoredEvidence;
  schemaPairs: PublisherPair[];
  uncovered: CandidateTraffic[];
  byConversations: JudgedRow[];
  caveats: Caveats;
}

/** The selected versions with every version of every counterpart at the destination. */
export async function gatherMatrix(
  db: Db,
  query: MatrixQuery,
  replayDays: number,
): Promise<MatrixFacts> {
  const { environment } = query;
  const scope = await scopeOf(db, query);
  const { integrations, amongNamed, selected, versions, replaced, open } = scope;
  const [histories, releases] = await Promise.all([
    historiesOf(db, scope, query),
    releasesBetween(db, amongNamed, environment),
  ]);
  const candidates = selected.flatMap((each) => each ?? []);
  const ids = new Set(candidates.map(({ id }) => id));
  const isCandidate = (version?: Version): boolean =>
    version !== undefined && (ids.has(version.id) || open.has(version.pacticipant));
  const closed = integrations.filter((pair) => !isOpen(scope, pair));
  const pairings = pairUp(closed, distinct([...versions, ...releases]))
    .filter(({ consumer, provider }) => isCandidate(consumer) || isCandidate(provider))
    .concat(histories.flatMap((history) => history.pairings));
  const circumstances = { destination: query, isCandidate, candidates };

  const [stored, schemaPairs] = await Promise.all([
    gatherStoredEvidence(db, pairings, circumstances, replayDays),
    gatherSchemaPairs(db, candidates, replaced, pickOf(query)),
  ]);
  const uncovered = await gatherUncovered(db, stored);
  const byConversations = await conversationRows(db, stored, replayDays);
  const others = schemaPairs.flatMap(({ pairing }) => [pairing.consumer, pairing.provider]);
  const caveats = caveatsOf(query, scope, histories, [
    ...others.map(({ pacticipant }) => pacticipant),
    ...uncovered.map(({ traffic }) => traffic.provider),
    ...byConversations.map(({ providerName }) => providerName),
  ]);
  return { stored, schemaPairs, uncovered, byConversations, caveats };
}

export async function judgeMatrix(
  broker: QuietBroker,
  { stored, schemaPairs, uncovered, byConversations, caveats }: MatrixFacts,
): Promise<MatrixVerdict> {
  const [withPacts, bySchemas, byTraffic] = await Promise.all([
    judgeStoredEvidence(broker, stored),
    judgeSchemaPairs(broker, schemaPairs),
    judgeUncovered(broker, uncovered),
  ]);
  const rows = joinRows([...withPacts, ...bySchemas.rows, ...byTraffic, ...byConversations]);
  return verdictOf(rows, { ...caveats, warnings: [...caveats.warnings, ...bySchemas.warnings] });
}

export async function askMatrix(broker: QuietBroker, query: MatrixQuery): Promise<MatrixVerdict> {
  const facts = await read(broker.db, (db) => gatherMatrix(db, query, broker.settings.replayDays));
  return judgeMatrix(broker, facts);
}
