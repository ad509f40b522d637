import type { IncomingMessage } from 'node:http';
import {
  ConnectionError,
  type HttpRequest,
  isSuccess,
  openRequest,
} from '../../../support/http/client.ts';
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

const SHOWN_CHARACTERS = 2000;

/** `path` under the path of `base`. It cannot lead to another host, whatever a pact holds. */
export function below(base: URL, path: string): URL {
  const url = new URL(base);
  url.pathname = `${base.pathname.replace(/\/$/, '')}/${path.replace(/^\//, '')}`;
  return url;
}

/** Sends a request, with JSON if it has a body, and says whose fault a failed connection is. */
export async function askServer(url: URL, request: HttpRequest): Promise<IncomingMessage> {
  const ofBody = request.body !== undefined && { 'content-type': 'application/json' };
  try {
    return await openRequest(url, { ...request, headers: { ...ofBody, ...request.headers } });
  } catch (error) {
    if (!(error instanceof ConnectionError)) throw error;
    if (error.wasConnected) throw new Outage(`the connection failed: ${error.message}`);
    // A wrong address or certificate says nothing about the sender's messages.
    throw new InputError(`cannot reach ${url.origin}: ${error.message}`);
  }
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
  if (isSuccess(response.statusCode)) return bytes;
  throwIfTurnedAway(response.statusCode, response.headers);
  throw httpFault(response, bytes);
}
