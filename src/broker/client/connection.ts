import { unescape } from 'node:querystring';
import { parseUrl } from '../../support/http/client.ts';
import { InputError } from '../../support/input-error.ts';
import { gitHubAuthorization } from './job-token.ts';

/** A broker's address and credentials, as flags, variables or the configuration give them. */
export interface BrokerSettings {
  baseUrl?: string;
  token?: string;
  username?: string;
  password?: string;
}

export interface BrokerConnection {
  /** Holds no credentials and no closing slash, so it can be shown. */
  baseUrl: string;
  /** The value of the Authorization header. */
  authorization?: string;
  /** Gives that header where there is none, from the OIDC token of a CI job. */
  jobAuthorization?: () => Promise<string>;
  /** Further headers for every request, such as a gateway's. */
  headers?: Record<string, string>;
  /** Told of each request and the status of its answer. */
  trace?: (line: string) => void;
}

function fromVariables(prefix: string): BrokerSettings {
  const read = (name: string): string | undefined => process.env[`${prefix}_${name}`];
  return {
    baseUrl: read('BASE_URL'),
    token: read('TOKEN'),
    username: read('USERNAME'),
    password: read('PASSWORD'),
  };
}

/** The strongest layer that names a token or a user decides the kind of credentials. */
function authorizationFrom(layers: BrokerSettings[]): string | undefined {
  const { token, username } = layers.find((layer) => layer.token || layer.username) ?? {};
  if (token) {
    if (/^[ -~]+$/.test(token.trim())) return `Bearer ${token.trim()}`;
    throw new InputError('The broker token holds a character that an HTTP header cannot carry.');
  }
  if (!username) return undefined;
  const password = layers.find((layer) => layer.password)?.password ?? '';
  return `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
}

/**
 * The broker to use, if any. What the caller gives wins over `AGENT_PACT_BROKER_*`, then
 * `PACT_BROKER_*`, then the `broker` section of the configuration. Without credentials from any of
 * them, a CI job's OIDC token serves.
 */
export function findConnection(
  given: BrokerSettings = {},
  configured: BrokerSettings = {},
): BrokerConnection | undefined {
  const layers = [
    given,
    fromVariables('AGENT_PACT_BROKER'),
    fromVariables('PACT_BROKER'),
    configured,
  ];
  const source = layers.find((layer) => layer.baseUrl);
  if (!source?.baseUrl) return undefined;
  const url = parseUrl("The broker's address", source.baseUrl);
  const inAddress = { username: unescape(url.username), password: unescape(url.password) };
  const baseUrl = url.origin + url.pathname.replace(/\/+$/, '');
  const authorization = authorizationFrom([
    ...layers.toSpliced(layers.indexOf(source) + 1, 0, inAddress),
    { token: process.env.AGENT_PACT_ID_TOKEN },
  ]);
  const jobAuthorization = authorization ? undefined : gitHubAuthorization(baseUrl);
  return { baseUrl, authorization, ...(jobAuthorization && { jobAuthorization }) };
}

export function requireConnection(
  given?: BrokerSettings,
  configured?: BrokerSettings,
): BrokerConnection {
  const connection = findConnection(given, configured);
  if (connection) return connection;
  throw new InputError(
    'No broker is set. Give --broker-base-url, set PACT_BROKER_BASE_URL, or put broker.baseUrl in agent-pact.yaml.',
  );
}

/**
 * Whether pacts come from a broker, and not from a folder. In order: the caller's folder, the caller's
 * broker, the folder in `AGENT_PACT_PACTS`, and any broker in a variable or the configuration.
 */
export function usesBroker(
  given: BrokerSettings & { pacts?: string },
  configured?: BrokerSettings,
): boolean {
  if (given.pacts !== undefined) return false;
  if (given.baseUrl) return true;
  return !process.env.AGENT_PACT_PACTS && findConnection(given, configured) !== undefined;
}
