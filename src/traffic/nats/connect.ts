import { isIP } from 'node:net';
import type { ConnectionOptions as TlsOptions } from 'node:tls';
import type * as JetStream from '@nats-io/jetstream';
import type { ConnectionOptions, NatsConnection } from '@nats-io/transport-node';
import { readText } from '../../support/files/read-document.ts';
import { InputError, messageOf } from '../../support/input-error.ts';

const DEFAULT_URL = 'nats://127.0.0.1:4222';
const CONNECT_TIMEOUT_MS = 2000;

export interface NatsOptions {
  /** `nats://host:4222` or `tls://…`, with `user:password@` or `token@`. Several with commas. */
  url?: string | undefined;
  /** A `.creds` file with the user's JWT and seed. */
  credsFile?: string | undefined;
  /** The certificate authority to trust for TLS. */
  caFile?: string | undefined;
}

/** The NATS client is an optional peer. */
async function loadPeer<Module>(load: () => Promise<Module>): Promise<Module> {
  try {
    return await load();
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'ERR_MODULE_NOT_FOUND') throw cause;
    const install = 'npm install @nats-io/transport-node@~3.3 @nats-io/jetstream@~3.3';
    throw new InputError(`NATS needs its client. Install it with: ${install}`, { cause });
  }
}

export function parseServers(url = DEFAULT_URL): URL[] {
  return url.split(',').map((each) => {
    const address = each.includes('://') ? each.trim() : `nats://${each.trim()}`;
    if (/^(?:nats|tls):/.test(address) && URL.canParse(address)) return new URL(address);
    // The text is not repeated: it may hold a password.
    throw new InputError(`The NATS address is not a URL like ${DEFAULT_URL}.`);
  });
}

/**
 * The client tells Node no name for a server that is given by IP address, and Node would then hold
 * its certificate against `localhost`. Nor does it tell which of several it has dialled.
 */
async function identityCheck(
  servers: readonly URL[],
): Promise<Pick<TlsOptions, 'host' | 'checkServerIdentity'>> {
  const addresses = servers.map(({ hostname }) => hostname.replace(/^\[|]$/g, '')).filter(isIP);
  const { checkServerIdentity } = await import('node:tls');
  return {
    host: addresses[0],
    checkServerIdentity(name, certificate) {
      const names = addresses.includes(name) ? addresses : [name];
      const errors = names.map((each) => checkServerIdentity(each, certificate));
      return errors.includes(undefined) ? undefined : errors[0];
    },
  };
}

/** Connects, and by default reconnects for as long as it takes. */
export async function connectNats(
  { url, credsFile, caFile }: NatsOptions,
  reconnect = true,
): Promise<NatsConnection> {
  const { connect, credsAuthenticator } = await loadPeer(() => import('@nats-io/transport-node'));
  const servers = parseServers(url);
  const options: ConnectionOptions = {
    name: 'agent-pact',
    servers: servers.map(({ host }) => host),
    timeout: CONNECT_TIMEOUT_MS,
    reconnect,
    maxReconnectAttempts: -1,
  };
  const { username = '', password = '' } = servers.find((server) => server.username) ?? {};
  if (password) [options.user, options.pass] = [username, password].map(decodeURIComponent);
  else if (username) options.token = decodeURIComponent(username);
  if (credsFile) options.authenticator = credsAuthenticator(Buffer.from(readText(credsFile)));
  if (caFile || servers.some(({ protocol }) => protocol === 'tls:')) {
    options.tls = { ...(await identityCheck(servers)), ...(caFile && { ca: readText(caFile) }) };
  }
  try {
    return await connect(options);
  } catch (cause) {
    const where = servers.map(({ host }) => host).join(', ');
    throw new InputError(`Cannot connect to NATS at ${where}: ${messageOf(cause)}`, { cause });
  }
}

export interface JetStreamSession {
  connection: NatsConnection;
  client: JetStream.JetStreamClient;
  manager: JetStream.JetStreamManager;
}

export async function connectJetStream(
  options: NatsOptions,
  reconnect?: boolean,
): Promise<JetStreamSession> {
  const { jetstream, jetstreamManager } = await loadPeer(() => import('@nats-io/jetstream'));
  const connection = await connectNats(options, reconnect);
  try {
    const manager = await jetstreamManager(connection);
    return { connection, client: jetstream(connection), manager };
  } catch (cause) {
    await connection.close();
    const reason = messageOf(cause);
    throw new InputError(`NATS offers no JetStream (${reason}). Start it with -js.`, { cause });
  }
}
