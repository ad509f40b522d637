import type { SampleSet, Validation } from '../../protocol/kept-samples.ts';
import { groupBy, sum } from '../../../support/lists.ts';
import { canonicalHash } from '../../../support/canonical.ts';
import type { StoredSet } from '../model.ts';
import { found, Refusal } from '../refusal.ts';
import type { Db } from './db.ts';
import { nextId, addRow, selectRows } from './rows.ts';
import type { Tables } from './tables.ts';
import type { VersionKey } from './versions.ts';
import { count } from '../../../support/text.ts';
import { numbers, oneOf, sql } from './sql.ts';
import { stringifyAsRead } from '../../../support/numerals.ts';

const MAX_SETS = 50_000;
const MAX_KEPT_CHARACTERS = 64 * 2 ** 20;

type Row = Tables['sample_sets'];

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
  const usage = await db.run<{ sets: number; size: number }>(sql`
    select cast(count(*) as integer) as sets, cast(coalesce(sum(size), 0) as integer) as size
    from sample_sets where version = ${version.id}`);
  const used = usage[0]!;
  if (used.sets + sets.length > MAX_SETS) {
    throw new Refusal(
      413,
      `${version.pacticipant} ${version.number} would have more than the limit of ${count(MAX_SETS, 'set')} of samples. Publish under a new version number.`,
    );
  }
  const inserts = sets.map((set) => {
    const { kept: offered, ...about } = set;
    const { origin, type, peer, states, request } = set;
    const text = stringifyAsRead(offered);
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
    return addRow(db, 'sample_sets', {
      id: nextId('sample_sets'),
      version: version.id,
      hash: canonicalHash(identity ?? [run, about, text]),
      size: kept.length,
      document: stored,
      kept,
      fingerprint: origin?.fingerprint,
    });
  });
  await Promise.all(inserts);
}

const toSet = ({ id, document }: Pick<Row, 'id' | 'document'>): StoredSet => ({
  ...(JSON.parse(document) as StoredSet),
  id,
});

/** The sets of those of these versions that have any, by version and type, oldest first. */
export async function sampleSetsOf(
  db: Db,
  versions: readonly number[],
): Promise<Map<number, Map<string, StoredSet[]>>> {
  const rows = await db.run<Pick<Row, 'id' | 'version' | 'document'>>(sql`
    select id, version, document from sample_sets
    where ${oneOf(sql`version`, numbers(versions))} order by id`);
  const byVersion = [...groupBy(rows, ({ version }) => version)];
  return new Map(byVersion.map(([id, own]) => [id, groupBy(own.map(toSet), ({ type }) => type)]));
}

/** The sets of any version of a sender under a fingerprint. One that several versions have comes once. */
export async function setsByFingerprint(
  db: Db,
  sender: string,
  fingerprint: string,
): Promise<StoredSet[]> {
  const rows = await db.run<Pick<Row, 'id' | 'document'>>(sql`
    select id, document from sample_sets where id in (
      select min(s.id) from sample_sets s join versions v on v.id = s.version
      where s.fingerprint = ${fingerprint} and v.pacticipant = ${sender} group by s.hash)
    order by id`);
  return rows.map(toSet);
}

/** A set's `KeptSample`s as JSON text. */
export async function readKept(db: Db, set: StoredSet): Promise<string> {
  const [row] = await selectRows(db, 'sample_sets', { id: set.id });
  // The id of a deleted set may have been given to another.
  const isSame = row && canonicalHash(row.kept) === set.keptHash;
  return found(isSame ? row : undefined, 'such set of samples').kept;
}

export async function saveValidation(
  db: Db,
  { id: version, pacticipant: receiver }: VersionKey,
  validation: Validation,
): Promise<void> {
  const { setId, by: judge = '' } = validation;
  const [saved] = await db.run(sql`
    insert into validations (sample_set, receiver, version, judge, document)
    select id, ${receiver}, ${version}, ${judge}, ${validation} from sample_sets where id = ${setId}
    on conflict (sample_set, receiver, version, judge) do update set document = excluded.document
    returning version`);
  found(saved, `set of samples with the id ${setId}`);
}
