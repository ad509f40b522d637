import type * as Http from 'node:http';
import type { IncomingMessage } from 'node:http';
import type { HeaderValues } from '../../../support/http/headers.ts';
import { InputError } from '../../../support/input-error.ts';
import { shareableText } from '../../../traffic/masking/shareable.ts';
import { Outage } from './outage.ts';
import { readBody } from './read-body.ts';
import { SenderFault } from './sender.ts';
import { throwIfTurnedAway } from './turned-away.ts';

export interface Endpoint {
  url: URL;
  headers: HeaderValues;
}

interface HttpRequest {
  method?: string;
  headers?: HeaderValues;
  body?: string;
  signal?: AbortSignal;
}

const SHOWN_CHARACTERS = 2000;

export function parseUrl(name: string, text: string): URL {
  const url = URL.parse(text);
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new InputError(`${name} is not an address that starts with http:// or https://.`);
}

/** `path` under the path of `base`. It cannot lead to another host, whatever a pact holds. */
export function below(base: URL, path: string): URL {
  const url = new URL(base);
  url.pathname = `${base.pathname.replace(/\/$/, '')}/${path.replace(/^\//, '')}`;
  return url;
}

/** Sends one request. Unlike `fetch` it has no time limit of its own, and follows no redirect. */
export function openRequest(
  url: URL,
  { method = 'POST', headers, body, signal }: HttpRequest,
): Promise<IncomingMessage> {
  const isSecure = url.protocol === 'https:';
  // Loaded on first use, since most senders have no URL.
  const { request } = process.getBuiltinModule(
    isSecure ? 'node:https' : 'node:http',
  ) as typeof Http;
  const ofBody = body !== undefined && {
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(body),
  };
  return new Promise((resolve, reject) => {
    let isConnected = false;
    const sent = request(url, { method, headers: { ...ofBody, ...headers } }, resolve)
      .on('socket', (socket) => {
        if (sent.reusedSocket) isConnected = true;
        else socket.once(isSecure ? 'secureConnect' : 'connect', () => (isConnected = true));
      })
      .on('error', ({ message, code }: NodeJS.ErrnoException) => {
        // A wrong address or certificate says nothing about the sender's messages.
        if (isConnected) reject(new Outage(`the connection failed: ${message}`));
        else reject(new InputError(`cannot reach ${url.origin}: ${message.trim() || code}`));
      })
      .end(body);
    signal?.addEventListener('abort', () => sent.destroy(new Error('no answer came in time')));
  });
}

export function isSuccess({ statusCode = 0 }: IncomingMessage): boolean {
  return statusCode >= 200 && statusCode < 300;
}

/** An answer that is not the one asked for, in the server's own words. */
export function httpFault({ statusCode, headers }: IncomingMessage, body: Buffer): SenderFault {
  // Without its query, which may hold a credential.
  const target = String(statusCode).startsWith('3') && headers.location?.split('?')[0];
  const said = target
    ? `a redirect to ${target}, which is not followed. Check the URL.`
    : shareableText(
        body
          .toString()
          .trim()
          .slice(0, 2 * SHOWN_CHARACTERS),
      ).slice(0, SHOWN_CHARACTERS);
  return new SenderFault(`the server answered with HTTP ${statusCode}${said ? `: ${said}` : '.'}`);
}

export async function successfulBody(response: IncomingMessage): Promise<Buffer> {
  const bytes = await readBody(response);
  if (isSuccess(response)) return bytes;
  throwIfTurnedAway(response.statusCode, response.headers);
  throw httpFault(response, bytes);
}
