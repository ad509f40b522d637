import type { OwnSamples, VersionExtras, VersionSchema } from '../../protocol/extras.ts';
import { canonicalHash } from '../../../support/canonical.ts';
import type { Db } from './db.ts';
import { Cache } from '../../../support/cache.ts';
import { addRow, updateRow, selectRows } from './rows.ts';
import { append } from '../../../support/lists.ts';
import { numbers, oneOf, sql } from './sql.ts';

const MAX_CACHED_CHARACTERS = 16_000_000;

/** A hash always names the same schemas, whichever database holds them. */
const schemaSets = new Cache<string, { schemas: readonly VersionSchema[]; size: number }>(
  MAX_CACHED_CHARACTERS,
  ({ size }) => size,
);

/** A set of published schemas by its hash. */
export async function readSchemas(
  db: Db,
  hash: string | undefined,
): Promise<readonly VersionSchema[]> {
  if (hash === undefined) return [];
  const known = schemaSets.get(hash);
  if (known) return known.schemas;
  const { document } = (await selectRows(db, 'schema_sets', { hash }))[0]!;
  const schemas = JSON.parse(document) as VersionSchema[];
  schemaSets.set(hash, { schemas, size: document.length });
  return schemas;
}

/** Versions with the same schemas share one copy, and so share their proofs. */
export async function saveSchemas(
  db: Db,
  version: number,
  schemas: VersionSchema[],
): Promise<void> {
  const hash = canonicalHash(schemas);
  await addRow(db, 'schema_sets', { hash, document: schemas });
  await updateRow(db, 'versions', { id: version }, { schemas: hash });
}

/** What is left out stays as it is. */
export async function saveVersionSettings(
  db: Db,
  id: number,
  { waivers, conversations, declaredOnly }: VersionExtras,
): Promise<void> {
  const listed = (list?: unknown[]): string | null | undefined =>
    list && (list.length > 0 ? JSON.stringify(list) : null);
  await updateRow(
    db,
    'versions',
    { id },
    {
      waivers: listed(waivers),
      conversations: listed(conversations),
      declared_only: declaredOnly === undefined ? undefined : Number(declaredOnly),
    },
  );
}

/** By version, for those that have any. */
export async function ownSamplesOf(
  db: Db,
  versions: readonly number[],
): Promise<Map<number, OwnSamples[]>> {
  const all = new Map<number, OwnSamples[]>();
  if (versions.length === 0) return all;
  const rows = await selectRows(
    db,
    'own_samples',
    {},
    sql`and ${oneOf(sql`version`, numbers(versions))}`,
  );
  for (const { version, document } of rows)
    for (const samples of JSON.parse(document) as OwnSamples[]) append(all, version, samples);
  return all;
}

/** The same samples of the same run are stored once. */
export async function saveOwnSamples(
  db: Db,
  version: number,
  runId: string,
  samples: OwnSamples[],
): Promise<void> {
  const run = canonicalHash([runId, samples]);
  await addRow(db, 'own_samples', { version, run, document: samples });
}
