import type { Json } from '../../../support/json.ts';
import type { Db } from './db.ts';
import { Sql, sql } from './sql.ts';
import { saveStamped, selectRows } from './rows.ts';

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
  const rows = await selectRows(db, 'environments', key, sql`order by name`);
  return rows.map(({ details, ...row }) => ({
    ...row,
    ...(JSON.parse(details) as EnvironmentDetails),
  }));
}

export const findEnvironment = async (
  db: Db,
  key: EnvironmentKey,
): Promise<Environment | undefined> => (await listEnvironments(db, key))[0];

export const saveEnvironment = (
  db: Db,
  { uuid, name, ...details }: EnvironmentDetails & Required<EnvironmentKey>,
): Promise<void> => saveStamped(db, 'environments', { uuid, name, details });

/** A query for the uuid. */
export const environmentNamed = (name: string): Sql =>
  sql`(select uuid from environments where name = ${name})`;
