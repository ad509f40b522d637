import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { expectTools } from '../../dist/mcp.js';
import { receiver } from '../../dist/testing.js';
import { startTestBroker } from '../support/broker.ts';
import { agentPact, ROOT } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { objectWith } from '../support/pacts.ts';

const PYTHON = process.env.TEST_PYTHON ?? 'python3';
const SERVER = join(ROOT, 'test/peers/billing-mcp-server.py');

const quote = {
  name: 'quote',
  inputSchema: objectWith(
    {
      sku: { type: 'string' },
      speed: { enum: ['slow', 'fast'] },
      note: { type: ['string', 'null'] },
    },
    { required: ['sku'] },
  ),
  outputSchema: objectWith({ price: { type: 'number' } }),
};

async function project() {
  const cwd = folderWith();
  await expectTools(receiver('shop', { pacts: join(cwd, 'pacts') }), {
    server: 'billing',
    toolList: [quote],
    tools: { quote: { examples: [{ sku: 'a' }] } },
  });
  return cwd;
}

const VERIFY = ['verify', '--sender', 'billing', '--mcp', '--call', 'quote', '--json'];
const command = (mode: string) => ['--command', `'${PYTHON}' '${SERVER}' ${mode}`];

async function verify(...flags: string[]) {
  const { status, json } = await agentPact([...VERIFY, ...flags], { cwd: await project() });
  return [status, ...json.notices, ...json.interactions[0].findings.map(({ message }) => message)];
}

test('a Python server that pings holds over HTTP, until a variant finds its crash on None', async () => {
  const server = spawn(PYTHON, [SERVER, 'http'], { stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void server.kill('SIGKILL'));
  const url = `http://127.0.0.1:${Number(await once(server.stdout, 'data'))}/mcp`;
  expect(await verify('--url', url)).toEqual([0]);
  expect(await verify('--url', url, '--call-variants')).toEqual([
    1,
    expect.stringMatching(/\/note null.*NoneType/),
  ]);
});

test('a Python tool that prints to standard output is broken', async () => {
  expect(await verify(...command('noisy'))).toEqual([
    1,
    expect.stringMatching(/standard output.*quoting/),
  ]);
});

test('a break of the protocol before any call closes the gate, even after a pass', async () => {
  const flags = ['--command', `echo hello; ${command('stdio')[1]}`];
  const [cwd, { url }] = [await project(), await startTestBroker()];
  const run = async (...args: string[]) =>
    (await agentPact([...args, '--broker-base-url', url], { cwd })).status;
  const publishing = [...VERIFY, '--publish', '--provider-version', '1'];
  const gate = () => run('can-i-deploy', '-a', 'shop', '-e', '1', '-a', 'billing', '-e', '1');
  await run('publish', 'pacts', '--consumer-app-version', '1', '--branch', 'main');
  expect([await run(...publishing, ...command('stdio')), await gate()]).toEqual([0, 0]);
  expect([await run(...publishing, ...flags), await gate()]).toEqual([1, 1]);
});
