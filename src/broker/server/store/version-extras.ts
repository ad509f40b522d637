import { sql } from 'kysely';
import type { OwnSamples, VersionExtras, VersionSchema } from '../../protocol/extras.ts';
import { canonicalHash } from '../../../support/canonical.ts';
import type { Db } from './db.ts';
import { statement } from './statement.ts';
import { Cache } from '../../../support/cache.ts';
import { addRow, updateRow } from './rows.ts';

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
  await addRow(db, 'schema_sets', { hash, document: JSON.stringify(schemas) });
  await updateRow(db, 'versions', { id: version }, { schemas: hash });
}

/** What is left out stays as it is. */
export async function saveVersionSettings(
  db: Db,
  id: number,
  { waivers, conversations, declaredOnly }: VersionExtras,
): Promise<void> {
  const listed = (list: unknown[]): string | null =>
    list.length > 0 ? JSON.stringify(list) : null;
  const lists = {
    ...(waivers && { waivers: listed(waivers) }),
    ...(conversations && { conversations: listed(conversations) }),
  };
  if (waivers ?? conversations) await updateRow(db, 'versions', { id }, lists);
  if (declaredOnly === undefined) return;
  await updateRow(db, 'versions', { id }, { declared_only: Number(declaredOnly) });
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
  const run = canonicalHash([runId, samples]);
  await addRow(db, 'own_samples', { version, run, document: JSON.stringify(samples) });
}
