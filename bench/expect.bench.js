import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { printTable, ROOT, scratchFolder, timeNode } from './measure.js';

// Records message interactions as Pact V4, whole process. `node bench/expect.bench.js 100` is a quick look,
// and `--ours` leaves out Pact JS, which needs a long time for 1,000.
const COUNT = Number(process.argv.find((argument) => /^\d+$/.test(argument)) ?? 1000);

const SHARED = `
const example = { customerId: 'c-1', amount: 12.5, currency: 'EUR', lines: [{ sku: 'tea', quantity: 2 }] };
const handle = (message) => message.lines.length;
const types = Array.from({ length: ${COUNT} }, (_, index) => 'billing.request.' + index);`;

const ours = (entry, loop) => `
import { contract } from 'agent-pact';
import { receiver } from 'agent-pact/${entry}';
import { z } from 'zod';
${SHARED}
const invoiceWith = (fields) => z.object({
  customerId: z.string(),
  amount: z.number(),
  currency: z.string(),
  lines: z.array(z.object({ sku: z.string(), quantity: z.int() })).min(1),
  ...fields,
});
const Invoice = invoiceWith();
const record = (type, schema = Invoice, body = example) =>
  receiver('billing').expects(contract(type, schema), { from: 'orchestrator', examples: [body] }, handle);
${loop}`;

const PACT_JS = `
import pact from '@pact-foundation/pact';
${SHARED}
const { like, eachLike, integer } = pact.MatchersV3;
const consumer = new pact.PactV4({ consumer: 'billing', provider: 'orchestrator', dir: 'pacts', logLevel: 'error' });
const content = like({ ...example, lines: eachLike({ sku: 'tea', quantity: integer(2) }) });
for (const type of types) {
  await consumer
    .addAsynchronousInteraction()
    .expectsToReceive(type, (message) => message.withJSONContent(content))
    .executeTest(pact.v4SynchronousBodyHandler(handle));
}`;

// With threads, the workers' time is counted in the one process.
const VITEST = [
  join(ROOT, 'node_modules/vitest/vitest.mjs'),
  'run',
  '--pool=threads',
  '--reporter=dot',
];

function record(code, { file = 'record.js', args = [file] } = {}) {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(ROOT, join(cwd, 'node_modules/agent-pact'));
  for (const name of ['zod', 'vitest', '@pact-foundation']) {
    symlinkSync(join(ROOT, 'node_modules', name), join(cwd, 'node_modules', name));
  }
  writeFileSync(join(cwd, 'package.json'), '{"type":"module"}');
  // An installed package is not transformed by Vite, but a linked one would be.
  writeFileSync(
    join(cwd, 'vitest.config.js'),
    'export default { test: { server: { deps: { external: [/dist/] } } } };',
  );
  writeFileSync(join(cwd, file), code);
  const { cpuMs, wallMs } = timeNode(args, { cwd });
  const pact = JSON.parse(readFileSync(join(cwd, 'pacts/billing-orchestrator.json'), 'utf8'));
  const written = pact.interactions.length;
  if (written !== COUNT) throw new Error(`${written} of ${COUNT} interactions were written`);
  return { cpuMs, wallMs };
}

const runs = {
  'agent-pact, one schema': record(
    ours('testing', 'for (const type of types) await record(type);'),
  ),
  'agent-pact, a schema object each': record(
    ours('testing', 'for (const type of types) await record(type, invoiceWith());'),
  ),
  'agent-pact, a different schema each': record(
    ours(
      'testing',
      `for (const type of types)
        await record(type, invoiceWith({ [type]: z.string() }), { ...example, [type]: 'a' });`,
    ),
  ),
  'agent-pact, a vitest test each': record(
    ours(
      'vitest',
      `import { test } from 'vitest'; for (const type of types) test(type, () => record(type));`,
    ),
    { file: 'record.test.js', args: VITEST },
  ),
};
const peer = process.argv.includes('--ours') ? undefined : record(PACT_JS);

printTable(
  `Recording ${COUNT} interactions`,
  Object.entries({ ...runs, ...(peer && { 'Pact JS': peer }) }).map(([way, { cpuMs, wallMs }]) => ({
    way,
    'CPU s': cpuMs / 1000,
    'wall s': wallMs / 1000,
    ...(peer && { 'times faster, by CPU': peer.cpuMs / cpuMs }),
  })),
);
