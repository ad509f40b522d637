// What pacts that are not live would make of the traffic, judged as the gate judges them.

import { pairKey, type Route, routeKey } from '../../../model/route.ts';
import { groupBy } from '../../../support/lists.ts';
import type { ObservedEvidence, ReplaySummary } from '../../protocol/extras.ts';
import { judgeSummaries } from '../decisions/observed.ts';
import { acceptedTypes } from '../decisions/route-traffic.ts';
import type { JudgedRow } from '../decisions/verdict.ts';
import type { Pairing } from '../model.ts';
import { gatherStoredEvidence, judgeStoredEvidence } from '../operations/judge.ts';
import { livePacts } from '../store/pairings.ts';
import { versionsById } from '../store/versions.ts';
import { receivedTrafficOf, type FleetStatus } from './fleet-status.ts';
import type { PageRequest } from './page-request.ts';
import { findBySha } from '../store/pacts.ts';
import type { Environment } from '../store/environments.ts';

export interface Candidate extends Route {
  /** For the newest version that has the pact. Absent where none has published it. */
  row?: JudgedRow;
  observed: ObservedEvidence;
}

function unpublished(summaries: ReplaySummary[]): Candidate[] {
  return [...groupBy(summaries, routeKey).values()].map((same) => {
    const { from, to, type, newlyRejected = [] } = same[0]!;
    const rivals = newlyRejected.map(({ liveContent }) => liveContent);
    return { from, to, type, observed: judgeSummaries(same, rivals, (findings) => [...findings]) };
  });
}

/** Only those that reject some of these summaries' traffic, and differ there from the live pacts. */
export async function candidatesIn(
  { broker }: PageRequest,
  { name: environment, uuid }: Environment,
  fleetStatus: FleetStatus,
  summaries: ReplaySummary[],
): Promise<Candidate[]> {
  const { db, settings } = broker;
  const byPact = groupBy(summaries, ({ from, to, content }) => pairKey(from, to) + content);
  for (const { provider, consumer, parsed_sha } of await livePacts(db, uuid))
    byPact.delete(pairKey(provider, consumer) + parsed_sha);
  const [candidates, pairings]: [Candidate[], Pairing[]] = [[], []];
  for (const own of byPact.values()) {
    if (own.every(({ rejected }) => rejected.count === 0)) continue;
    const { from, to, content } = own[0]!;
    const pact = await findBySha(db, { consumer: to, provider: from, sha: content }, 'parsed_sha');
    const consumer = pact && (await versionsById(db, [pact.versionId])).get(pact.versionId);
    const provider = fleetStatus.versions.get(from)?.[0];
    if (consumer) pairings.push({ consumer, providerName: from, provider });
    else candidates.push(...unpublished(own));
  }
  const circumstances = { destination: { environment }, isCandidate: () => true, candidates: [] };
  const stored = await gatherStoredEvidence(db, pairings, circumstances, settings.replayDays);
  const rows = await judgeStoredEvidence(broker, stored);

  const acceptsOf = async ({ row, type }: Candidate): Promise<string | undefined> =>
    row?.pact && acceptedTypes(await broker.outlines(row.pact.content)).get(type);
  const live = groupBy(fleetStatus.received, routeKey);
  const asked = new Set(summaries.map(routeKey));
  for (const candidate of await receivedTrafficOf(broker, rows)) {
    const key = routeKey(candidate);
    const [own, ...rivals] = await Promise.all(
      [candidate, ...(live.get(key) ?? [])].map(acceptsOf),
    );
    if (asked.has(key) && !rivals.includes(own)) candidates.push(candidate);
  }
  return candidates.filter(({ observed }) => observed.rejected > 0);
}
