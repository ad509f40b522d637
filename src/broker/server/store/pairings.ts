import { groupBy } from '../../../support/lists.ts';
import type { Integration, Pairing, PairingFacts, Result, StoredValidation } from '../model.ts';
import type { Db } from './db.ts';
import { sampledResults, toResult } from './results.ts';
import { sampleSetsOf } from './sample-sets.ts';
import { parseRows, Sql, jsonRows, sql, tableOf } from './sql.ts';
import type { Validation } from '../../protocol/kept-samples.ts';
import { ownSamplesOf } from './version-extras.ts';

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

/** A query for these pairings, each with its index. An absent provider has the version 0. */
const pairingTable = (pairings: readonly Pairing[]): Sql =>
  tableOf(
    {
      pairing: 'integer',
      consumer: 'text',
      consumer_version: 'integer',
      provider: 'text',
      provider_version: 'integer',
    },
    pairings.map(({ consumer, providerName, provider }, index) => [
      index,
      consumer.pacticipant,
      consumer.id,
      providerName,
      provider?.id ?? 0,
    ]),
  );

/** A row for each pairing, whose `id` is null if it has no pact. */
const selectFacts = (db: Db, pairings: readonly Pairing[]): Promise<(Row | { id: null })[]> =>
  db.run(sql`
    with wanted as materialized (${pairingTable(pairings)})
    select w.pairing, c.id, c.sha, c.parsed_sha, c.native, p.created,
      (select ${jsonRows(sql`r.id, r.success, r.created, r.interactions, r.run`)} from results r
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
    order by w.pairing`);

const resultsIn = (text: string | null): Result[] =>
  parseRows<[number, number, string, string | null, string | null]>(text)
    .map(([id, success, created, interactions, run]) =>
      toResult({ id, success, created, interactions, run }),
    )
    .sort((a, b) => a.id - b.id);

/** For each pairing, the consumer's validation of each set, or else that of its latest forerunner. */
async function validationsOf(
  db: Db,
  pairings: readonly Pairing[],
): Promise<Map<number, StoredValidation>[]> {
  const rows = await db.run<{ pairing: number; version: number; document: string }>(sql`
    with wanted as materialized (${pairingTable(pairings)})
    select w.pairing, v.version, v.document from wanted w
    join sample_sets s on s.version = w.provider_version
    join validations v on v.sample_set = s.id and v.receiver = w.consumer
      and v.version = (select max(version) from validations
        where sample_set = s.id and receiver = w.consumer and version <= w.consumer_version)`);
  const all = pairings.map(() => new Map<number, StoredValidation>());
  for (const { pairing, version, document } of rows) {
    const { setId, failed, findings } = JSON.parse(document) as Validation;
    const other = all[pairing]!.get(setId);
    const isInherited = version !== pairings[pairing]!.consumer.id;
    all[pairing]!.set(setId, {
      failed: Math.max(failed, other?.failed ?? 0),
      findings: [...(other?.findings ?? []), ...findings],
      isInherited,
    });
  }
  return all;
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
  // Own samples count only beside a version's schemas.
  const publishers = new Set(
    pairings.flatMap(({ provider }) => (provider?.schemas ? provider.id : [])),
  );
  const [found, own] = await Promise.all([
    selectFacts(db, pairings),
    ownSamplesOf(db, [...publishers]),
  ]);
  const ownSamples = new Map([...own].map(([id, all]) => [id, groupBy(all, ({ type }) => type)]));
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
export const livePacts = (
  db: Db,
  environment: string,
): Promise<(Integration & { parsed_sha: string })[]> =>
  db.run(sql`
    select distinct c.provider, c.consumer, c.parsed_sha from placements l
    join pacts p on p.version = l.version join contents c on c.id = p.content
    where l.environment = ${environment} and l.ended is null`);
