import { sql } from 'kysely';
import { groupBy } from '../../../support/lists.ts';
import type { Integration, Pairing, PairingFacts, Result } from '../model.ts';
import type { Db } from './db.ts';
import { sampledResults, toResult } from './results.ts';
import { sampleSetsOf, validationsOf } from './sample-sets.ts';
import { itemNumber, parseRows, statement } from './statement.ts';
import { readOwnSamples } from './version-extras.ts';

type Item = [index: number, consumerVersion: number, provider: string, providerVersion: number];

interface Row {
  pairing: number;
  id: number;
  sha: string;
  parsed_sha: string;
  native: number;
  created: string;
  results: string | null;
  /** Null unless our own verifier has sampled the provider's version. */
  sampled: number | null;
}

const selectFacts = statement<{ items: Item[] }, Row | { id: null }>(
  ({ items }, spelling) => sql`
    with wanted as materialized (
      select ${itemNumber(0)} as pairing, ${itemNumber(1)} as consumer_version,
        item.value ->> 2 as provider, ${itemNumber(3)} as provider_version
      from ${spelling.items(items)})
    select w.pairing, c.id, c.sha, c.parsed_sha, c.native, p.created,
      (select ${spelling.jsonRows(sql`r.id, r.success, r.created, r.interactions, r.run`)} from results r
        where r.content = c.id and r.version = w.provider_version
          and (r.interactions is not null or r.id = (select max(n.id + 0) from results n
            where n.content = c.id and n.version = w.provider_version and n.interactions is null))
      ) as results,
      coalesce((select 1 from sample_sets where version = w.provider_version limit 1),
        (select 1 from results where version = w.provider_version and interactions is not null limit 1)
      ) as sampled
    from wanted w
    left join pacts p on p.version = w.consumer_version and p.provider = w.provider
    left join contents c on c.id = p.content
    order by w.pairing`,
);

const resultsIn = (text: string | null): Result[] =>
  parseRows<[number, number, string, string | null, string | null]>(text)
    .map(([id, success, created, interactions, run]) =>
      toResult({ id, success, created, interactions, run }),
    )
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

/** Fills in what the providers' runs have left beside their results for these very pacts. */
async function addSamples(db: Db, sampled: readonly PairingFacts[]): Promise<void> {
  const versions = [...new Set(sampled.map(({ provider }) => provider!.id))];
  const consumers = [...new Set(sampled.map(({ consumer }) => consumer.pacticipant))];
  const [results, sets, validations] = await Promise.all([
    sampledResults(db, versions, consumers),
    sampleSetsOf(db, versions),
    validationsOf(db, sampled),
  ]);
  const resultsOf = groupBy(results, ({ version }) => version);
  for (const [index, facts] of sampled.entries()) {
    const { provider, pact } = facts;
    facts.otherResults = (resultsOf.get(provider!.id) ?? []).filter(
      ({ content, success }) =>
        content.id !== pact.content.id && (!success || content.consumer === pact.content.consumer),
    );
    facts.sampleSets = sets.get(provider!.id) ?? facts.sampleSets;
    facts.validations = validations[index]!;
  }
}

const NOTHING = new Map<never, never>();

/** What is stored about these pairings, but for traffic. Those without a pact are left out. */
export async function factsOf(db: Db, pairings: readonly Pairing[]): Promise<PairingFacts[]> {
  const items = pairings.map(({ consumer, providerName, provider }, index): Item => [
    index,
    consumer.id,
    providerName,
    provider?.id ?? 0,
  ]);
  const [found, ownSamples] = await Promise.all([
    selectFacts(db, { items }),
    ownSamplesOf(db, pairings),
  ]);
  const rows = found.filter((row) => row.id !== null);
  const all = rows.map(
    ({ pairing, id, sha, created, native, parsed_sha, results }): PairingFacts => {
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
        otherResults: [],
        sampleSets: NOTHING,
        validations: NOTHING,
      };
    },
  );
  const sampled = all.filter((_, index) => rows[index]!.sampled !== null);
  if (sampled.length > 0) await addSamples(db, sampled);
  return all;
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
