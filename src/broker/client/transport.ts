import { setTimeout as sleep } from 'node:timers/promises';
import {
  followRedirects,
  type HttpReply,
  openRequest,
  RedirectError,
} from '../../support/http/client.ts';
import { InputError, messageOf } from '../../support/input-error.ts';
import { readWithin } from '../../support/read-stream.ts';
import type { BrokerConnection } from './connection.ts';

const TIMEOUT_SECONDS = 120;
const MAX_REPLY_MIB = 256;
const MAX_AT_ONCE = 8;
const RETRY_DELAYS_MS = [200, 600, 1800];
const PASSING_STATUSES = new Set([408, 429, 502, 503, 504]);
const PASSING_ERRORS = new Set(['ECONNREFUSED', 'ECONNRESET', 'EPIPE', 'EAI_AGAIN']);

export interface BrokerRequest {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  url: URL;
  body?: string;
}

async function sendOnce(
  connection: BrokerConnection,
  { method, url, body }: BrokerRequest,
): Promise<HttpReply> {
  const { authorization } = connection;
  const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
  const headers = {
    accept: 'application/hal+json, application/json',
    'user-agent': 'agent-pact',
    ...(authorization && { authorization }),
    ...(body !== undefined && { 'content-type': type }),
    ...connection.headers,
  };
  const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  try {
    const response = await openRequest(url, { method, headers, body, signal });
    const { statusCode: status = 0 } = response;
    connection.trace?.(`${method} ${url.pathname}${url.search} ${status}`);
    const bytes = await readWithin(response, MAX_REPLY_MIB);
    if (bytes) return { status, headers: response.headers, bytes };
    response.destroy();
    throw new Error(`its answer is larger than the limit of ${MAX_REPLY_MIB} MiB`);
  } catch (error) {
    throw signal.aborted ? new Error(`no answer within ${TIMEOUT_SECONDS} seconds`) : error;
  }
}

async function withRetries(send: () => Promise<HttpReply>): Promise<HttpReply> {
  for (const delay of RETRY_DELAYS_MS) {
    try {
      const reply = await send();
      if (!PASSING_STATUSES.has(reply.status)) return reply;
    } catch (error) {
      if (!PASSING_ERRORS.has((error as NodeJS.ErrnoException).code ?? '')) throw error;
    }
    await sleep(delay);
  }
  return send();
}

/** Sends requests, repeats one after a passing fault, and follows redirects within the origin. */
export function transportTo(
  connection: BrokerConnection,
): (request: BrokerRequest) => Promise<HttpReply> {
  const latest: Promise<unknown>[] = [];
  /** Each request waits for the one that was made `MAX_AT_ONCE` before it. */
  function inTurn(request: BrokerRequest, authorization?: string): Promise<HttpReply> {
    const earlier = latest.length < MAX_AT_ONCE ? [] : latest.splice(0, 1);
    const reply = Promise.allSettled(earlier).then(() =>
      sendOnce({ ...connection, authorization }, request),
    );
    latest.push(reply);
    return reply;
  }
  return async (request) => {
    const authorization = connection.authorization ?? (await connection.jobAuthorization?.());
    try {
      return await followRedirects(request.url, (url) =>
        withRetries(() => inTurn({ ...request, url }, authorization)),
      );
    } catch (error) {
      throw new InputError(
        error instanceof RedirectError && error.origin
          ? `The broker at ${connection.baseUrl} redirects to ${error.origin}. Requests stay with the address that you give; if the broker has moved, give the new one.`
          : `Could not reach the broker at ${connection.baseUrl}: ${messageOf(error)}`,
      );
    }
  };
}
