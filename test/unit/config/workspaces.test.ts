import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { replay } from '../../../src/checks/replay/replay.ts';
import { loadConfig } from '../../../src/config/load-config.ts';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';

afterEach(() => void vi.unstubAllEnvs());

/** Makes the folder `repo/apps/a` among these files the current one. */
function inWorkspace(files: Record<string, unknown>): string {
  const before = process.cwd();
  process.chdir(join(folderWith({ 'repo/apps/a/package.json': {}, ...files }), 'repo/apps/a'));
  onTestFinished(() => process.chdir(before));
  return resolve('../..');
}

const GIT = { 'repo/.git': 'gitdir: elsewhere' };
const EXPECT =
  'expect --sender a --receiver b --type t --schema schema.json --example example.json';
const MESSAGE = {
  'repo/apps/a/schema.json': {
    type: 'object',
    properties: { n: { type: 'number' }, m: { type: 'number' } },
  },
  'repo/apps/a/example.json': { n: 1 },
};

test("a shared file's paths start at the file, and default folders at the workspace", async () => {
  const root = inWorkspace({ ...GIT, 'repo/agent-pact.yml': 'pacts: all\ncontracts: c.js' });
  const { pacts, schemas, contracts } = await loadConfig();
  expect([pacts, schemas, contracts!].map((path) => resolve(path))).toEqual(
    ['all', 'apps/a/schemas', 'c.js'].map((path) => join(root, path)),
  );
  vi.stubEnv('AGENT_PACT_PACTS', 'variable');
  expect((await loadConfig()).pacts).toBe('variable');
  expect((await loadConfig({ pacts: 'given' })).pacts).toBe('given');
});

test.each([
  ['above the repository', { ...GIT, 'agent-pact.yaml': 'pacts: far' }],
  ['above, outside any repository', { 'repo/agent-pact.yaml': 'pacts: far' }],
  [
    'behind a nearer one',
    { ...GIT, 'repo/agent-pact.yaml': 'pacts: far', 'repo/apps/a/agent-pact.yaml': '' },
  ],
])('a file %s is not read', async (_where, files) => {
  inWorkspace(files);
  expect((await loadConfig()).pacts).toBe('pacts');
});

test("a shared file's command runs beside it, and a flag's in the workspace", async () => {
  const root = inWorkspace({
    ...GIT,
    ...MESSAGE,
    'repo/agent-pact.yaml': 'pacts: all\nsenders: { a: { command: cat made.json, samples: 1 } }',
    'repo/made.json': { n: 1 },
    'repo/apps/a/made.json': { n: 'one' },
  });
  expect((await agentPact(EXPECT.split(' '))).stderr).toBe('');
  expect(existsSync(join(root, 'all'))).toBe(true);
  const verify = async (...flags: string[]) =>
    (await agentPact(['verify', '--sender', 'a', ...flags])).status;
  expect(await verify()).toBe(0);
  expect(await verify('--command', 'cat made.json')).toBe(1);
  expect(await verify('--config', '../../agent-pact.yaml')).toBe(1);
}, 60_000);

test("replay's waivers add to the file's, and the file's contracts are loaded", async () => {
  const waiver = (path: string) => ({
    from: 'a',
    to: 'b',
    type: 't',
    code: 'wrong-type',
    path,
    reason: 'known',
    expires: '2999-01-01',
  });
  inWorkspace({
    ...GIT,
    ...MESSAGE,
    'repo/agent-pact.yaml': { waivers: [waiver('/n')] },
    'repo/other.yaml': { contracts: 'none.mjs' },
    'repo/none.mjs': 'export const n = 1;',
    'repo/apps/a/traffic.jsonl': {
      time: '2026-01-01T00:00:00Z',
      from: 'a',
      to: 'b',
      type: 't',
      body: { n: 'x', m: 'y' },
    },
  });
  await agentPact(EXPECT.split(' '));
  expect((await replay('traffic.jsonl')).ok).toBe(false);
  expect((await replay('traffic.jsonl', { waivers: [waiver('/m')] })).ok).toBe(true);
  for (const line of [
    'replay traffic.jsonl',
    'verify --sender a --command true',
    'verify-receiver --receiver b',
  ]) {
    const { stderr } = await agentPact(`${line} --config ../../other.yaml`.split(' '));
    expect(stderr).toContain('none.mjs: exports no contract');
  }
}, 60_000);
