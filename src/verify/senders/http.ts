import type { IncomingMessage } from 'node:http';
import { InputError, messageOf } from '../../finding/input-error.ts';
import { readBody } from './read-body.ts';

export type HeaderValues = Readonly<Record<string, string>>;

export interface HttpRequest {
  method?: string;
  headers?: HeaderValues;
  body?: string;
  signal?: AbortSignal;
}

const SHOWN_CHARACTERS = 2000;
const UNREACHABLE = new Set(['ECONNREFUSED', 'ENOTFOUND', 'EHOSTUNREACH', 'EAI_AGAIN']);

export function parseUrl(text: string): URL {
  const url = URL.parse(text);
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new InputError(`"${text}" is not an http:// or https:// address.`);
}

/** Sends one request. Unlike `fetch` it has no time limit of its own, and follows no redirect. */
export async function openRequest(
  url: URL,
  { method = 'POST', headers, body, signal }: HttpRequest,
): Promise<IncomingMessage> {
  const { request } = await (url.protocol === 'https:'
    ? import('node:https')
    : import('node:http'));
  const ofBody = body !== undefined && {
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(body),
  };
  return new Promise((resolve, reject) => {
    request(url, { method, headers: { ...ofBody, ...headers }, signal }, resolve)
      .on('error', (error: NodeJS.ErrnoException) => {
        // An address where nothing listens says nothing about the sender's messages.
        if (!UNREACHABLE.has(error.code ?? '')) return reject(error);
        reject(new InputError(`cannot reach ${url.origin}: ${messageOf(error) || error.code}`));
      })
      .end(body);
  });
}

export function isSuccess({ statusCode = 0 }: IncomingMessage): boolean {
  return statusCode >= 200 && statusCode < 300;
}

/** The body of a 2xx reply. Any other status is the sender's error, shown in its own words. */
export async function successfulBody(response: IncomingMessage): Promise<Buffer> {
  const bytes = await readBody(response);
  if (isSuccess(response)) return bytes;
  const said = bytes.toString().trim().slice(0, SHOWN_CHARACTERS);
  throw new Error(`It answered with HTTP ${response.statusCode}${said ? `: ${said}` : '.'}`);
}
