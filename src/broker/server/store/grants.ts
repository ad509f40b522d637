import { sql } from 'kysely';
import type { Grant } from '../../protocol/teams.ts';
import { canonicalHash } from '../../../support/canonical.ts';
import type { Db } from './db.ts';
import { addRow } from './rows.ts';
import { statement } from './statement.ts';
import type { Tables } from './tables.ts';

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
  return addRow(db, 'grants', { id, key, document: JSON.stringify(terms), created, revoked: null });
}

const selectByKey = statement<{ key: string }, Row>(
  ({ key }) => sql`select * from grants where key = ${key} order by created`,
);

export const grantsWithKey = async (db: Db, key: string): Promise<Grant[]> =>
  (await selectByKey(db, { key })).map(toGrant);

const selectAll = statement<object, Row>(() => sql`select * from grants order by created`);

/** Oldest first, with those that have expired or are revoked. */
export const listGrants = async (db: Db): Promise<Grant[]> =>
  (await selectAll(db, {})).map(toGrant);
