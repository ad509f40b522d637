import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { expectTools } from '../../dist/mcp.js';
import { receiver } from '../../dist/testing.js';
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

async function verify(...flags: string[]) {
  const cwd = folderWith();
  await expectTools(receiver('shop', { pacts: join(cwd, 'pacts') }), {
    server: 'billing',
    toolList: [quote],
    tools: { quote: { examples: [{ sku: 'a' }] } },
  });
  const args = ['verify', '--sender', 'billing', '--mcp', '--call', 'quote', '--json', ...flags];
  const { status, json } = await agentPact(args, { cwd });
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

test.each([
  ['stdio', [0]],
  ['noisy', [1, expect.stringMatching(/standard output.*quoting/)]],
])('a Python server on standard streams: %s', async (mode, expected) => {
  expect(await verify('--command', `'${PYTHON}' '${SERVER}' ${mode}`)).toEqual(expected);
});
