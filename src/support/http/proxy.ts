import type { RequestOptions } from 'node:https';
import { isIP, type LookupFunction } from 'node:net';
import { checkServerIdentity } from 'node:tls';
import { promisify } from 'node:util';
import { InputError } from '../input-error.ts';
import { addressRanges, isLoopback, withoutBrackets } from './addresses.ts';

/** A proxy would take these for itself. */
const isThisMachine = (host: string): boolean =>
  isLoopback(host) || host.endsWith('.localhost') || host === '0.0.0.0' || host === '::';

/** An entry of `NO_PROXY` is `*`, an address, a range, or a domain with all that is below it. */
function exempts(entry: string, host: string, port: string): boolean {
  const [, place = entry, onlyPort = port] = /^([^:]+|\[.+\]):(\d+)$/.exec(entry) ?? [];
  if (onlyPort !== port) return false;
  const name = withoutBrackets(place).replace(/^\*?\.|\.$/g, '');
  if (!isIP(name.split('/')[0]!)) return name === '*' || `.${host}`.endsWith(`.${name}`);
  try {
    return addressRanges([name])(host);
  } catch {
    throw new InputError(`NO_PROXY holds ${entry}, which is not a range such as 10.0.0.0/8.`);
  }
}

/** The proxy at `address`, unless this URL is exempt from it. */
export function proxyFor(url: URL, address: string): URL | undefined {
  const host = withoutBrackets(url.hostname).replace(/\.$/, '');
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  const { no_proxy: lower, NO_PROXY: upper = '' } = process.env;
  const entries = (lower || upper).toLowerCase().match(/[^\s,]+/g) ?? [];
  if (isThisMachine(host) || entries.some((entry) => exempts(entry, host, port))) return undefined;
  const proxy = URL.parse(address.includes('://') ? address : `http://${address}`);
  if (proxy?.protocol === 'http:' || proxy?.protocol === 'https:') return proxy;
  // The address is not repeated, as it may hold a password.
  const variable = `${url.protocol.slice(0, -1).toUpperCase()}_PROXY`;
  throw new InputError(`${variable} is not the address of an http:// or https:// proxy.`);
}

interface ProxyRoute {
  /** The proxy's address, without its credentials. */
  origin: string;
  options: RequestOptions;
}

/**
 * The way through the proxy at `address`, if this request takes it. A name that `lookup` must check
 * is resolved here, and the tunnel leads to that very address: the proxy might resolve it to another.
 */
export async function routeThrough(
  address: string,
  url: URL,
  { lookup, signal }: { lookup?: LookupFunction; signal?: AbortSignal },
): Promise<ProxyRoute | undefined> {
  const proxy = proxyFor(url, address);
  if (!proxy) return undefined;
  const { origin } = proxy;
  if (url.protocol === 'http:' && !lookup) {
    const { HttpProxyAgent } = await import('http-proxy-agent');
    return { origin, options: { agent: new HttpProxyAgent(proxy, { signal }) } };
  }
  const { HttpsProxyAgent } = await import('https-proxy-agent');
  const host = withoutBrackets(url.hostname);
  const hostname = lookup ? ((await promisify(lookup)(host, {})) as string) : host;
  if (isThisMachine(hostname)) return undefined;
  const options: RequestOptions = {
    agent: new HttpsProxyAgent(proxy, { signal }),
    hostname,
    // For a host that is an address, the certificate would otherwise be held to the proxy's name.
    checkServerIdentity: (_name, certificate) => checkServerIdentity(host, certificate),
  };
  return { origin, options };
}
