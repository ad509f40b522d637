import { randomUUID } from 'node:crypto';
import { InputError } from '../../../support/input-error.ts';
import type { CopiedEnvironment, CopiedPlacement, OtherBroker } from '../../protocol/copied.ts';
import { now } from '../clock.ts';
import type { Db } from '../store/db.ts';
import { findEnvironment, saveEnvironment } from '../store/environments.ts';
import { listPlacements, setEnded } from '../store/placements.ts';
import { addRow } from '../store/rows.ts';
import { write } from '../store/transactions.ts';
import { findVersion } from '../store/versions.ts';
import type { Progress } from './progress.ts';

/** It keeps its id, by which a later import can ask whether it has ended. */
async function keepPlacement(
  db: Db,
  environment: string,
  { uuid, kind, agent: pacticipant, version: number, instance, since }: CopiedPlacement,
): Promise<boolean> {
  const version = (await findVersion(db, pacticipant, number))?.id;
  if (version === undefined) {
    throw new InputError(`${pacticipant} ${number} went live during the import. Run it again.`);
  }
  const place = { kind, environment, pacticipant, instance };
  const rivals = await listPlacements(
    db,
    kind === 'deployed' ? place : { ...place, version },
    'any',
  );
  // What was recorded here later stands.
  const isOutdated = rivals.some((each) =>
    each.uuid === uuid ? (each.ended ?? since) >= since : each.created > since,
  );
  if (isOutdated) return false;
  for (const rival of rivals) if (rival.ended === null) await setEnded(db, rival.uuid, now());
  const times = { created: since, updated: since, ended: null, lapses: null };
  await addRow(db, 'placements', { ...place, uuid, version, ...times });
  await setEnded(db, uuid, null);
  return true;
}

async function keepEnvironment(
  db: Db,
  { live, ...details }: CopiedEnvironment,
  { added }: Progress,
): Promise<void> {
  const known = await findEnvironment(db, { name: details.name });
  const uuid = known?.uuid ?? randomUUID();
  if (!known) {
    await saveEnvironment(db, { ...details, uuid });
    added.environments++;
  }
  for (const placement of live) if (await keepPlacement(db, uuid, placement)) added.live++;
}

/** In one write: an environment that is only half there would give a yes for lack of counterparts. */
export async function copyEnvironments(
  db: Db,
  other: OtherBroker,
  environments: readonly CopiedEnvironment[],
  progress: Progress,
): Promise<void> {
  const stillLive = new Set(environments.flatMap(({ live }) => live.map(({ uuid }) => uuid)));
  const ended: string[] = [];
  for (const { uuid, kind } of await listPlacements(db, {}, 'live')) {
    if (kind === 'reserved' || stillLive.has(uuid)) continue;
    if (await other.hasPlacement(kind, uuid)) ended.push(uuid);
  }
  await write(db, async (transaction) => {
    for (const uuid of ended) await setEnded(transaction, uuid, now());
    for (const environment of environments)
      await keepEnvironment(transaction, environment, progress);
  });
}
