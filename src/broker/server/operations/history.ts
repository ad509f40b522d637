import type { MatrixQuery } from '../decisions/matrix-query.ts';
import type { Integration, Pairing, StoredPact, Version } from '../model.ts';
import type { Db } from '../store/db.ts';
import { pactHistory, pickPacts } from '../store/pacts.ts';
import { verifiersOf } from '../store/results.ts';
import { versionsById } from '../store/versions.ts';

const DEFAULT_ROWS = 100;
const MAX_ROWS = 1000;

/** The chosen versions of each side. Undefined leaves a side open. */
interface ChosenVersions {
  consumers?: readonly Version[];
  providers?: readonly Version[];
}

export interface History {
  pairings: Pairing[];
  /** Whether it has more rows than were read. */
  isTruncated: boolean;
}

async function pactsOf(
  db: Db,
  pair: Integration,
  limit: number,
  consumers?: readonly Version[],
): Promise<StoredPact[]> {
  if (!consumers) return pactHistory(db, { ...pair, limit });
  const own = consumers
    .slice(0, limit)
    .map(({ number }) => pickPacts(db, pair, { by: 'number', name: number }));
  return (await Promise.all(own)).flat();
}

/**
 * The newest rows of a pair that has an open side. An open consumer stands for its versions with a
 * pact, and an open provider for its versions with a result for that pact.
 */
export async function historyOf(
  db: Db,
  pair: Integration,
  { consumers, providers }: ChosenVersions,
  { limit: asked = DEFAULT_ROWS, latestby }: MatrixQuery,
): Promise<History> {
  const limit = Math.min(asked, MAX_ROWS);
  const isNewestOnly = latestby === 'cvp' || latestby === 'cp';
  const pacts = await pactsOf(db, pair, latestby === 'cp' && !consumers ? 1 : limit + 1, consumers);
  const rows: [consumer: number, provider?: number][] = [];
  for (const { versionId, content } of pacts) {
    if (rows.length > limit) break;
    const ids =
      providers?.map(({ id }) => id) ??
      (await verifiersOf(db, content, isNewestOnly ? 1 : limit + 1));
    for (const id of ids.length > 0 ? ids : [undefined]) rows.push([versionId, id]);
  }
  const kept = rows.slice(0, limit);
  const versions = await versionsById(
    db,
    kept.flat().filter((id) => id !== undefined),
  );
  const pairings = kept.flatMap(([consumerId, providerId = 0]) => {
    const [consumer, provider] = [versions.get(consumerId), versions.get(providerId)];
    return consumer ? [{ consumer, providerName: pair.provider, provider }] : [];
  });
  return { pairings, isTruncated: rows.length > limit || (consumers?.length ?? 0) > limit };
}
