import { sql } from 'kysely';
import type { OwnSamples } from '../../broker-client/extras.ts';
import type { Integration, Pairing, PairingFacts, StoredSummary } from '../model.ts';
import { toPublication } from './pacts.ts';
import { toResult } from './results.ts';
import { itemNumber, parseRows, statement } from './statement.ts';
import type { Db } from './db.ts';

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
  own_samples: string | null;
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
      (select ${spelling.jsonRows(sql`o.document`)} from own_samples o
        where o.version = w.provider_version) as own_samples,
      (select ${spelling.jsonRows(sql`s.document`)} from summaries s
        where s.environment = (select uuid from environments where name = ${environment})
          and s.content = c.parsed_sha and s.ended >= ${since}
          and s.consumer = c.consumer and s.provider = c.provider) as summaries
    from wanted w
    left join pacts p on p.version = w.consumer_version and p.provider = w.provider
    left join contents c on c.id = p.content
    order by w.pairing`,
);

const documentsIn = <Document>(text: string | null): Document[] =>
  parseRows<[string]>(text).map(([document]) => JSON.parse(document) as Document);

/** All that is stored about these pairings, in one query. Those without a pact are left out. */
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
  const rows = await selectFacts(db, { items, ...observation });
  return rows
    .filter((row): row is Row & { id: number } => row.id !== null)
    .map((row) => {
      const { consumer, providerName, provider } = pairings[row.pairing]!;
      return {
        consumer,
        providerName,
        provider,
        pact: toPublication({
          id: row.id,
          sha: row.sha,
          created: row.created,
          consumer: consumer.pacticipant,
          provider: providerName,
          version: consumer.id,
          number: consumer.number,
        }),
        isNative: row.native === 1,
        parsedSha: row.parsed_sha,
        results: parseRows<[number, number, string, string | null]>(row.results)
          .map(([id, success, created, interactions]) =>
            toResult({ id, success, created, interactions }),
          )
          .sort((a, b) => a.id - b.id),
        ownSamples: documentsIn<OwnSamples[]>(row.own_samples).flat(),
        summaries: documentsIn<StoredSummary>(row.summaries),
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
