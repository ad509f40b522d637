// Verifies the same pact with agent-pact and with Pact JS, each as a whole process.
import { mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { contract } from '../dist/index.js';
import { receiver } from '../dist/testing.js';
import { median, printTable, ROOT, scratchFolder, timeNode } from './measure.js';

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

async function compare(count, rounds, peerRounds) {
  const cwd = await projectWith(count);
  const times = (script, length) => Array.from({ length }, () => timeNode([script], { cwd }));
  const [own, peer] = [times('ours.mjs', rounds), times('theirs.cjs', peerRounds)];
  const middle = (runs, key) => median(runs.map((run) => run[key]));
  return {
    Interactions: count,
    'agent-pact, CPU ms': middle(own, 'cpuMs'),
    'Pact JS, CPU ms': middle(peer, 'cpuMs'),
    'Ratio, CPU': middle(peer, 'cpuMs') / middle(own, 'cpuMs'),
    'agent-pact, wall ms': middle(own, 'wallMs'),
    'Pact JS, wall ms': middle(peer, 'wallMs'),
    'Ratio, wall': middle(peer, 'wallMs') / middle(own, 'wallMs'),
  };
}

printTable('Verifying message interactions, whole process', [
  await compare(1, 7, 7),
  await compare(1000, 5, 1),
]);
