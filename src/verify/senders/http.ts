import type * as Http from 'node:http';
import type { IncomingMessage } from 'node:http';
import { InputError, messageOf } from '../../finding/input-error.ts';
import { readBody } from './read-body.ts';
import { SenderFault } from './sender.ts';
import { throwIfTurnedAway } from './turned-away.ts';

type HeaderValues = Readonly<Record<string, string>>;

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
const UNREACHABLE = new Set(['ECONNREFUSED', 'ENOTFOUND', 'EHOSTUNREACH', 'EAI_AGAIN']);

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

/** Headers with their names in lower case, so that they replace those of a pact. */
export function parseHeaders(headers: HeaderValues = {}): HeaderValues {
  const entries = Object.entries(headers).map(([name, value]) => {
    if (/^[\w!#$%&'*+.^`|~-]+$/.test(name) && /^[\t -~\x80-\xff]*$/.test(value)) {
      return [name.toLowerCase(), value] as const;
    }
    // The value is not repeated, as it may be a credential.
    throw new InputError(`The header "${name}" holds a character that HTTP cannot carry.`);
  });
  return Object.fromEntries(entries);
}

/** Sends one request. Unlike `fetch` it has no time limit of its own, and follows no redirect. */
export function openRequest(
  url: URL,
  { method = 'POST', headers, body, signal }: HttpRequest,
): Promise<IncomingMessage> {
  // Loaded on first use, since most senders have no URL.
  const { request } = process.getBuiltinModule(
    url.protocol === 'https:' ? 'node:https' : 'node:http',
  ) as typeof Http;
  const ofBody = body !== undefined && {
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(body),
  };
  return new Promise((resolve, reject) => {
    const sent = request(url, { method, headers: { ...ofBody, ...headers } }, resolve)
      .on('error', (error: NodeJS.ErrnoException) => {
        // An address where nothing listens says nothing about the sender's messages.
        if (!UNREACHABLE.has(error.code ?? ''))
          return reject(new SenderFault(`the connection failed: ${error.message}`));
        reject(new InputError(`cannot reach ${url.origin}: ${messageOf(error) || error.code}`));
      })
      .end(body);
    signal?.addEventListener('abort', () => sent.destroy(new Error('no answer came in time')));
  });
}

export function isSuccess({ statusCode = 0 }: IncomingMessage): boolean {
  return statusCode >= 200 && statusCode < 300;
}

/** An answer that is not the one asked for, in the server's own words. */
export function httpFault({ statusCode }: IncomingMessage, body: Buffer): SenderFault {
  const said = body.toString().trim().slice(0, SHOWN_CHARACTERS);
  return new SenderFault(`the server answered with HTTP ${statusCode}${said ? `: ${said}` : '.'}`);
}

export async function successfulBody(response: IncomingMessage): Promise<Buffer> {
  const bytes = await readBody(response);
  if (isSuccess(response)) return bytes;
  throwIfTurnedAway(response.statusCode);
  throw httpFault(response, bytes);
}
