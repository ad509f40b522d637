import { once } from 'node:events';
import type { Agent, ClientRequest, IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { readWithin } from '../../support/read-stream.ts';
import { InputError, messageOf } from '../../support/input-error.ts';
import type { Connection } from './connection.ts';

const TIMEOUT_SECONDS = 120;
const MAX_REPLY_MIB = 256;
const MAX_REDIRECTS = 5;
const MAX_SOCKETS = 8;
const RETRY_DELAYS_MS = [200, 600, 1800];
const PASSING_STATUSES = new Set([408, 429, 502, 503, 504]);
const PASSING_ERRORS = new Set(['ECONNREFUSED', 'ECONNRESET', 'EPIPE', 'EAI_AGAIN']);

export interface Exchange {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  url: URL;
  body?: string;
}

export interface Reply {
  status: number;
  text: string;
  location?: string;
}

const agents = new Map<string, Agent>();

function requestFor(
  { authorization, headers }: Connection,
  { method, url, body }: Exchange,
): ClientRequest {
  // `fetch` would double the time of a command, and `import()` would start Node's second loader.
  const http =
    url.protocol === 'https:'
      ? process.getBuiltinModule('node:https')
      : process.getBuiltinModule('node:http');
  const agent =
    agents.get(url.protocol) ?? new http.Agent({ keepAlive: true, maxSockets: MAX_SOCKETS });
  agents.set(url.protocol, agent);
  return http.request(url, {
    method,
    agent,
    headers: {
      accept: 'application/hal+json, application/json',
      'user-agent': 'agent-pact',
      ...(authorization && { authorization }),
      ...(body !== undefined && {
        'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
      }),
      ...headers,
    },
  });
}

async function sendOnce(connection: Connection, exchange: Exchange): Promise<Reply> {
  const { method, url, body } = exchange;
  const outgoing = requestFor(connection, exchange);
  let failure: Error | undefined;
  function giveUp(reason: string): Error {
    outgoing.destroy();
    return (failure = new Error(reason));
  }
  const timer = setTimeout(
    giveUp,
    TIMEOUT_SECONDS * 1000,
    `no answer within ${TIMEOUT_SECONDS} seconds`,
  );
  try {
    // A broker that refuses a large body may answer and hang up while the rest is still being sent.
    outgoing.on('error', () => {}).end(body);
    const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
    const { statusCode: status = 0, headers } = response;
    connection.trace?.(`${method} ${url.pathname}${url.search} ${status}`);
    const bytes = await readWithin(response, MAX_REPLY_MIB);
    if (!bytes) throw giveUp(`its answer is larger than the limit of ${MAX_REPLY_MIB} MiB`);
    return { status, text: new TextDecoder().decode(bytes), location: headers.location };
  } catch (error) {
    throw failure ?? error;
  } finally {
    clearTimeout(timer);
  }
}

async function sendWithRetries(connection: Connection, exchange: Exchange): Promise<Reply> {
  for (let attempt = 0; ; attempt++) {
    const delay = RETRY_DELAYS_MS[attempt];
    try {
      const reply = await sendOnce(connection, exchange);
      if (delay === undefined || !PASSING_STATUSES.has(reply.status)) return reply;
    } catch (error) {
      const { code = '' } = error as NodeJS.ErrnoException;
      if (delay === undefined || !PASSING_ERRORS.has(code)) {
        const reason = messageOf(error).trim() || code;
        throw new InputError(`Could not reach the broker at ${connection.baseUrl}: ${reason}`);
      }
    }
    await sleep(delay);
  }
}

/** Sends one request, repeats it after a passing fault, and follows redirects within the origin. */
export async function send(connection: Connection, exchange: Exchange): Promise<Reply> {
  let { url } = exchange;
  for (let redirects = 0; ; redirects++) {
    const reply = await sendWithRetries(connection, { ...exchange, url });
    const isRedirect = reply.status >= 300 && reply.status < 400;
    if (!isRedirect || !reply.location || redirects === MAX_REDIRECTS) return reply;
    url = new URL(reply.location, url);
    if (url.origin !== exchange.url.origin) {
      throw new InputError(
        `The broker at ${connection.baseUrl} redirects to ${url.origin}. Requests stay with the address that you give; if the broker has moved, give the new one.`,
      );
    }
  }
}
