import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client as Client2 } from '@modelcontextprotocol/client';
import { StdioClientTransport as Stdio2 } from '@modelcontextprotocol/client/stdio';
import { Client as Client1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as Stdio1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { createRecorder } from '../../dist/index.js';
import { expectTools, guardClient } from '../../dist/mcp.js';
import { receiver } from '../../dist/testing.js';
import { agentPact, ROOT } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { shared } from '../support/shared.ts';

const PACKAGE = join(ROOT, 'test/peers/node_modules/@modelcontextprotocol/server-filesystem');
const SERVER = join(PACKAGE, 'dist/index.js');

async function verifyOldClient(tools?: (data: string) => object, args: string[] = []) {
  const [cwd, data] = [folderWith(), folderWith({ 'a.txt': 'old' })];
  await expectTools(receiver('research-agent', { pacts: join(cwd, 'pacts') }), {
    server: 'filesystem',
    toolList: shared('data/mcp-filesystem/tools-2025.3.28.json'),
    tools: tools?.(data),
  });
  const command = [process.execPath, SERVER, data].map((word) => `'${word}'`).join(' ');
  return agentPact(['verify', '--sender', 'filesystem', '--mcp', '--command', command, ...args], {
    cwd,
  });
}

test('a client of 2025.3.28 meets exactly one break in 2025.11.25: the new minItems', async () => {
  expect(JSON.parse(readFileSync(join(PACKAGE, 'package.json'), 'utf8')).version).toBe(
    '2025.11.25',
  );
  const { status, json } = await verifyOldClient(undefined, ['--json']);
  expect([status, json.interactions.length]).toEqual([1, 11]);
  expect(json.interactions.filter(({ ok }) => !ok)).toMatchObject([
    {
      type: 'read_multiple_files',
      samples: 0,
      proof: { verdict: 'breaking', witness: { paths: [] } },
      findings: [{ code: 'too-few-items', path: '/paths' }],
    },
  ]);
});

test("calling directory_tree fails verification with the server's own error", async () => {
  const tools = (path: string) => ({
    directory_tree: { examples: [{ path }] },
    list_directory: { examples: [{ path }] },
  });
  const { status, stdout } = await verifyOldClient(tools, ['--call', '*']);
  expect(status).toBe(1);
  expect(stdout).toMatch(/✗ .*directory_tree\n.*\n.*Output validation error/);
  expect(stdout).toMatch(/✓ .*list_directory\n +1 sample passed/);
});

test.each([
  ['1', Client1, Stdio1, {}],
  ['2', Client2, Stdio2, { versionNegotiation: { mode: 'auto' } }],
])(
  'with SDK %s, the guard stops edit_file with dry_run before the file changes',
  async (_major, Client, Stdio, options) => {
    const [cwd, data] = [folderWith(), folderWith({ 'a.txt': 'old' })];
    const recorder = createRecorder({ dir: join(cwd, 'traffic') });
    const transport = new Stdio({
      command: process.execPath,
      args: [SERVER, data],
      stderr: 'ignore',
    });
    const client = new Client({ name: 'research-agent', version: '1' }, options);
    await client.connect(guardClient(transport, { server: 'filesystem', recorder }));
    onTestFinished(() => client.close());
    const path = join(data, 'a.txt');
    const edit = (more) =>
      client.callTool({
        name: 'edit_file',
        arguments: { path, edits: [{ oldText: 'old', newText: 'new' }], ...more },
      });

    await expect(edit({ dry_run: true })).rejects.toThrow('Rename it to dryRun.');
    expect(readFileSync(path, 'utf8')).toBe('old');
    await edit({});
    expect(readFileSync(path, 'utf8')).toBe('new');

    await recorder.close();
    const command = `'${process.execPath}' '${SERVER}' '${data}'`;
    await agentPact(['verify', '--sender', 'filesystem', '--mcp', '--command', command], { cwd });
    expect((await agentPact(['replay', 'traffic', '--json'], { cwd })).json).toMatchObject({
      ok: true,
      messages: 2,
    });
  },
);
