// Not `fetch`, which would double the time of a broker command and has a time limit of its own.

import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import type { LookupFunction } from 'node:net';
import { InputError } from '../input-error.ts';
import type { HeaderValues } from './headers.ts';

const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface HttpRequest {
  /** POST, unless given. */
  method?: string;
  headers?: HeaderValues;
  body?: string | Buffer;
  signal?: AbortSignal;
  /** Gives the only addresses at which the host may be reached, with or without a proxy. */
  lookup?: LookupFunction;
}

export interface HttpReply {
  status: number;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
}

/** No answer came from the server. */
export class ConnectionError extends Error {
  code?: string;
  /** Whether the server was reached first. If not, the address, certificate or proxy is at fault. */
  wasConnected?: boolean;
}

export class RedirectError extends Error {
  /** The other origin, if that is why the redirect was not followed. */
  origin?: string;
}

export const isSuccess = (status = 0): boolean => status >= 200 && status < 300;

/** The text is not repeated in the error, as it may hold a password. */
export function parseUrl(name: string, text: string): URL {
  const url = URL.parse(text);
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new InputError(`${name} is not a URL that starts with http:// or https://.`);
}

/** Sends one request, through the environment's proxy if it has one. Follows no redirect. */
export async function openRequest(url: URL, request: HttpRequest): Promise<IncomingMessage> {
  const { method = 'POST', body, signal, lookup } = request;
  const isSecure = url.protocol === 'https:';
  const variable = isSecure ? 'https_proxy' : 'http_proxy';
  const address = process.env[variable] || process.env[variable.toUpperCase()];
  const proxied = address
    ? await (await import('./proxy.ts')).routeThrough(address, url, request)
    : undefined;
  // Loaded on first use, and not by `import()`, which would start Node's second loader.
  const http = isSecure
    ? process.getBuiltinModule('node:https')
    : process.getBuiltinModule('node:http');
  const headers = {
    ...(body !== undefined && { 'content-length': Buffer.byteLength(body) }),
    ...(proxied && { host: url.host }),
    ...request.headers,
  };
  // A connection that is kept from another request has not been through `lookup`.
  const agent = lookup ? false : undefined;
  const sent = http.request(url, { method, headers, agent, lookup, ...proxied?.options });

  return new Promise((resolve, reject) => {
    let wasConnected = false;
    function fail(reason: string, code?: string): void {
      const words = proxied && !wasConnected ? `through the proxy ${proxied.origin}: ` : '';
      reject(Object.assign(new ConnectionError(words + reason), { code, wasConnected }));
    }
    // What the proxy says must not pass for the server's answer.
    function refusedByProxy(status: number): void {
      wasConnected = false;
      fail(`it answered ${status}${status === 407 ? ', and wants other credentials' : ''}`);
      sent.destroy();
    }
    function giveUp(): void {
      fail('no answer came in time');
      sent.destroy();
    }
    sent
      .on('socket', (socket) => {
        if (sent.reusedSocket || (!isSecure && socket.readyState === 'open')) wasConnected = true;
        else socket.once(isSecure ? 'secureConnect' : 'connect', () => (wasConnected = true));
      })
      .on('proxyConnect', ({ statusCode = 200 }: { statusCode?: number }) => {
        if (statusCode !== 200) refusedByProxy(statusCode);
      })
      .on('response', (response) => {
        if (proxied && response.statusCode === 407) refusedByProxy(407);
        else resolve(response);
      })
      .on('error', ({ message, code }: NodeJS.ErrnoException) =>
        fail(message.trim() || `${code}`, code),
      )
      .on('close', () => signal?.removeEventListener('abort', giveUp))
      .end(body);
    if (signal?.aborted) giveUp();
    signal?.addEventListener('abort', giveUp);
  });
}

/** Calls `send` again for each redirect. None may leave the origin, so credentials never do. */
export async function followRedirects(
  url: URL,
  send: (url: URL) => Promise<HttpReply>,
  isFinal: (status: number) => boolean = () => false,
): Promise<HttpReply> {
  for (let hops = 0, next = url; hops <= MAX_REDIRECTS; hops++) {
    const reply = await send(next);
    const { location } = reply.headers;
    if (!location || !REDIRECTS.includes(reply.status) || isFinal(reply.status)) return reply;
    const target = URL.parse(location, next.href);
    if (target?.origin !== url.origin) {
      const error = new RedirectError(
        'it was redirected to another origin, which is never followed.',
      );
      throw Object.assign(error, { origin: target?.origin });
    }
    next = target;
  }
  throw new RedirectError(`it was redirected more than ${MAX_REDIRECTS} times.`);
}
