// Deleting what a live version rests on would leave its counterparts free to break it.

import type { Integration, StoredPact, Version, VersionName } from '../model.ts';
import { Refusal } from '../refusal.ts';
import type { Db } from '../store/db.ts';
import type { Environment } from '../store/environments.ts';
import { deletePact, pickPacts } from '../store/pacts.ts';
import { listPlacements } from '../store/placements.ts';
import { pickVersions, versionsById } from '../store/versions.ts';
import { deleteRow } from '../store/rows.ts';

const LIVE = { by: 'environment' } as const;

function refusalFor(what: string, { pacticipant, number }: VersionName, where: string): Refusal {
  return new Refusal(
    409,
    `Cannot delete ${what} while ${pacticipant} ${number} is live in ${where}. Record its end first, with record-undeployment, record-support-ended or cancel-reservation.`,
  );
}

function refuseIfLive(what: string, versions: Iterable<Version>): void {
  for (const version of versions) {
    const [environment] = version.environments;
    if (environment) throw refusalFor(what, version, environment.name);
  }
}

async function refuseIfUsed(db: Db, what: string, pacts: readonly StoredPact[]): Promise<void> {
  const ids = pacts.map(({ versionId }) => versionId);
  refuseIfLive(what, (await versionsById(db, ids)).values());
}

export async function removePact(db: Db, pact: StoredPact): Promise<void> {
  await refuseIfUsed(db, 'this pact', [pact]);
  await deletePact(db, pact);
}

export async function removeIntegration(db: Db, pair: Integration): Promise<void> {
  await refuseIfUsed(db, `the pacts with ${pair.provider}`, await pickPacts(db, pair, LIVE));
  await deleteRow(db, 'integrations', pair);
}

export async function removeVersion(db: Db, version: Version): Promise<void> {
  refuseIfLive('this version', [version]);
  await deleteRow(db, 'versions', version);
}

export async function removePacticipant(db: Db, name: string): Promise<void> {
  refuseIfLive(name, await pickVersions(db, [name], LIVE));
  await refuseIfUsed(db, `${name} and its pacts`, await pickPacts(db, { provider: name }, LIVE));
  await deleteRow(db, 'pacticipants', { name });
}

/** One that is not for production, such as a preview, is torn down with all that runs in it. */
export async function removeEnvironment(db: Db, environment: Environment): Promise<void> {
  const { uuid, name, production } = environment;
  const [live] = production ? await listPlacements(db, { environment: uuid }, 'live') : [];
  if (live) throw refusalFor('a production environment', live, name);
  await deleteRow(db, 'environments', { uuid });
}
