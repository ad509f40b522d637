// Receivers' and senders' tests in one run: the sender must meet what this run records.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ROOT, run } from '../support/cli.ts';
import { projectWith } from '../support/project.ts';

const OUTDATED = 'shop was verified before billing recorded what it now expects of order';
const RENAME = 'Rename it to customerId';

const CONTRACTS = `
import { contract } from 'agent-pact';
export const reading = (type, field) =>
  contract(type, { type: 'object', properties: { [field]: { type: 'string' } }, required: [field] });
export const sends = { order: () => ({ customer_id: 'a' }), refund: () => ({ customer_id: 'a' }) };
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));`;

const vitestFile = (entry, ...parts) => `
import assert from 'node:assert';
import { test } from 'vitest';
import { describeSender } from 'agent-pact/vitest';
import { formatVerifyReport, verifySender } from 'agent-pact/testing';
import { receiver } from 'agent-pact/${entry}';
import { pause, reading, sends } from './contracts.js';
${parts.join('\n')}`;

/** A receiver's file does not name the functions that verify. */
const receiverFile = (entry, ...parts) => vitestFile(entry, ...parts).replace(/.*Sender.*/g, '');

const records = (type = 'order', { name = 'billing', from = 'shop' } = {}) => `
test('records ${type}', async () => {
  await pause(Number(process.env.PAUSE ?? 0));
  const expected = reading('${type}', process.env.FIELD);
  await receiver('${name}').expects(expected, { from: '${from}' }, () => {});
});`;
const SUITE = `describeSender('shop', { sends });`;
const CALL = `test('verifies', async () => {
  const report = await verifySender('shop', { sends });
  assert.ok(report.ok, formatVerifyReport(report));
});`;

const PLUGIN = `import { agentPact } from 'agent-pact/vitest-plugin';`;
/** Runs the files in the order of their names. */
const configWith = (plugin) => `${plugin ? PLUGIN : ''}
import { BaseSequencer } from 'vitest/node';
class ByName extends BaseSequencer {
  sort = (files) => files.toSorted((a, b) => a.moduleId.localeCompare(b.moduleId));
}
export default { plugins: [${plugin ? 'agentPact()' : ''}], test: { sequence: { sequencer: ByName } } };`;

function project(files, plugin = false) {
  const cwd = projectWith({
    'contracts.js': CONTRACTS,
    'vitest.config.js': configWith(plugin),
    ...files,
  });
  async function node(field, args, env = {}) {
    const { status, stdout, stderr } = await run(process.execPath, args, {
      cwd,
      env: { TMPDIR: cwd, NO_COLOR: '1', FIELD: field, ...env },
    });
    return { status, output: stdout + stderr };
  }
  const vitest = (field, flags = ['--maxWorkers=1'], env = {}) =>
    node(field, [join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run', ...flags], env);
  return { node, vitest, write: (name, text) => writeFileSync(join(cwd, name), text) };
}

const PASSES = { status: 0 };
const failsWith = (words) => ({ status: 1, output: expect.stringContaining(words) });

describe('with the plugin, a first run passes and a rename fails at once', () => {
  test.each([
    ['one worker', ['--maxWorkers=1'], {}],
    ['parallel workers and a slow receiver', ['--maxWorkers=3'], { PAUSE: '1000' }],
  ])('with %s', async (_, flags, env) => {
    const { vitest } = project(
      {
        'a.test.js': vitestFile('vitest', SUITE).replace(/.*receiver.*/, ''),
        'b.test.js': vitestFile('vitest', CALL).replace(/.*receiver.*/, ''),
        'c.test.js': receiverFile('vitest', records()),
      },
      true,
    );
    expect(await vitest('customer_id', flags, env)).toMatchObject(PASSES);
    const renamed = await vitest('customerId', flags, env);
    expect(renamed).toMatchObject(failsWith(RENAME));
    expect(renamed.output).toContain('2 failed | 1 passed');
  });

  test('in a chain of agents whose files both record and verify', async () => {
    const { vitest } = project(
      {
        'a.test.js': vitestFile('vitest', records('order', { name: 'shop', from: 'web' }), SUITE),
        'b.test.js': vitestFile('vitest', records(), SUITE.replace('shop', 'billing')),
        'c.test.js': receiverFile('vitest', records('order', { name: 'mail', from: 'billing' })),
      },
      true,
    );
    expect(await vitest('customer_id')).toMatchObject(PASSES);
  });
});

test('in one file, the sender comes last, and meets interactions that are new', async () => {
  const { vitest, write } = project({ 'a.test.js': vitestFile('vitest', SUITE, records()) });
  expect(await vitest('customer_id')).toMatchObject(PASSES);
  expect(await vitest('customerId')).toMatchObject(failsWith(RENAME));
  expect(await vitest('customer_id', ['-t', 'records'])).toMatchObject(PASSES);
  const refund = records('refund').replace('process.env.FIELD', "'customerId'");
  write(
    'a.test.js',
    vitestFile('vitest', SUITE, records(), refund.replace('test(', 'test.concurrent(')),
  );
  expect(await vitest('customer_id')).toMatchObject(failsWith('shop → billing  refund'));
});

describe('without the plugin', () => {
  test.each([
    ['in an earlier file', 'vitest', 'forks', SUITE],
    ['in another thread', 'testing', 'threads', CALL],
    ['earlier in the same file', 'vitest', 'forks', undefined],
    ['earlier in the same file', 'testing', 'forks', undefined],
  ])('a sender verified %s fails the receiver of %s', async (_, entry, pool, sender) => {
    const flags = ['--maxWorkers=1', `--pool=${pool}`];
    const { vitest } = project(
      sender
        ? {
            'a.test.js': vitestFile(entry, sender),
            'b.test.js': receiverFile(entry, records()),
          }
        : { 'a.test.js': vitestFile(entry, CALL, records()) },
    );
    expect(await vitest('customer_id', flags)).toMatchObject(failsWith('has no pact'));
    expect(await vitest('customer_id', flags)).toMatchObject(PASSES);
    expect(await vitest('customerId', flags)).toMatchObject(failsWith(OUTDATED));
  });
});

test.each([
  ['two files', { 'a.test.js': [CALL], 'b.test.js': [records()] }],
  ['one file', { 'a.test.js': [CALL, records()] }],
])('node:test fails too, with %s', async (_, parts) => {
  const files = Object.entries(parts).map(([name, its]) => [
    name,
    vitestFile('testing', ...its)
      .replace(/.*describeSender.*/, '')
      .replace("'vitest'", "'node:test'"),
  ]);
  const { node } = project(Object.fromEntries(files));
  const args = ['--test', '--test-concurrency=1', ...Object.keys(parts)];
  await node('customer_id', args);
  expect(await node('customer_id', args)).toMatchObject(PASSES);
  expect(await node('customerId', args)).toMatchObject(failsWith(OUTDATED));
});

test('a program that verifies again after it has recorded is left in peace', async () => {
  const { node } = project({
    'main.js': `
      import { receiver, verifySender } from 'agent-pact/testing';
      import { reading, sends } from './contracts.js';
      for (const type of ['order', 'refund']) {
        await receiver('billing').expects(reading(type, 'customer_id'), { from: 'shop' }, () => {});
        console.log((await verifySender('shop', { sends })).interactions.length);
      }`,
  });
  expect(await node('', ['main.js'])).toEqual({ status: 0, output: '1\n2\n' });
});
