import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentPact, ROOT } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { serve } from '../support/http-server.ts';
import { pactOf } from '../support/pacts.ts';

const PLUGIN = readFileSync(join(ROOT, 'test/support/pact-plugin.js'), 'utf8');
const names = { name: 'shout', version: '0.0.1' };
const greeting = { contents: { content: 'HELLO', contentType: 'text/x-shout', encoded: false } };
const common = { description: 'a greeting', pluginConfiguration: { shout: { isLoud: true } } };
const message = { type: 'Asynchronous/Messages', ...common, ...greeting };
const call = {
  type: 'Synchronous/Messages',
  ...common,
  key: '1',
  transport: 'horn',
  request: greeting,
  response: [greeting],
};

function verify(interaction: object, args: string[], { plugin = PLUGIN, horn = '' } = {}) {
  const pact = pactOf('billing', 'shop', [interaction]);
  const cwd = folderWith({
    'pacts/p.json': { ...pact, metadata: { ...pact.metadata, plugins: [names] } },
    'plugins/shout/plugin.mjs': plugin,
    'plugins/shout/pact-plugin.json': {
      ...names,
      manifestVersion: 1,
      pluginInterfaceVersion: 1,
      executableType: 'exec',
      entryPoint: 'plugin.mjs',
    },
  });
  chmodSync(join(cwd, 'plugins/shout/plugin.mjs'), 0o755);
  const env = { PACT_PLUGIN_DIR: join(cwd, 'plugins'), HORN_PORT: horn };
  return agentPact(['verify', '--sender', 'shop', ...args], { cwd, env });
}

test.for([message, call])('the plugin judges what a command makes for $type', async (shape) => {
  const sometimes = `grep -q '"sample":3' && echo hey || echo HEY`;
  const { json } = await verify(shape, ['--command', sometimes, '--samples', '6', '--json']);
  expect(json.interactions).toMatchObject([
    { samples: 6, failed: 1, findings: [{ message: 'does not match the pact: too quiet.' }] },
  ]);
});

test("a plugin's transport is given the provider's address", async () => {
  const url = await serve((_request, response) => void response.end());
  expect((await verify(call, ['--url', url], { horn: new URL(url).port })).status).toBe(0);
  expect(await verify(call, ['--url', url])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('no horn'),
  });
});

test('a plugin that does not start is no pass', async () => {
  const { status, stderr } = await verify(message, ['--command', 'echo HELLO'], {
    plugin: '#!/bin/false',
  });
  expect([status, stderr]).toEqual([2, expect.stringContaining('it uses a plugin')]);
});
