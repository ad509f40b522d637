import { sql } from 'kysely';
import { groupBy } from '../../finding/lists.ts';
import type { Integration, Pairing, PairingFacts, Result, StoredSummary } from '../model.ts';
import type { Db } from './db.ts';
import { toResult } from './results.ts';
import { itemNumber, parseRows, statement } from './statement.ts';
import { readOwnSamples } from './version-extras.ts';

/** Which replay summaries count. */
export interface Observation {
  environment?: string;
  since: string;
}

type Item = [index: number, consumerVersion: number, provider: string, providerVersion: number];

interface Row {
  pairing: number;
  /** Null, like the other columns of a pact, where there is none. */
  id: number | null;
  sha: string;
  parsed_sha: string;
  native: number;
  created: string;
  results: string | null;
  summaries: string | null;
}

const selectFacts = statement<Observation & { items: Item[] }, Row>(
  ({ items, environment, since }, spelling) => sql`
    with wanted as materialized (
      select ${itemNumber(0)} as pairing, ${itemNumber(1)} as consumer_version,
        item.value ->> 2 as provider, ${itemNumber(3)} as provider_version
      from ${spelling.items(items)})
    select w.pairing, c.id, c.sha, c.parsed_sha, c.native, p.created,
      (select ${spelling.jsonRows(sql`r.id, r.success, r.created, r.interactions`)} from results r
        where r.content = c.id and r.version = w.provider_version
          and (r.interactions is not null or r.id = (select max(n.id + 0) from results n
            where n.content = c.id and n.version = w.provider_version and n.interactions is null))
      ) as results,
      (select ${spelling.jsonRows(sql`s.document`)} from summaries s
        where s.environment = (select uuid from environments where name = ${environment})
          and s.content = c.parsed_sha and s.ended >= ${since}
          and s.consumer = c.consumer and s.provider = c.provider) as summaries
    from wanted w
    left join pacts p on p.version = w.consumer_version and p.provider = w.provider
    left join contents c on c.id = p.content
    order by w.pairing`,
);

const resultsIn = (text: string | null): Result[] =>
  parseRows<[number, number, string, string | null]>(text)
    .map(([id, success, created, interactions]) => toResult({ id, success, created, interactions }))
    .sort((a, b) => a.id - b.id);

/** By version and type. They count only beside a version's schemas. */
async function ownSamplesOf(
  db: Db,
  pairings: readonly Pairing[],
): Promise<Map<number, PairingFacts['ownSamples']>> {
  const ids = new Set(pairings.flatMap(({ provider }) => (provider?.schemas ? provider.id : [])));
  const entries = [...ids].map(
    async (id) => [id, groupBy(await readOwnSamples(db, id), ({ type }) => type)] as const,
  );
  return new Map(await Promise.all(entries));
}

/** All that is stored about these pairings, in one round trip. Those without a pact are left out. */
export async function factsOf(
  db: Db,
  pairings: readonly Pairing[],
  observation: Observation,
): Promise<PairingFacts[]> {
  const items = pairings.map(({ consumer, providerName, provider }, index): Item => [
    index,
    consumer.id,
    providerName,
    provider?.id ?? 0,
  ]);
  const [rows, ownSamples] = await Promise.all([
    selectFacts(db, { items, ...observation }),
    ownSamplesOf(db, pairings),
  ]);
  return rows.flatMap(({ pairing, id, sha, created, native, parsed_sha, results, summaries }) => {
    if (id === null) return [];
    const { consumer, providerName, provider } = pairings[pairing]!;
    const content = { id, sha, consumer: consumer.pacticipant, provider: providerName };
    return {
      consumer,
      providerName,
      provider,
      pact: { content, versionId: consumer.id, versionNumber: consumer.number, created },
      isNative: native === 1,
      parsedSha: parsed_sha,
      results: resultsIn(results),
      ownSamples: provider && ownSamples.get(provider.id),
      summaries: parseRows<[string]>(summaries).map(([text]) => JSON.parse(text) as StoredSummary),
    };
  });
}

const selectLiveHashes = statement<
  { consumer: string; provider: string; environment: string },
  { parsed_sha: string }
>(
  ({ consumer, provider, environment }) => sql`
    select distinct c.parsed_sha from placements l
    join pacts p on p.version = l.version and p.provider = ${provider}
    join contents c on c.id = p.content
    where l.ended is null and l.pacticipant = ${consumer}
      and l.environment = (select uuid from environments where name = ${environment})`,
);

/** How replay summaries name the pacts that are live between the two agents of a pairing. */
export async function liveHashes(db: Db, pairing: Pairing, environment: string): Promise<string[]> {
  const pair = { consumer: pairing.consumer.pacticipant, provider: pairing.providerName };
  return (await selectLiveHashes(db, { ...pair, environment })).map((row) => row.parsed_sha);
}

/** The pact of each live version of an environment, with the hash by which summaries name it. */
export function livePacts(
  db: Db,
  environment: string,
): Promise<(Integration & { parsed_sha: string; number: string })[]> {
  return db
    .selectFrom('placements')
    .innerJoin('versions', 'versions.id', 'placements.version')
    .innerJoin('pacts', 'pacts.version', 'placements.version')
    .innerJoin('contents', 'contents.id', 'pacts.content')
    .select(['contents.provider', 'contents.consumer', 'contents.parsed_sha', 'versions.number'])
    .distinct()
    .where('placements.environment', '=', environment)
    .where('placements.ended', 'is', null)
    .execute();
}
