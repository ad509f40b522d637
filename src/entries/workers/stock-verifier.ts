// Runs Pact's own verifier in a process apart, since its native code prints to standard output.
// It calls the core directly: the proxy that Pact JS puts in front refuses bodies over 100 kB.

import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { messageOf } from '../../support/input-error.ts';
import type { StockAnswer, StockJob, StockResult } from '../../checks/verify/stock/job.ts';

const [pactModule = '', scratch = ''] = process.argv.slice(2);
const { default: core } = createRequire(pactModule)('@pact-foundation/pact-core') as {
  default: { verifyPacts(options: object): Promise<string> };
};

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
  }).listen(0, '127.0.0.1');
}

const portOf = ({ port, protocol }: URL): number =>
  Number(port) || (protocol === 'https:' ? 443 : 80);

async function verify(job: StockJob): Promise<StockResult> {
  const file = join(scratch, `${job.id}.json`);
  writeFileSync(file, JSON.stringify(job.pact));
  const server = standIn(job);
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const loopback = `http://127.0.0.1:${port}`;
  const { url = loopback, headers = {}, transport } = job.provider ?? {};
  const transports = job.message
    ? [{ protocol: 'message', port, path: '/message' }]
    : transport && [{ protocol: transport, port: portOf(new URL(url)) }];
  try {
    const result = await core
      .verifyPacts({
        providerBaseUrl: url,
        ...(Object.keys(headers).length > 0 && { customProviderHeaders: headers }),
        providerStatesSetupUrl: `${loopback}/states`,
        transports,
        pactUrls: [file],
        // The run keeps the time, so that a timeout is told from a failure.
        timeout: 2 ** 31 - 1,
        logLevel: 'error',
      })
      .catch((error: unknown) => {
        // A failed verification is an error whose message is the result.
        if (messageOf(error).startsWith('{')) return messageOf(error);
        throw error;
      });
    return JSON.parse(result) as StockResult;
  } finally {
    server.close();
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
