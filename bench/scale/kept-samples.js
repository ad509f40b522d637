// The broker runs in the measuring process, so its work is part of each wall time.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { writeFiles } from '../inputs.js';
import { CLI, ROOT } from '../measure.js';

const CONTRACTS = `
import { z } from 'zod';
import { contract } from '${pathToFileURL(join(ROOT, 'dist/index.js')).href}';
export const order = contract('order', z.object({ total: z.number() }).refine(({ total }) => total >= 0));`;

/** A broker that keeps `samples` different orders of shop, and the pact of billing 1. */
async function brokerWith(samples, folder) {
  const { startBroker } = await import('../../dist/broker.js');
  const testing = await import('../../dist/testing.js');
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  writeFiles(folder, { 'contracts.mjs': CONTRACTS });
  const contracts = await import(pathToFileURL(join(folder, 'contracts.mjs')));
  const { url: baseUrl } = await startBroker({ port: 0, db: ':memory:' });
  const pacts = join(folder, 'pacts');
  await testing.receiver('billing', { pacts }).expects(contracts.order, { from: 'shop' }, () => {});
  const publish = `publish --agent billing --version 1 --branch main -b ${baseUrl}`;
  await promisify(execFile)(process.execPath, [CLI, ...publish.split(' ')], { cwd: folder });
  await testing.verifySender('shop', {
    schemas: join(folder, 'schemas'),
    sends: { order: { produce: ({ sample }) => ({ total: sample }), samples } },
    broker: { baseUrl, version: '1', branch: 'main', publish: true },
  });
  return { ...testing, baseUrl, contracts: [contracts.order] };
}

export default [
  {
    name: 'verifyReceiver',
    covers: ['verifyReceiver', 'formatReceiverReport'],
    size: 5,
    unit: 'kept samples',
    async prepare(size, folder) {
      const { baseUrl, contracts, ...testing } = await brokerWith(size, folder);
      return async () => {
        const broker = { baseUrl, version: '1', publish: true };
        const report = await testing.verifyReceiver('billing', { contracts, broker });
        assert.match(testing.formatReceiverReport(report), new RegExp(`${size} kept .* passed`));
      };
    },
  },
  {
    name: 'agent-pact verify-receiver',
    size: 5,
    unit: 'kept samples',
    async prepare(size, folder) {
      const { baseUrl } = await brokerWith(size, folder);
      const flags = `--receiver billing --receiver-version 1 --contracts contracts.mjs --publish --json`;
      return {
        args: ['verify-receiver', ...flags.split(' '), '-b', baseUrl],
        check: (stdout) => assert.equal(JSON.parse(stdout).routes[0].samples, size),
      };
    },
  },
];
