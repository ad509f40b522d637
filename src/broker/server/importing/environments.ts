import { InputError } from '../../../support/input-error.ts';
import type { CopiedEnvironment, CopiedPlacement, OtherBroker } from '../../protocol/copied.ts';
import { now } from '../clock.ts';
import type { Db } from '../store/db.ts';
import { type Environment, findEnvironment, saveEnvironment } from '../store/environments.ts';
import { listPlacements, setEnded } from '../store/placements.ts';
import { addRow, updateRow } from '../store/rows.ts';
import { write } from '../store/transactions.ts';
import { findVersion } from '../store/versions.ts';
import type { ImportProgress } from './progress.ts';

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
    each.uuid === uuid
      ? (each.ended ?? since) >= since
      : (each.ended ? each.created : each.updated) > since,
  );
  if (isOutdated) return false;
  for (const rival of rivals) if (rival.ended === null) await setEnded(db, rival.uuid, now());
  const times = { created: since, updated: since, ended: null, lapses: null };
  await addRow(db, 'placements', { ...place, uuid, version, ...times });
  await updateRow(db, 'placements', { uuid }, times);
  return true;
}

/** Either broker may have renamed it. Taken for a new one, it would stay empty and say yes to all. */
async function findCopy(
  db: Db,
  { uuid, name, live }: CopiedEnvironment,
): Promise<Environment | undefined> {
  for (const placement of live) {
    const [copy] = await listPlacements(db, { uuid: placement.uuid }, 'any');
    if (copy) return findEnvironment(db, { uuid: copy.environment });
  }
  return (await findEnvironment(db, { uuid })) ?? findEnvironment(db, { name });
}

/** Resolves to its name here. */
async function keepEnvironment(
  db: Db,
  copied: CopiedEnvironment,
  { added }: ImportProgress,
): Promise<string> {
  const { live, ...details } = copied;
  const known = await findCopy(db, copied);
  if (!known) {
    await saveEnvironment(db, details);
    added.environments++;
  }
  const { uuid, name } = known ?? details;
  for (const placement of live) if (await keepPlacement(db, uuid, placement)) added.live++;
  return name;
}

/**
 * In one write: an environment that is only half there would give a yes for lack of counterparts.
 * Resolves to the names here, by the names there.
 */
export async function copyEnvironments(
  db: Db,
  other: OtherBroker,
  environments: readonly CopiedEnvironment[],
  progress: ImportProgress,
): Promise<Map<string, string>> {
  const stillLive = new Set(environments.flatMap(({ live }) => live.map(({ uuid }) => uuid)));
  const ended: string[] = [];
  for (const { uuid, kind, created, updated } of await listPlacements(db, {}, 'live')) {
    // One that was recorded here again is no longer the other broker's to end.
    if (kind === 'reserved' || stillLive.has(uuid) || updated > created) continue;
    if (await other.hasPlacement(kind, uuid)) ended.push(uuid);
  }
  return write(db, async (transaction) => {
    for (const uuid of ended) await setEnded(transaction, uuid, now());
    const names = new Map<string, string>();
    for (const each of environments)
      names.set(each.name, await keepEnvironment(transaction, each, progress));
    return names;
  });
}
