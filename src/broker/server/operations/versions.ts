import { randomUUID } from 'node:crypto';
import type { VersionExtras } from '../../protocol/extras.ts';
import { addSchemas } from '../decisions/version-schemas.ts';
import type { Ref, Version, VersionName } from '../model.ts';
import type { Db } from '../store/db.ts';
import { ensurePacticipants } from '../store/pacticipants.ts';
import { addToRef } from '../store/refs.ts';
import { saveSampleSets } from '../store/sample-sets.ts';
import {
  readSchemas,
  saveOwnSamples,
  saveSchemas,
  saveVersionSettings,
} from '../store/version-extras.ts';
import { ensureVersion, findVersion, type VersionKey } from '../store/versions.ts';

export interface VersionInput extends VersionName {
  buildUrl?: string;
  branch?: string;
  tags?: readonly string[];
  extras?: VersionExtras;
}

function refsOf({ branch, tags = [] }: Pick<VersionInput, 'branch' | 'tags'>): Ref[] {
  const refs = tags.map((name): Ref => ({ kind: 'tag', name }));
  return branch === undefined ? refs : [{ kind: 'branch', name: branch }, ...refs];
}

async function saveExtras(db: Db, key: VersionKey, extras: VersionExtras): Promise<void> {
  const { id, pacticipant, number } = key;
  const { schemas, ownSamples, sampleSets, runId = randomUUID() } = extras;
  if (schemas?.length) {
    const stored = await readSchemas(db, (await findVersion(db, pacticipant, number))?.schemas);
    const all = addSchemas(stored, schemas, `${pacticipant} ${number}`);
    if (all.length > stored.length) await saveSchemas(db, id, all);
  }
  await saveVersionSettings(db, id, extras);
  if (ownSamples?.length) await saveOwnSamples(db, id, runId, ownSamples);
  if (sampleSets?.length) await saveSampleSets(db, key, runId, sampleSets);
}

/** Creates or adds to a version of a pacticipant that exists, inside a write. */
export async function saveVersion(db: Db, input: VersionInput): Promise<VersionKey> {
  const [key] = await Promise.all([
    ensureVersion(db, input),
    ...refsOf(input).map((ref) => addToRef(db, input, ref)),
  ]);
  if (input.extras) await saveExtras(db, key, input.extras);
  return key;
}

/** The same, creating the pacticipant too. Resolves to the version as it was before. */
export async function saveVersionOfAnyone(
  db: Db,
  input: VersionInput,
): Promise<Version | undefined> {
  const before = await findVersion(db, input.pacticipant, input.number);
  await ensurePacticipants(db, input.pacticipant);
  await saveVersion(db, input);
  return before;
}
