import { hash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { InputError } from '../../../support/input-error.ts';
import { isLoopback, withoutBrackets } from '../../../support/http/addresses.ts';
import { type Actor, stranger } from '../access/actor.ts';
import { holderOfToken, TOKEN_PREFIX } from '../access/tokens.ts';
import { Refusal } from '../refusal.ts';
import type { Settings } from '../settings.ts';
import type { Db } from '../store/db.ts';
import { HEARTBEAT } from './patterns.ts';

const JWT = /^[\w-]+\.[\w-]+\.[\w-]*$/;

type Role = 'read' | 'write';

interface AccessRequest {
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
}

/**
 * Says who asks, and turns away what another site's page has sent. `isBadge` says that a badge will
 * answer. What the actor may do is for `access/rules.ts` to say.
 */
export type Access = (request: AccessRequest, isBadge: boolean, db: Db) => Promise<Actor>;

const digest = (secret: string): Buffer => hash('sha256', secret, 'buffer');

/** What may follow "Bearer", and the pairs that may follow "Basic". */
function secretsOf(settings: Settings, role: Role): string[] {
  const [token, username, password] = (['Token', 'Username', 'Password'] as const).map(
    (part) => settings[`${role}${part}`],
  );
  if ((username === undefined) !== (password === undefined)) {
    throw new InputError(`Give --${role}-username and --${role}-password together.`);
  }
  return [
    ...(token === undefined ? [] : [`token ${token}`]),
    ...(username === undefined ? [] : [`login ${username}:${password}`]),
  ];
}

/** A browser knows only basic auth, so a token also serves as the password of any user. */
function secretsIn(authorization: string): string[] {
  const [, scheme = '', value = ''] = /^(\w+) +(.*)$/.exec(authorization) ?? [];
  if (scheme.toLowerCase() === 'bearer') return [`token ${value}`];
  if (scheme.toLowerCase() !== 'basic') return [];
  const login = Buffer.from(value, 'base64').toString();
  return [`login ${login}`, `token ${login.slice(login.indexOf(':') + 1)}`];
}

/** A link may lead here from anywhere, and a badge may be shown anywhere. Nothing else may. */
function refuseForeignPages(
  { method, headers }: AccessRequest,
  ownOrigin: string | undefined,
  isBadge: boolean,
): void {
  const { origin, host, 'sec-fetch-site': site, 'sec-fetch-dest': destination } = headers;
  const isOwn =
    origin === undefined || [ownOrigin, `http://${host}`, `https://${host}`].includes(origin);
  const isEmbedded =
    (site === 'cross-site' || site === 'same-site') &&
    !(method === 'GET' && (destination === 'document' || isBadge));
  if (!isOwn || isEmbedded) throw new Refusal(403, 'Pages of other sites may not use this broker.');
}

export function createAccess(settings: Settings): Access {
  const { host, baseUrl, publicRead, publicBadges } = settings;
  const [writers, readers] = [secretsOf(settings, 'write'), secretsOf(settings, 'read')];
  const own = baseUrl === undefined ? undefined : new URL(baseUrl);
  const isOpen = writers.length === 0;
  const exposed = [host, own?.hostname].find((name) => name !== undefined && !isLoopback(name));
  if (isOpen && (exposed !== undefined || readers.length > 0)) {
    throw new InputError(
      `A broker ${exposed ? `at ${exposed}` : 'with readers'} needs credentials for writing. Set AGENT_PACT_WRITE_TOKEN, or AGENT_PACT_WRITE_USERNAME and AGENT_PACT_WRITE_PASSWORD.`,
    );
  }
  if (readers.some((secret) => writers.includes(secret))) {
    throw new InputError('The credentials for reading must differ from those for writing.');
  }
  const known = { write: writers.map(digest), read: readers.map(digest) };

  function roleOf(secrets: string[]): Role | undefined {
    const given = secrets.map(digest);
    return (['write', 'read'] as const).find((role) =>
      known[role].some((secret) => given.some((each) => timingSafeEqual(each, secret))),
    );
  }

  /** Another site can point its own name at this address, and would then be its own origin. */
  function refuseForeignName(header = ''): void {
    const name = header.replace(/:\d+$/, '').toLowerCase();
    if (isLoopback(name) || name === own?.hostname) return;
    if (!isOpen && isIP(withoutBrackets(name))) return;
    throw new Refusal(
      403,
      `This broker is not known as ${name}. Start it with --base-url if it should be.`,
    );
  }

  async function identify(authorization: string, db: Db): Promise<Actor> {
    const secrets = secretsIn(authorization);
    const role = roleOf(secrets);
    if (role === 'write') return { role: 'administrator', name: 'administrator', agents: ['*'] };
    if (role === 'read') return { role: 'reader', name: 'reader', agents: [] };
    const token = secrets.at(-1)?.slice('token '.length) ?? '';
    if (token.startsWith(TOKEN_PREFIX)) return holderOfToken(db, token);
    if (!JWT.test(token)) return stranger();
    return (await import('../access/oidc.ts')).holderOfJobToken(db, token);
  }

  return async (request, isBadge, db) => {
    const { host: name, authorization = '' } = request.headers;
    refuseForeignPages(request, own?.origin, isBadge);
    if (isOpen) {
      refuseForeignName(name);
      return { role: 'administrator', name: 'anonymous', agents: ['*'] };
    }
    const actor = await identify(authorization, db);
    const isPublic = request.path !== HEARTBEAT && (publicRead || (publicBadges && isBadge));
    if (actor.role === 'stranger' && isPublic) refuseForeignName(name);
    return actor;
  };
}
