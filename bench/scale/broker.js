// The broker runs in the measuring process. So a command's wall time includes the broker's work and
// its CPU time does not, while for a series of commands the CPU time and the memory are the broker's.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { databaseWith, emptyBroker, fleet, pactOf, schemaOf } from '../broker/fleet.js';
import { times, writeFiles } from '../inputs.js';
import { CLI } from '../measure.js';

const agentPact = (line, options) =>
  promisify(execFile)(process.execPath, [CLI, ...line.split(' ')], {
    maxBuffer: 2 ** 28,
    ...options,
  });

const occurrences = (text, words) => text.split(words).length - 1;

/** Commands that run in turn on a fleet. Each comes with words that it has to print. */
function series(name, commands) {
  return {
    name: `${name} (${commands.length} commands)`,
    covers: commands.map(([line]) => `agent-pact ${line.split(' ')[0]}`),
    size: 3,
    unit: 'agents',
    async prepare(size) {
      const { url, env } = await fleet(size, 1, { webhookHost: ['127.0.0.1'] });
      return async () => {
        for (const [line, words] of commands) {
          const { stdout } = await agentPact(line.replace('URL', url), { env });
          assert.ok(stdout.includes(words.replace('LAST', size - 1)), stdout);
        }
      };
    },
  };
}

function question(name, line, { size, unit, fill }) {
  return {
    name,
    covers: [`agent-pact ${line.split(' ')[0]}`],
    size,
    unit,
    prepare: async (routes) => ({
      args: line.split(' '),
      env: (await fill(routes)).env,
      check: (stdout) => assert.equal(occurrences(stdout, 'proved    every message'), routes),
    }),
  };
}

function publishing(name, unit, size, filesOf) {
  return {
    name,
    covers: ['agent-pact publish'],
    size,
    unit,
    async prepare(amount, folder) {
      const types = times(amount, (n) => `task.${n}`);
      const schemas = types.map((type) => [
        `schemas/hub/sends/${type}.schema.json`,
        schemaOf(type).schema,
      ]);
      writeFiles(folder, Object.fromEntries([...schemas, ...filesOf(types)]));
      const { env, call } = await emptyBroker();
      async function check() {
        const stored = await call('GET', '/pacticipants/hub/versions/1/agent-pact');
        assert.equal(stored.schemas.length, amount);
      }
      return { args: ['publish', '--version', '1', '--branch', 'main'], env, check };
    },
  };
}

function maintenance(command, prepare) {
  return {
    name: `agent-pact ${command}`,
    size: 200,
    unit: 'versions',
    prepare: async (size, folder) => prepare(await databaseWith(size, folder), size, folder),
  };
}

const DEPLOY = 'can-i-deploy -a orchestrator -e 1 --to-environment prod';
const PLACE = '-a orchestrator --environment prod';
const HOOK = '--uuid 0123456789abcdef';

export default [
  publishing('agent-pact publish', 'pacts and schemas', 5, (types) =>
    types.map((type, n) => [`pacts/${n}.json`, pactOf('hub', `worker-${n}`, [type])]),
  ),
  publishing('agent-pact publish, one pact in many files', 'files and schemas', 10, (types) =>
    types.map((type, n) => [`pacts/${n}.json`, pactOf('hub', 'worker', [type])]),
  ),
  question('agent-pact can-i-deploy, nothing proved yet', DEPLOY, {
    size: 5,
    unit: 'counterparts',
    fill: (routes) => fleet(routes),
  }),
  question('agent-pact can-i-merge, nothing proved yet', 'can-i-merge -a orchestrator -e 1', {
    size: 10,
    unit: 'types',
    fill: (routes) => fleet(2, routes / 2),
  }),
  {
    name: 'agent-pact can-i-deploy, after replays of a growing recording',
    covers: ['agent-pact can-i-deploy'],
    size: 100,
    unit: 'replays',
    async prepare(size) {
      const { env, call } = await fleet(1);
      const path = '/agent-pact/environments/prod/replay-summaries';
      const [summary] = (await call('GET', path)).summaries;
      const summaries = times(size, (n) => ({
        ...summary,
        window: { ...summary.window, end: new Date(Date.now() - (size - n) * 100) },
        messages: 20_001 - size + n,
      }));
      await call('POST', path, { summaries });
      return {
        args: DEPLOY.split(' '),
        env,
        check: (stdout) => assert.match(stdout, /20,000 messages/),
      };
    },
  },
  series('record-*', [
    [`record-deployment ${PLACE} -e 1 --application-instance blue`, 'is deployed'],
    [`record-undeployment ${PLACE} --application-instance blue`, 'no longer deployed'],
    [`record-release ${PLACE} -e 1`, 'is released'],
    [`record-support-ended ${PLACE} -e 1`, 'no longer supported'],
    [`cancel-reservation ${PLACE} -e 1`, 'has no reservation'],
  ]),
  series('list-* and describe-*', [
    ['list-pacticipants', 'worker-LAST'],
    ['list-latest-pact-versions', 'worker-LAST'],
    ['list-environments', 'prod'],
    ['describe-environment --name prod', 'worker-LAST'],
    ['describe-pacticipant --name orchestrator', 'main'],
    ['describe-version -a orchestrator', 'main'],
  ]),
  series('create-*, update-* and delete-*', [
    ['create-environment --name lab', 'Created'],
    ['update-environment --name lab --display-name Laboratory', 'Updated'],
    ['delete-environment --name lab', 'Deleted'],
    ['create-or-update-pacticipant --name orchestrator --display-name Hub', 'Updated'],
    ['create-or-update-version -a orchestrator -e 2 --branch next', 'Saved'],
    ['create-version-tag -a orchestrator -e 2 -t beta', 'Tagged'],
    ['delete-version-tag -a orchestrator -e 2 -t beta', 'Took'],
    ['delete-branch -a orchestrator --branch next', 'Deleted'],
    ['create-webhook URL/hook --contract-published', 'Saved'],
    [
      `create-or-update-webhook URL/pacts/provider/orchestrator/for-verification ${HOOK} --contract-published --consumer worker-2`,
      'Saved',
    ],
    [`test-webhook ${HOOK}`, 'was delivered'],
    [`delete-webhook ${HOOK}`, 'Deleted'],
  ]),
  {
    name: 'tokens and the audit (5 commands)',
    covers: ['create-token', 'trust-repository', 'list-tokens', 'revoke-token', 'audit'].map(
      (command) => `agent-pact ${command}`,
    ),
    size: 3,
    unit: 'agents',
    async prepare(size) {
      const { env } = await fleet(size, 1, { writeToken: 'administrator' });
      const run = async (line) => JSON.parse((await agentPact(`${line} --json`, { env })).stdout);
      return async () => {
        const { id, covered } = await run('create-token --team workers --agent worker-*');
        assert.equal(covered.length, size);
        await run('trust-repository --team workers --agent worker-* --github 7');
        await run(`revoke-token ${id}`);
        assert.equal((await run('list-tokens')).tokens.length, 2);
        assert.equal((await run('audit')).events.at(-1).action, 'revoke-token');
      };
    },
  },
  {
    name: 'startBroker: each page, nothing proved yet',
    covers: ['startBroker'],
    size: 3,
    unit: 'agents',
    async prepare(size) {
      const { url } = await fleet(size);
      const last = `worker-${size - 1}`;
      const pair = `consumer=${last}&provider=orchestrator`;
      const pages = [
        `?q=${last}`,
        `agents?q=${last}`,
        `matrix?pairsPage=${size}`,
        `matrix?agent=orchestrator&pairsPage=${size}`,
        `contracts?q=${last}`,
        `drift?q=${last}`,
        `route?from=orchestrator&to=${last}&type=task.${size - 1}.0`,
        `contract?${pair}`,
        `check?${pair}&consumerVersion=1`,
      ];
      return async () => {
        for (const page of pages) {
          const response = await fetch(`${url}/ui/${page}`);
          assert.ok(response.ok && (await response.text()).includes('worker-'), page);
        }
      };
    },
  },
  maintenance('broker', (db) => ({
    args: ['broker', '--port', '0', '--db', db],
    async drive(child) {
      const url = String(await once(child.stdout, 'data')).replace(/.* on |\n/g, '');
      const asked = 'pacticipant=fleet-0-agent&version=old-0&environment=staging';
      assert.ok((await fetch(`${url}/can-i-deploy?${asked}`)).ok);
      child.kill();
    },
  })),
  maintenance('broker export', (db, size, folder) => ({
    args: ['broker', 'export', 'all.jsonl', '--db', db],
    check: () => assert.ok(statSync(join(folder, 'all.jsonl')).size > size * 1000),
  })),
  maintenance('broker import', async (db, size, cwd) => {
    await agentPact(`broker export all.jsonl`, { cwd, env: { AGENT_PACT_DB: db } });
    async function check() {
      const { stdout } = await agentPact('broker clean --dry-run --json --db copy.sqlite', { cwd });
      assert.equal(JSON.parse(stdout).versions, size - 20);
    }
    return { args: ['broker', 'import', 'all.jsonl', '--db', 'copy.sqlite'], check };
  }),
  {
    name: 'agent-pact broker import --from-pact-broker',
    covers: ['agent-pact broker import'],
    size: 3,
    unit: 'agents',
    prepare: async (size) => ({
      args: ['broker', 'import', '--from-pact-broker', (await fleet(size, 1)).url, '--json'],
      // The copy has no schemas, so its answers may differ.
      status: 1,
      check: (stdout) => assert.ok(JSON.parse(stdout).added.agents > size),
    }),
  },
  maintenance('broker clean', (db, size) => ({
    args: ['broker', 'clean', '--json', '--db', db],
    check: (stdout) => assert.equal(JSON.parse(stdout).versions, size - 20),
  })),
];
