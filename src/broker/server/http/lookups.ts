// Finds what a request's path names, or refuses with 404.

import type { Integration, PactPick, StoredPact, Version } from '../model.ts';
import { found } from '../refusal.ts';
import type { Db } from '../store/db.ts';
import { type Environment, findEnvironment } from '../store/environments.ts';
import { findPacticipant, type Pacticipant } from '../store/pacticipants.ts';
import { findBySha, pickPacts } from '../store/pacts.ts';
import { type Branch, listBranches } from '../store/refs.ts';
import { findVersion } from '../store/versions.ts';

export async function pacticipantAt(db: Db, name: string): Promise<Pacticipant> {
  return found(await findPacticipant(db, name), `pacticipant named "${name}"`);
}

export async function versionAt(
  db: Db,
  { pacticipant, version }: { pacticipant: string; version: string },
): Promise<Version> {
  return found(await findVersion(db, pacticipant, version), `version ${version} of ${pacticipant}`);
}

export async function branchAt(
  db: Db,
  { pacticipant, name }: { pacticipant: string; name: string },
): Promise<Branch> {
  return found((await listBranches(db, pacticipant, name))[0], `branch ${name} of ${pacticipant}`);
}

export async function environmentAt(
  db: Db,
  key: { uuid: string } | { name: string },
): Promise<Environment> {
  return found(
    await findEnvironment(db, key),
    `environment "${'name' in key ? key.name : key.uuid}"`,
  );
}

/** A pair, with what says which of its pacts is meant. With none of those it is the newest. */
export interface PactAddress extends Integration {
  sha?: string;
  version?: string;
  branch?: string;
  tag?: string;
}

function pickFor({ version, branch, tag }: PactAddress): PactPick {
  if (version !== undefined) return { by: 'number', name: version };
  if (branch !== undefined) return { by: 'head', kind: 'branch', name: branch };
  return tag === undefined ? { pact: 'newest' } : { pact: 'newest-tagged', name: tag };
}

export async function pactAt(
  db: Db,
  address: PactAddress,
  pick = pickFor(address),
): Promise<StoredPact> {
  const { consumer, provider, sha } = address;
  const pact =
    sha === undefined
      ? (await pickPacts(db, { consumer, provider }, pick))[0]
      : await findBySha(db, { consumer, provider, sha });
  return found(pact, `such pact between ${consumer} and ${provider}`);
}
