// Verifies the same pact with agent-pact and with Pact JS, each as a whole process.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { contract } from '../dist/index.js';
import { receiver } from '../dist/testing.js';
import { CLI, median, printTable, ROOT, scratchFolder, timeNode } from './measure.js';

const TESTING = pathToFileURL(join(ROOT, 'dist/testing.js')).href;
const PACT_JS = createRequire(import.meta.url).resolve('@pact-foundation/pact');

// Each type has a field of its own, so that no work on a schema can be shared.
const invoiceOf = (index) => ({
  customerId: 'c-1042',
  amount: 1250,
  currency: 'EUR',
  lines: [{ sku: 'tea', quantity: 2 }],
  [`note${index}`]: 'thanks',
});

const schemaOf = (index) =>
  z.object({
    customerId: z.string().min(1),
    amount: z.number().positive(),
    currency: z.enum(['EUR', 'USD']),
    lines: z.array(z.object({ sku: z.string(), quantity: z.int().min(1) })).min(1),
    [`note${index}`]: z.string(),
  });

const producers = (count) => `Object.fromEntries(Array.from({ length: ${count} }, (_, index) =>
  ['invoice.' + index, () => (${invoiceOf.toString()})(index)]))`;

const ours = (count) => `
  import { verifySender } from '${TESTING}';
  const report = await verifySender('shop', { pacts: 'pacts', sends: ${producers(count)} });
  process.exitCode = report.ok && report.interactions.length === ${count} ? 0 : 1;`;

const theirs = (count) => `
  const { MessageProviderPact } = require(${JSON.stringify(PACT_JS)});
  new MessageProviderPact({
    provider: 'shop',
    logLevel: 'error',
    pactUrls: ['pacts/billing-shop.json'],
    messageProviders: ${producers(count)},
  }).verify().then(() => process.exit(0), () => process.exit(1));`;

const SERVER = `
  const server = require('node:http').createServer(async (request, response) => {
    const { description } = await require('node:stream/consumers').json(request);
    response.end(JSON.stringify((${invoiceOf.toString()})(description.split('.')[1])));
  }).listen(0, '127.0.0.1', () => console.log('http://127.0.0.1:' + server.address().port));`;

// The shell alone answers, so that no interpreter's start is timed.
const COMMAND = `read -r input; index=\${input#*invoice.}; index=\${index%%\\"*}
  printf '${JSON.stringify(invoiceOf('%s'))}' "$index"`;

async function projectWith(count) {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, 'pacts'));
  const billing = receiver('billing', { pacts: join(cwd, 'pacts'), autosave: false });
  for (let index = 0; index < count; index++) {
    const options = { from: 'shop', examples: [invoiceOf(index)], variants: false };
    await billing.expects(contract(`invoice.${index}`, schemaOf(index)), options, () => {});
  }
  await billing.save();
  writeFileSync(join(cwd, 'ours.mjs'), ours(count));
  writeFileSync(join(cwd, 'theirs.cjs'), theirs(count));
  return cwd;
}

async function compare(count, url, rounds, peerRounds) {
  const cwd = await projectWith(count);
  function middle(args, length) {
    const runs = Array.from({ length }, () => timeNode(args, { cwd }));
    return ['cpuMs', 'wallMs'].map((key) => median(runs.map((run) => run[key])));
  }
  const verify = [CLI, 'verify', '--sender', 'shop'];
  const ways = {
    verifySender: ['ours.mjs'],
    'verify --url': [...verify, '--url', url],
    'verify --command': [...verify, '--command', COMMAND],
  };
  const [peerCpu, peerWall] = middle(['theirs.cjs'], peerRounds);
  return Object.entries(ways).map(([way, args]) => {
    const [cpu, wall] = middle(args, rounds);
    return {
      Interactions: count,
      Way: way,
      'agent-pact, CPU ms': cpu,
      'Pact JS, CPU ms': peerCpu,
      'Ratio, CPU': peerCpu / cpu,
      'agent-pact, wall ms': wall,
      'Pact JS, wall ms': peerWall,
      'Ratio, wall': peerWall / wall,
    };
  });
}

const server = spawn(process.execPath, ['-e', SERVER]);
try {
  const url = String(await once(server.stdout, 'data')).trim();
  printTable('Verifying message interactions, whole process', [
    ...(await compare(1, url, 7, 7)),
    ...(await compare(1000, url, 3, 1)),
  ]);
} finally {
  server.kill();
}
