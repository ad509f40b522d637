import { randomUUID } from 'node:crypto';
import { now } from '../clock.ts';
import { recordEvent } from './audit.ts';
import type { Db } from './db.ts';
import type { Tables } from './tables.ts';
import { addRow, updateRow, matching, selectRows } from './rows.ts';
import { allOf, sql } from './sql.ts';

type Row = Tables['placements'];

/** A deployment, a release or a reservation. `instance` is empty where there is none. */
export interface Placement extends Row {
  number: string;
}

type PlacementFilter = Partial<
  Pick<Row, 'uuid' | 'kind' | 'environment' | 'pacticipant' | 'version' | 'instance'>
>;

/** Newest first. */
export function listPlacements(
  db: Db,
  filter: PlacementFilter,
  state: 'live' | 'any',
): Promise<Placement[]> {
  return db.run(sql`
    select l.*, (select number from versions where id = l.version) as number from placements l
    where ${allOf(matching(filter), state === 'live' && sql`ended is null`)} order by created desc`);
}

export async function setEnded(db: Db, uuid: string, ended: string | null): Promise<void> {
  await updateRow(db, 'placements', { uuid }, { ended, updated: now() });
}

/**
 * A deployment replaces the one on its instance, and releases accumulate. Repeating either only notes
 * the time, and revives a release whose support had ended. Either takes the place of the
 * version's reservation. Resolves to the record's uuid.
 */
export async function recordPlacement(
  db: Db,
  placement: Required<Omit<PlacementFilter, 'uuid'>>,
): Promise<string> {
  const { version, ...slot } = placement;
  const reservation = { kind: 'reserved', environment: slot.environment, version } as const;
  for (const { uuid } of await listPlacements(db, reservation, 'live'))
    await setEnded(db, uuid, now());
  const [earlier] = await (placement.kind === 'deployed'
    ? listPlacements(db, slot, 'live')
    : listPlacements(db, placement, 'any'));
  if (earlier?.version === version) {
    await setEnded(db, earlier.uuid, null);
    return earlier.uuid;
  }
  const [uuid, time] = [randomUUID(), now()];
  if (earlier) await setEnded(db, earlier.uuid, time);
  await addRow(db, 'placements', { ...placement, uuid, created: time, updated: time });
  return uuid;
}

/** Makes a version count as live beside the others until it `lapses`, or renews that. */
export async function reservePlacement(
  db: Db,
  place: Pick<Row, 'environment' | 'pacticipant' | 'version'>,
  lapses: string,
): Promise<void> {
  const [reservation, time] = [{ ...place, kind: 'reserved' as const }, now()];
  const [earlier] = await listPlacements(db, reservation, 'live');
  if (earlier) return updateRow(db, 'placements', earlier, { lapses, updated: time });
  const row = { ...reservation, uuid: randomUUID(), instance: '', lapses };
  await addRow(db, 'placements', { ...row, created: time, updated: time });
}

/** When the first of the live reservations lapses. */
export async function nextLapse(db: Db): Promise<string | undefined> {
  const [first] = await selectRows(
    db,
    'placements',
    {},
    sql`and ended is null and lapses is not null order by lapses limit 1`,
  );
  return first?.lapses ?? undefined;
}

export async function endLapsed(db: Db): Promise<void> {
  const lapsed = await db.run<{ pacticipant: string }>(sql`
    update placements set ended = lapses, updated = ${now()}
    where ended is null and lapses <= ${now()} returning pacticipant`);
  if (lapsed.length === 0) return;
  const agents = lapsed.map(({ pacticipant }) => pacticipant);
  await recordEvent(db, {
    actor: 'broker',
    action: 'cancel-reservation',
    agents,
    detail: 'lapsed',
  });
}
