import { sql } from 'kysely';
import type { SampleSet, Validation } from '../../protocol/kept-samples.ts';
import { groupBy, sum } from '../../../support/lists.ts';
import { canonicalHash } from '../../../support/canonical.ts';
import type { Pairing, StoredSet, StoredValidation } from '../model.ts';
import { found, Refusal } from '../refusal.ts';
import type { Db } from './db.ts';
import { itemNumber, nextId, statement } from './statement.ts';
import type { Tables } from './tables.ts';
import type { VersionKey } from './versions.ts';
import { count } from '../../../support/text.ts';

const MAX_SETS = 50_000;
const MAX_KEPT_CHARACTERS = 64 * 2 ** 20;

type Row = Tables['sample_sets'];

const selectUsage = statement<{ id: number }, { sets: number; size: number }>(
  ({ id }) => sql`
    select cast(count(*) as integer) as sets, cast(coalesce(sum(size), 0) as integer) as size
    from sample_sets where version = ${id}`,
);

const insert = statement<Omit<Row, 'id'>, Pick<Row, 'id'>>(
  ({ version, hash, size, document, kept, fingerprint }) => sql`
    insert into sample_sets (id, version, hash, size, document, kept, fingerprint)
    values (${nextId('sample_sets')}, ${version}, ${hash}, ${size}, ${document}, ${kept}, ${fingerprint})
    on conflict do nothing returning id`,
);

/**
 * The same set of the same run is stored once. Past a version's share of space, a set is stored as
 * if its sender had opted out, so that its faults still count.
 */
export async function saveSampleSets(
  db: Db,
  version: VersionKey,
  run: string,
  sets: readonly SampleSet[],
): Promise<void> {
  const used = (await selectUsage(db, version))[0]!;
  if (used.sets + sets.length > MAX_SETS) {
    throw new Refusal(
      413,
      `${version.pacticipant} ${version.number} would have more than the limit of ${count(MAX_SETS, 'set')} of samples. Publish under a new version number.`,
    );
  }
  const inserts = sets.map((set) => {
    const { kept: offered, ...about } = set;
    const { origin, type, peer, states, request } = set;
    const text = JSON.stringify(offered);
    const fits = used.size + text.length <= MAX_KEPT_CHARACTERS;
    const [samples, kept] = fits ? [offered, text] : [[], '[]'];
    used.size += kept.length;
    const stored: Omit<StoredSet, 'id'> = {
      ...about,
      run: origin?.run ?? run,
      keptHash: canonicalHash(kept),
      keptCount: sum(samples, (sample) => sample.count),
    };
    // An inherited set is the same one, whichever run brings it.
    const identity = origin && [origin.run, origin.fingerprint, type, peer, states, request];
    return insert(db, {
      version: version.id,
      hash: canonicalHash(identity ?? [run, about, text]),
      size: kept.length,
      document: JSON.stringify(stored),
      kept,
      fingerprint: origin?.fingerprint ?? null,
    });
  });
  await Promise.all(inserts);
}

const selectSets = statement<{ ids: number[][] }, Pick<Row, 'id' | 'version' | 'document'>>(
  ({ ids }, spelling) => sql`
    select id, version, document from sample_sets
    where ${spelling.oneOf(sql`version`, sql`select ${itemNumber(0)} from ${spelling.items(ids)}`)}
    order by id`,
);

const toSet = ({ id, document }: Pick<Row, 'id' | 'document'>): StoredSet => ({
  ...(JSON.parse(document) as StoredSet),
  id,
});

/** The sets of those of these versions that have any, by version and type, oldest first. */
export async function sampleSetsOf(
  db: Db,
  versions: readonly number[],
): Promise<Map<number, Map<string, StoredSet[]>>> {
  const rows = await selectSets(db, { ids: versions.map((id) => [id]) });
  const byVersion = [...groupBy(rows, ({ version }) => version)];
  return new Map(byVersion.map(([id, own]) => [id, groupBy(own.map(toSet), ({ type }) => type)]));
}

const selectByFingerprint = statement<
  { sender: string; fingerprint: string },
  Pick<Row, 'id' | 'document'>
>(
  ({ sender, fingerprint }) => sql`
    select id, document from sample_sets where id in (
      select min(s.id) from sample_sets s join versions v on v.id = s.version
      where s.fingerprint = ${fingerprint} and v.pacticipant = ${sender} group by s.hash)
    order by id`,
);

/** The sets of any version of a sender under a fingerprint. One that several versions have comes once. */
export async function setsByFingerprint(
  db: Db,
  sender: string,
  fingerprint: string,
): Promise<StoredSet[]> {
  return (await selectByFingerprint(db, { sender, fingerprint })).map(toSet);
}

const selectKept = statement<{ id: number }, Pick<Row, 'kept'>>(
  ({ id }) => sql`select kept from sample_sets where id = ${id}`,
);

/** A set's `KeptSample`s as JSON text. */
export async function readKept(db: Db, set: StoredSet): Promise<string> {
  const [row] = await selectKept(db, set);
  // The id of a deleted set may have been given to another.
  const isSame = row && canonicalHash(row.kept) === set.keptHash;
  return found(isSame ? row : undefined, 'such set of samples').kept;
}

const upsertValidation = statement<Tables['validations'], { version: number }>(
  ({ sample_set, receiver, version, judge, document }) => sql`
    insert into validations (sample_set, receiver, version, judge, document)
    select id, ${receiver}, ${version}, ${judge}, ${document} from sample_sets where id = ${sample_set}
    on conflict (sample_set, receiver, version, judge) do update set document = excluded.document
    returning version`,
);

export async function saveValidation(
  db: Db,
  { id: version, pacticipant: receiver }: VersionKey,
  validation: Validation,
): Promise<void> {
  const { setId, by: judge = '' } = validation;
  const document = JSON.stringify(validation);
  const [saved] = await upsertValidation(db, {
    sample_set: setId,
    receiver,
    version,
    judge,
    document,
  });
  found(saved, `set of samples with the id ${setId}`);
}

const selectValidations = statement<
  { items: [index: number, consumer: string, consumerVersion: number, providerVersion: number][] },
  { pairing: number; version: number; document: string }
>(
  ({ items }, spelling) => sql`
    with wanted as materialized (
      select ${itemNumber(0)} as pairing, item.value ->> 1 as receiver,
        ${itemNumber(2)} as consumer_version, ${itemNumber(3)} as provider_version
      from ${spelling.items(items)})
    select w.pairing, v.version, v.document from wanted w
    join sample_sets s on s.version = w.provider_version
    join validations v on v.sample_set = s.id and v.receiver = w.receiver
      and v.version = (select max(version) from validations
        where sample_set = s.id and receiver = w.receiver and version <= w.consumer_version)`,
);

/** For each pairing, the consumer's validation of each set, or else that of its latest forerunner. */
export async function validationsOf(
  db: Db,
  pairings: readonly Pairing[],
): Promise<Map<number, StoredValidation>[]> {
  const rows = await selectValidations(db, {
    items: pairings.map(({ consumer, provider }, index) => [
      index,
      consumer.pacticipant,
      consumer.id,
      provider?.id ?? 0,
    ]),
  });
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
