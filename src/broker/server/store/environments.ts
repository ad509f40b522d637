import type { Json } from '../../../support/json.ts';
import { now } from '../clock.ts';
import type { Db } from './db.ts';

interface EnvironmentDetails {
  displayName: string;
  production: boolean;
  contacts?: Json[];
}

export interface Environment extends EnvironmentDetails {
  uuid: string;
  name: string;
  created: string;
  updated: string;
}

type EnvironmentKey = Partial<Pick<Environment, 'uuid' | 'name'>>;

export async function listEnvironments(db: Db, key: EnvironmentKey = {}): Promise<Environment[]> {
  const rows = await db
    .selectFrom('environments')
    .selectAll()
    .where((where) => where.and(key))
    .orderBy('name')
    .execute();
  return rows.map(({ details, ...row }) => ({
    ...row,
    ...(JSON.parse(details) as EnvironmentDetails),
  }));
}

export async function findEnvironment(
  db: Db,
  key: EnvironmentKey,
): Promise<Environment | undefined> {
  return (await listEnvironments(db, key))[0];
}

export async function saveEnvironment(
  db: Db,
  { uuid, name, ...details }: EnvironmentDetails & Required<EnvironmentKey>,
): Promise<void> {
  const changes = { name, details: JSON.stringify(details), updated: now() };
  await db
    .insertInto('environments')
    .values({ uuid, created: changes.updated, ...changes })
    .onConflict((conflict) => conflict.column('uuid').doUpdateSet(changes))
    .execute();
}
