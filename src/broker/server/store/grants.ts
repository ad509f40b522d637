import type { Grant } from '../../protocol/teams.ts';
import { canonicalHash } from '../../../support/canonical.ts';
import type { Db } from './db.ts';
import { addRow, selectRows } from './rows.ts';
import type { Tables } from './tables.ts';
import { sql } from './sql.ts';

type Row = Tables['grants'];

export const keyOfRepository = (system: string, issuer: unknown, id?: string): string =>
  canonicalHash([system, typeof issuer === 'string' ? issuer : '', id ?? '']);

const toGrant = ({ id, document, created, revoked }: Row): Grant => ({
  id,
  ...(JSON.parse(document) as Pick<Grant, 'team' | 'agents'>),
  createdAt: created,
  revokedAt: revoked ?? undefined,
});

export function saveGrant(db: Db, key: string, grant: Grant): Promise<void> {
  const { id, createdAt: created, ...terms } = grant;
  return addRow(db, 'grants', { id, key, document: terms, created });
}

/** Oldest first, with those that have expired or are revoked. */
export const listGrants = async (
  db: Db,
  only: { id?: string; key?: string } = {},
): Promise<Grant[]> => (await selectRows(db, 'grants', only, sql`order by created`)).map(toGrant);
