import type { Route } from '../../../model/route.ts';
import type { QuietBroker } from '../broker.ts';
import { pickOf } from '../decisions/matrix-query.ts';
import { joinRows } from '../decisions/pactless.ts';
import { pairUp } from '../decisions/pairings.ts';
import type { JudgedRow } from '../decisions/verdict.ts';
import type { Version } from '../model.ts';
import { listIntegrations } from '../store/pacticipants.ts';
import { read } from '../store/transactions.ts';
import { pickVersions } from '../store/versions.ts';
import { gatherStoredEvidence, judgeStoredEvidence } from './judge.ts';
import { judgeSchemaPairs, schemaPairsAmong } from './schema-routes.ts';

interface Fleet {
  versions: Version[];
  /** Each pair of them that has a pact or published schemas. */
  rows: JudgedRow[];
  /** The routes that a sender's schema names, and for which the receiver has published none. */
  addressed: Route[];
}

/** The versions that are live in an environment or, without one, each agent's latest. */
export async function judgeFleet(broker: QuietBroker, environment?: string): Promise<Fleet> {
  const circumstances = { destination: { environment }, isCandidate: () => false, candidates: [] };
  const [versions, stored, pairs] = await read(broker.db, async (db) => {
    const [picked, integrations] = await Promise.all([
      pickVersions(db, 'all', pickOf({ environment }) ?? { by: 'latest' }),
      listIntegrations(db),
    ]);
    const pairings = pairUp(integrations, picked);
    const evidence = await gatherStoredEvidence(
      db,
      pairings,
      circumstances,
      broker.settings.replayDays,
    );
    return [picked, evidence, await schemaPairsAmong(db, picked)] as const;
  });
  const [withPacts, bySchemas] = await Promise.all([
    judgeStoredEvidence(broker, stored),
    judgeSchemaPairs(broker, pairs),
  ]);
  const addressed = pairs.flatMap(({ pairing: { consumer, providerName }, matches }) =>
    matches
      .filter(({ accepted }) => !accepted)
      .map(({ sent }) => ({ from: providerName, to: consumer.pacticipant, type: sent.type })),
  );
  return { versions, rows: joinRows([...withPacts, ...bySchemas.rows]), addressed };
}
