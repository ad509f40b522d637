import { sql } from 'kysely';
import type { OwnSamples, VersionSchema } from '../../protocol/extras.ts';
import type { Waiver } from '../../../model/waiver.ts';
import { canonicalHash } from '../../../support/canonical.ts';
import type { Db } from './db.ts';
import { statement } from './statement.ts';
import { Cache } from '../../../support/cache.ts';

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
  const { document } = await db
    .selectFrom('schema_sets')
    .select('document')
    .where('hash', '=', hash)
    .executeTakeFirstOrThrow();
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
  await db
    .insertInto('schema_sets')
    .values({ hash, document: JSON.stringify(schemas) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  await db.updateTable('versions').set({ schemas: hash }).where('id', '=', version).execute();
}

export async function saveWaivers(db: Db, version: number, waivers: Waiver[]): Promise<void> {
  await db
    .updateTable('versions')
    .set({ waivers: waivers.length > 0 ? JSON.stringify(waivers) : null })
    .where('id', '=', version)
    .execute();
}

export async function saveDeclaredOnly(
  db: Db,
  version: number,
  declaredOnly: boolean,
): Promise<void> {
  await db
    .updateTable('versions')
    .set({ declared_only: Number(declaredOnly) })
    .where('id', '=', version)
    .execute();
}

const selectOwnSamples = statement<{ version: number }, { document: string }>(
  ({ version }) => sql`select document from own_samples where version = ${version}`,
);

export async function readOwnSamples(db: Db, version: number): Promise<OwnSamples[]> {
  const rows = await selectOwnSamples(db, { version });
  return rows.flatMap(({ document }) => JSON.parse(document) as OwnSamples[]);
}

/** The same samples of the same run are stored once. */
export async function saveOwnSamples(
  db: Db,
  version: number,
  runId: string,
  samples: OwnSamples[],
): Promise<void> {
  await db
    .insertInto('own_samples')
    .values({ version, run: canonicalHash([runId, samples]), document: JSON.stringify(samples) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}
