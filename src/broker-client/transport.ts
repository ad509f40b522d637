import { once } from 'node:events';
import type { Agent, IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, messageOf } from '../finding/input-error.ts';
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

async function readReply(response: IncomingMessage): Promise<Reply> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_REPLY_MIB * 2 ** 20) {
      throw new Error(`its answer is larger than the limit of ${MAX_REPLY_MIB} MiB`);
    }
    chunks.push(chunk);
  }
  const text = new TextDecoder().decode(Buffer.concat(chunks));
  return { status: response.statusCode ?? 0, text, location: response.headers.location };
}

const agents = new Map<string, Agent>();

// `fetch` would more than double the start-up time of a command.
async function sendOnce(connection: Connection, { method, url, body }: Exchange): Promise<Reply> {
  const { authorization, trace } = connection;
  const http = await (url.protocol === 'https:' ? import('node:https') : import('node:http'));
  const agent =
    agents.get(url.protocol) ?? new http.Agent({ keepAlive: true, maxSockets: MAX_SOCKETS });
  agents.set(url.protocol, agent);
  const headers = {
    accept: 'application/hal+json, application/json',
    'user-agent': 'agent-pact',
    ...(authorization && { authorization }),
    ...(body !== undefined && {
      'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
    }),
    ...connection.headers,
  };
  const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  try {
    const outgoing = http.request(url, { method, headers, signal, agent });
    // A broker that refuses a large body may answer and hang up while the rest is still being sent.
    outgoing.on('error', () => {}).end(body);
    const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
    trace?.(`${method} ${url.pathname}${url.search} ${response.statusCode}`);
    return await readReply(response);
  } catch (error) {
    throw signal.aborted ? new Error(`no answer within ${TIMEOUT_SECONDS} seconds`) : error;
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
