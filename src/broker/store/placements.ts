import { randomUUID } from 'node:crypto';
import { now } from '../clock.ts';
import type { Db } from './db.ts';
import type { Tables } from './tables.ts';

type Row = Tables['placements'];

/** A deployment or a release. `instance` is empty where there is none. */
export interface Placement extends Row {
  number: string;
}

type Filter = Partial<
  Pick<Row, 'uuid' | 'kind' | 'environment' | 'pacticipant' | 'version' | 'instance'>
>;

/** Newest first. */
export function listPlacements(
  db: Db,
  filter: Filter,
  state: 'live' | 'any',
): Promise<Placement[]> {
  return db
    .selectFrom('placements')
    .selectAll()
    .select((select) =>
      select
        .selectFrom('versions')
        .select('number')
        .whereRef('versions.id', '=', 'placements.version')
        .$asScalar()
        .$notNull()
        .as('number'),
    )
    .where((where) => where.and(filter))
    .$if(state === 'live', (query) => query.where('ended', 'is', null))
    .orderBy('created', 'desc')
    .execute();
}

export async function setEnded(db: Db, uuid: string, ended: string | null): Promise<void> {
  await db
    .updateTable('placements')
    .set({ ended, updated: now() })
    .where('uuid', '=', uuid)
    .execute();
}

/**
 * A deployment replaces the one on its instance, and releases accumulate. Repeating either changes
 * nothing, but revives a release whose support had ended. Resolves to the record's uuid.
 */
export async function recordPlacement(
  db: Db,
  placement: Required<Omit<Filter, 'uuid'>>,
): Promise<string> {
  const { version, ...slot } = placement;
  const [earlier] = await (placement.kind === 'deployed'
    ? listPlacements(db, slot, 'live')
    : listPlacements(db, placement, 'any'));
  if (earlier?.version === version) {
    if (earlier.ended !== null) await setEnded(db, earlier.uuid, null);
    return earlier.uuid;
  }
  const [uuid, time] = [randomUUID(), now()];
  if (earlier) await setEnded(db, earlier.uuid, time);
  await db
    .insertInto('placements')
    .values({ ...placement, uuid, created: time, updated: time })
    .execute();
  return uuid;
}
