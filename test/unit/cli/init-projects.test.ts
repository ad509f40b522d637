import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { agentPact, CLI, ROOT, run } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { projectWith } from '../../support/project.ts';

const HOSTILE = "-it's `$(x)`";
const TRAFFIC = Array.from({ length: 30 }, (_, n) => [
  { from: 'shop', to: 'orders', type: 'get', body: { plan: n % 2 ? 'canary' : 'canaries', n } },
  { from: 'orders', to: 'shop', type: 'get.result', body: { kind: 'canary', note: null } },
  { from: 'shop', to: 'mail', type: HOSTILE, body: { to: `canary${n}@example.com` } },
])
  .flat()
  .map((message) => `${JSON.stringify(message)}\n`)
  .join('');
const PACTS = ['mail-shop.json', 'orders-shop.json', 'shop-orders.json'];

const initFrom = (cwd: string) =>
  agentPact(['init', '--from', '-', '--json'], { cwd, input: TRAFFIC });
const read = (cwd: string, file: string) => readFileSync(join(cwd, file), 'utf8');
const pactsIn = (cwd: string) =>
  readdirSync(join(cwd, 'pacts')).filter((name) => /^[^.].*\.json$/.test(name));

test('traffic gives schemas and tests that pass, without one of its values', async () => {
  const cwd = projectWith();
  const { created } = (await initFrom(cwd)).json;
  expect(created.filter((file) => read(cwd, file).includes('canar'))).toEqual([]);
  const vitest = [join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run'];
  expect(await run(process.execPath, vitest, { cwd })).toMatchObject({ status: 0 });
  expect(pactsIn(cwd)).toEqual(PACTS);
  const replayed = await agentPact(['replay', '-', '--json'], { cwd, input: TRAFFIC });
  expect(replayed.json).toMatchObject({ outcome: 'holds', unmatched: 0 });

  const schema = 'schemas/orders/sends/get.result.schema.json';
  expect(JSON.parse(read(cwd, schema)).properties.note).toEqual({});
  writeFileSync(join(cwd, schema), '{"type":"object"}');
  expect((await initFrom(cwd)).json.created).toEqual([]);
  expect(read(cwd, schema)).toBe('{"type":"object"}');
});

test('--agent takes the routes of one agent, under its configured name, and never the user', async () => {
  const cwd = folderWith({ 'agent-pact.yaml': 'replay: { names: { orders: store } }' });
  const asked = { from: 'user', to: 'store', type: 'user.message', body: 'Hello' };
  const input = `${TRAFFIC}${JSON.stringify(asked)}\n`;
  const init = (agent) =>
    agentPact(['init', '--from', '-', '--agent', agent, '--json'], { cwd, input });
  expect((await init('orders')).json.error).toContain('It has mail, shop, store.');
  const { created } = (await init('store')).json;
  expect(created.filter((file) => /^(schemas|contracts)/.test(file))).toEqual([
    'schemas/store/sends/get.result.schema.json',
    'contracts/store.receiver.test.ts',
  ]);
  expect(read(cwd, 'contracts/store.receiver.test.ts')).not.toContain('user');
});

test('no traffic is an error, and writes nothing', async () => {
  const cwd = folderWith();
  expect((await agentPact(['init', '--from', '-'], { cwd })).status).toBe(2);
  expect(readdirSync(cwd)).toEqual([]);
});

test('a project that uses node:test gets tests for it', async () => {
  const cwd = projectWith({ 'package.json': { scripts: { test: 'node --test' } } });
  const { json } = await agentPact(['init', '--json'], { cwd });
  expect(json.created).not.toContain('vitest.config.mts');
  expect(await run('sh', ['-c', json.next.at(-1)], { cwd })).toMatchObject({ status: 0 });
  expect(pactsIn(cwd)).toEqual(['billing-agent-orchestrator.json']);
});

test('a Python project gets commands, or pytest, and no package.json', async () => {
  const command = `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n`;
  const cwd = folderWith({ 'requirements.txt': 'langgraph', 'node_modules/.keep': '' });
  writeFileSync(join(cwd, 'agent-pact'), command, { mode: 0o755 });
  const { json } = await initFrom(cwd);
  const env = { PATH: `${cwd}:${process.env.PATH}` };
  expect(await run('sh', ['-c', json.next[0]], { cwd, env })).toMatchObject({ status: 0 });
  expect([pactsIn(cwd), existsSync(join(cwd, 'package.json'))]).toEqual([PACTS, false]);

  const other = folderWith({ 'pyproject.toml': '[tool.pytest.ini_options]' });
  expect((await initFrom(other)).json.created).toContain('contracts/test_contracts.py');
});

test("a workspace's package keeps the root's configuration, runner and package manager", async () => {
  const cwd = folderWith({
    '.git/HEAD': '',
    'agent-pact.yaml': 'schemas: shared',
    'pnpm-workspace.yaml': 'packages: [agents/*]',
    'package.json': { devDependencies: { jest: '29' } },
    'agents/shop/package.json': {},
  });
  const { json } = await initFrom(join(cwd, 'agents/shop'));
  expect(json).toMatchObject({
    runner: 'jest',
    kept: ['../../agent-pact.yaml'],
    next: ['pnpm test'],
  });
  expect(statSync(join(cwd, 'shared/shop/sends')).isDirectory()).toBe(true);
  const workflow = parse(read(cwd, '.github/workflows/contracts-agents-shop.yml'));
  expect(workflow.defaults.run['working-directory']).toBe('agents/shop');
  expect(workflow.jobs.test.steps[2].run).toContain('pnpm install');
});

test('on GitLab the jobs are a file to include', async () => {
  const cwd = folderWith({ '.gitlab-ci.yml': 'stages: [build]\n' });
  const { json } = await agentPact(['init', '--json'], { cwd });
  expect(json.hints).toEqual([expect.stringContaining('- local: .gitlab/contracts.yml')]);
  expect([read(cwd, '.gitlab-ci.yml'), existsSync(join(cwd, '.github'))]).toEqual([
    'stages: [build]\n',
    false,
  ]);
  expect(parse(read(cwd, '.gitlab/contracts.yml')).contracts).toMatchObject({
    stage: '.post',
    script: [
      'npx vitest run',
      expect.stringContaining('agent-pact publish'),
      expect.stringContaining('--markdown comment.md'),
    ],
  });
});
