// The tokens that GitHub Actions and GitLab sign for a job.

import {
  createRemoteJWKSet,
  customFetch,
  decodeJwt,
  errors,
  jwtVerify,
  type JWTPayload,
  type JWTVerifyGetKey,
} from 'jose';
import { CI_SYSTEMS, type Grant } from '../../protocol/teams.ts';
import { isSuccess, openRequest } from '../../../support/http/client.ts';
import { messageOf } from '../../../support/input-error.ts';
import { obtain } from '../../../support/lists.ts';
import { readWithin } from '../../../support/read-stream.ts';
import { fitsWildcards } from '../../../support/wildcards.ts';
import { Refusal } from '../refusal.ts';
import type { Db } from '../store/db.ts';
import { keyOfRepository, listGrants } from '../store/grants.ts';
import { type Actor, stranger } from './actor.ts';
import { isSafeKeySource } from './key-source.ts';
import { endOf } from './tokens.ts';

const TIMEOUT_MS = 5000;
const MAX_DOCUMENT_MIB = 1;

async function fetchText(address: string): Promise<string> {
  if (!isSafeKeySource(address)) throw new Error('its keys are not served over https');
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await openRequest(new URL(address), { method: 'GET', signal });
  const bytes = await readWithin(response, MAX_DOCUMENT_MIB);
  if (bytes && isSuccess(response.statusCode)) return bytes.toString();
  response.destroy();
  throw new Error(bytes ? `it answered ${response.statusCode}` : 'its answer is too large');
}

async function discoverKeys(issuer: string): Promise<JWTVerifyGetKey> {
  const text = await fetchText(`${issuer}/.well-known/openid-configuration`);
  const { jwks_uri: address } = JSON.parse(text) as { jwks_uri: string };
  return createRemoteJWKSet(new URL(address), {
    [customFetch]: async (url) => new Response(await fetchText(url)),
  });
}

const keysByIssuer = new Map<string, Promise<JWTVerifyGetKey>>();

/** An issuer that is away says nothing of the token, so the client is told to try again. */
const keysOf =
  (issuer: string): JWTVerifyGetKey =>
  async (header, token) => {
    try {
      const keyFor = await obtain(keysByIssuer, issuer, () => discoverKeys(issuer));
      return await keyFor(header, token);
    } catch (error) {
      if (error instanceof errors.JWKSNoMatchingKey) throw error;
      keysByIssuer.delete(issuer);
      throw new Refusal(503, `The keys of ${issuer} cannot be read: ${messageOf(error)}`);
    }
  };

/** One of the claims that say which job it is, as text. */
function claimOf(claims: JWTPayload, ...names: string[]): string | undefined {
  const value = names.map((name) => claims[name]).find((each) => each !== undefined);
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}

const refOf = (claims: JWTPayload): string | undefined => claimOf(claims, 'ref_path', 'ref');

function describeJob(claims: JWTPayload): string {
  const parts = {
    repository: claimOf(claims, 'repository', 'project_path', 'repository_id', 'project_id'),
    ref: refOf(claims),
    run: claimOf(claims, 'run_id', 'pipeline_id'),
    by: claimOf(claims, 'actor', 'user_login'),
  };
  return Object.entries(parts)
    .flatMap(([word, value]) => (value === undefined ? [] : `${word} ${value}`))
    .join(', ');
}

/** Why this grant does not accept the token, if it does not. */
async function objectionTo(token: string, grant: Grant): Promise<string | undefined> {
  const { issuer, audience, refs } = grant.repository!;
  const rules = { issuer, audience, algorithms: ['RS256'], requiredClaims: ['exp'] };
  const { payload } = await jwtVerify(token, keysOf(issuer), rules);
  const [end, ref] = [endOf(grant), refOf(payload) ?? ''];
  if (end) return `the trust in its repository ${end}`;
  if (!refs || refs.some((pattern) => fitsWildcards(pattern, ref))) return undefined;
  return `its ref is not ${refs.join(' or ')}`;
}

function explain(error: unknown, grant?: Grant): string {
  if (!(error instanceof errors.JOSEError)) throw error;
  if (error instanceof errors.JWTExpired) return 'it has expired';
  const isForOthers = error instanceof errors.JWTClaimValidationFailed && error.claim === 'aud';
  return isForOthers ? `its audience is not ${grant?.repository?.audience}` : error.message;
}

const refused = (reason?: string): Actor => stranger(`The OIDC token is refused: ${reason}.`);

/** The unverified claims only choose the grants. So no issuer is asked but those that are trusted. */
export async function holderOfJobToken(db: Db, token: string): Promise<Actor> {
  let claims: JWTPayload;
  try {
    claims = decodeJwt(token);
  } catch (error) {
    return refused(explain(error));
  }
  const ofSystems = Object.entries(CI_SYSTEMS).map(([system, { claim }]) =>
    listGrants(db, { key: keyOfRepository(system, claims.iss, claimOf(claims, claim)) }),
  );
  const grants = (await Promise.all(ofSystems)).flat();
  const objections = await Promise.all(
    grants.map((grant) => objectionTo(token, grant).catch((error) => explain(error, grant))),
  );
  const accepted = grants.filter((_, index) => objections[index] === undefined);
  if (accepted.length === 0) {
    return refused(objections.at(-1) ?? 'no team trusts this repository of this issuer');
  }
  return {
    role: 'team',
    name: [...new Set(accepted.map(({ team }) => team))].join(', '),
    agents: accepted.flatMap(({ agents }) => agents),
    credential: describeJob(claims),
  };
}
