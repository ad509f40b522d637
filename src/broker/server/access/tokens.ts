import { hash, randomBytes } from 'node:crypto';
import type { Grant } from '../../protocol/teams.ts';
import { now } from '../clock.ts';
import type { Db } from '../store/db.ts';
import { type Actor, stranger } from './actor.ts';
import { listGrants } from '../store/grants.ts';

/** Lets a scanner for secrets find a token that has leaked. */
export const TOKEN_PREFIX = 'apt_';

export const newToken = (): string => TOKEN_PREFIX + randomBytes(32).toString('hex');

/** A token is 256 random bits, so a fast hash without salt gives nothing away. */
export const keyOfToken = (token: string): string => hash('sha256', token);

/** Why a grant no longer counts, if it does not. */
export function endOf({ revokedAt, expiresAt }: Grant): string | undefined {
  if (revokedAt !== undefined) return `was revoked at ${revokedAt}`;
  return expiresAt !== undefined && expiresAt <= now() ? `expired at ${expiresAt}` : undefined;
}

/** Asks the database each time, so that a revoked token stops working on all replicas at once. */
export async function holderOfToken(db: Db, token: string): Promise<Actor> {
  const [grant] = await listGrants(db, { key: keyOfToken(token) });
  if (!grant) return stranger('This broker does not know the token.');
  const end = endOf(grant);
  if (end) return stranger(`The token ${end}.`);
  return { role: 'team', name: grant.team, agents: grant.agents, credential: `token ${grant.id}` };
}
