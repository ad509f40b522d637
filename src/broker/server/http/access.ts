import { hash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { InputError } from '../../../support/input-error.ts';
import { isLoopback, withoutBrackets } from '../../../support/http/addresses.ts';
import { Refusal } from '../refusal.ts';
import type { Settings } from '../settings.ts';

export const HEARTBEAT = '/diagnostic/status/heartbeat';

const FOR_VERIFICATION = /^\/pacts\/provider\/[^/]+\/for-verification$/;

type Role = 'read' | 'write';

interface AccessRequest {
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
}

/** Throws a Refusal unless the request may go on. `isBadge` says that a badge will answer it. */
export type Access = (request: AccessRequest, isBadge: boolean) => void;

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

function roleNeeded({ method, path }: AccessRequest): Role {
  // A webhook's URL and body are often secrets.
  if (path.startsWith('/webhooks')) return 'write';
  const reads =
    method === 'GET' || method === 'HEAD' || (method === 'POST' && FOR_VERIFICATION.test(path));
  return reads ? 'read' : 'write';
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

  function roleOf(authorization = ''): Role | undefined {
    const given = secretsIn(authorization).map(digest);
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

  return (request, isBadge) => {
    refuseForeignPages(request, own?.origin, isBadge);
    if (isOpen) return refuseForeignName(request.headers.host);
    const [needed, role] = [roleNeeded(request), roleOf(request.headers.authorization)];
    if (role === 'write' || role === needed) return;
    if (role) throw new Refusal(403, 'These credentials may only read.');
    if (needed === 'read' && request.path === HEARTBEAT) return;
    if (needed === 'read' && (publicRead || (publicBadges && isBadge))) {
      return refuseForeignName(request.headers.host);
    }
    throw new Refusal(401, 'This broker needs a token, or a user name and password.');
  };
}
