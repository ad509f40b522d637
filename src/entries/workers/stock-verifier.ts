// Runs Pact's own verifier in a process apart, since its native code prints to standard output.

import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { createRequire } from 'node:module';
import * as net from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type * as Pact from '@pact-foundation/pact';
import { openRequest } from '../../support/http/client.ts';
import { messageOf } from '../../support/input-error.ts';
import type { StockAnswer, StockJob, StockResult } from '../../checks/verify/stock/job.ts';

const [pactModule = '', scratch = ''] = process.argv.slice(2);
const { Verifier } = createRequire(pactModule)(pactModule) as typeof Pact;

type Provider = NonNullable<StockJob['provider']>;

/** Stands in for the sender, whose states are set up and whose message is already made. */
function standIn({ message, stateValues }: StockJob): Server {
  return createServer((request, response) => {
    request.resume().on('end', () => {
      response.setHeader('connection', 'close');
      if (request.url === '/states' || !message) {
        response.setHeader('content-type', 'application/json').end(JSON.stringify(stateValues));
        return;
      }
      const metadata = Buffer.from(JSON.stringify(message.metadata)).toString('base64');
      response.setHeader('content-type', message.contentType);
      response.setHeader('pact-message-metadata', metadata).end(message.bytes);
    });
  });
}

/** Pact JS sends a plugin to this machine, wherever the provider is. */
const tunnelTo = (host: string, port: number): net.Server =>
  net.createServer((near) => void pipeline(near, net.connect(port, host), near).catch(() => {}));

/**
 * Pact JS's proxy rewrites the bodies that it can parse, and refuses those over 100 kB. So a request
 * reaches it without a valid content type, and goes on from here with its own.
 */
async function forward(
  { url, headers, contentTypeName }: Provider,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { host: _host, 'content-type': _hidden, ...sent } = request.headers;
  const { origin, pathname } = new URL(url);
  const body = await buffer(request);
  const contentType = headers[contentTypeName];
  const reply = await openRequest(new URL(origin + pathname.replace(/\/$/, '') + request.url), {
    method: request.method,
    headers: {
      ...(sent as Provider['headers']),
      ...(contentType && { 'content-type': contentType }),
    },
    body: body.length > 0 ? body : undefined,
  });
  await pipeline(reply, response.writeHead(reply.statusCode ?? 502, reply.rawHeaders));
}

/** Pact 15 tells only whether a verification passed. One that asked for nothing is no pass. */
function withoutDetails(result: boolean, wasAsked: boolean): StockResult {
  const mismatches = [{ type: 'Mismatch', mismatch: 'install Pact 16 or later to be told where' }];
  const errors = result ? [] : [{ mismatch: { mismatches } }];
  return { result, errors, interactionResults: wasAsked ? [result] : [] };
}

async function verify(job: StockJob): Promise<StockResult> {
  const { provider } = job;
  const file = join(scratch, `${job.id}.json`);
  writeFileSync(file, JSON.stringify(job.pact));
  const servers: net.Server[] = [];
  async function portOf(server: net.Server): Promise<number> {
    servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return (server.address() as net.AddressInfo).port;
  }
  let wasAsked = false;
  const port = await portOf(
    standIn(job).on('request', ({ url }) => (wasAsked ||= url === '/message')),
  );
  async function localPortOf({ hostname, port: given, protocol }: URL): Promise<number> {
    const far = Number(given) || (protocol === 'https:' ? 443 : 80);
    return hostname === '127.0.0.1'
      ? far
      : portOf(tunnelTo(hostname.replaceAll(/[[\]]/g, ''), far));
  }
  const transports = provider?.transport
    ? [{ protocol: provider.transport, port: await localPortOf(new URL(provider.url)) }]
    : [{ protocol: 'message', port, path: '/message' }];
  let unreached: string | undefined;
  try {
    const result = await new Verifier({
      providerBaseUrl: `http://127.0.0.1:${port}`,
      providerStatesSetupUrl: `http://127.0.0.1:${port}/states`,
      ...(provider && {
        customProviderHeaders: { ...provider.headers, [provider.contentTypeName]: 'hidden' },
        requestFilter: (request: IncomingMessage, response: ServerResponse) => {
          wasAsked = true;
          forward(provider, request, response).catch((error: unknown) => {
            unreached = messageOf(error);
            response.destroy();
          });
        },
      }),
      transports,
      pactUrls: [file],
      // The run keeps the time, so that a timeout is told from a failure.
      timeout: 2 ** 31 - 1,
      logLevel: 'error',
    })
      .verifyProvider()
      .catch((error: unknown) => {
        // A failed verification is an error whose message is the result.
        if (/^(\{|Veri?fication failed$)/.test(messageOf(error))) return messageOf(error);
        throw error;
      });
    if (unreached)
      return {
        result: false,
        errors: [
          {
            mismatch: {
              message: `the request to ${new URL(provider?.url ?? '').origin} failed: ${unreached}`,
            },
          },
        ],
      };
    if (!result.startsWith('{')) return withoutDetails(result === 'finished: 0', wasAsked);
    return JSON.parse(result) as StockResult;
  } finally {
    for (const server of servers) server.close();
  }
}

const answer = (message: StockAnswer): unknown => process.send?.(message);

process.on('message', (job: StockJob) => {
  verify(job).then(
    (result) => answer({ id: job.id, result }),
    (error: unknown) => answer({ id: job.id, crash: messageOf(error) }),
  );
});
// The run was interrupted. An ordinary exit would wait for the native verifier.
process.on('disconnect', () => {
  rmSync(scratch, { recursive: true, force: true });
  process.kill(process.pid);
});
