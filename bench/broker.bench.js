// The broker under the shared load tool, with durable commits, a team's token and the audit:
// on each database, with 500 versions
// and with 200,000. Times are also given in bare HTTP round trips, which the tool measures beside them.
// With 20 agents the tool asks each question three times, and a kept answer serves two of them. With
// 60 it repeats none.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { build } from 'rolldown';
import { fillHistory } from './broker/history.js';
import { measureHomePage } from './broker/home-page.js';
import { CLI, printTable, ROOT, scratchFolder, SHARED } from './measure.js';

const LOADED_VERSIONS = 500;
const folder = scratchFolder();
const ADMINISTRATOR_TOKEN = 'administrator';
const node = (args, variables) =>
  spawn(process.execPath, args, {
    stdio: ['ignore', 'pipe', 'inherit'],
    env: { ...process.env, ...variables },
  });

async function teamToken(url) {
  const response = await fetch(`${url}/agent-pact/tokens`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', authorization: `Bearer ${ADMINISTRATOR_TOKEN}` },
    body: JSON.stringify({ team: 'fleet', agents: ['fleet-*'] }),
  });
  return (await response.json()).token;
}

/** The tests' own PostgreSQL, compiled because Node 20 runs no TypeScript. */
async function startPostgres() {
  const file = join(folder, 'postgres.mjs');
  const input = join(ROOT, 'test/support/postgres.ts');
  await build({ input, platform: 'node', external: ['pg-native'], output: { file } });
  return (await import(pathToFileURL(file))).startPostgres({ fsync: true });
}

async function withBroker(db, work) {
  const started = performance.now();
  const broker = node([CLI, 'broker', '--port', '0', '--db', db], {
    AGENT_PACT_WRITE_TOKEN: ADMINISTRATOR_TOKEN,
  });
  try {
    for await (const line of createInterface(broker.stdout)) {
      return await work(line.replace(/.* on /, ''), performance.now() - started);
    }
    throw new Error('The broker did not start.');
  } finally {
    if (broker.kill()) await once(broker, 'exit');
  }
}

async function measure(database, db, versions, agents = 20) {
  await withBroker(db, () => {});
  const each = Math.floor(LOADED_VERSIONS / agents);
  if (versions > LOADED_VERSIONS) await fillHistory(db, versions - LOADED_VERSIONS);
  return withBroker(db, async (url, startMs) => {
    const load = node(
      [
        '--import',
        join(ROOT, 'bench/broker/as-team.js'),
        join(SHARED, 'tools/broker-load.mjs'),
        url,
        `--agents=${agents}`,
        `--versions=${each}`,
      ],
      { ADMINISTRATOR_TOKEN, TEAM_TOKEN: await teamToken(url) },
    );
    const times = JSON.parse(await text(load.stdout));
    const cell = (ms) => `${ms} (${(ms / times.bareRoundTrip).toFixed(1)})`;
    return {
      database,
      versions,
      agents,
      'can-i-deploy': cell(times.canIDeploy),
      'pacts for verification': cell(times.pactsForVerification),
      publish: cell(times.publish),
      'publish a result': cell(times.publishResult),
      start: startMs,
    };
  });
}

const postgres = await startPostgres();
try {
  const rows = [];
  for (const [versions, agents] of [
    [LOADED_VERSIONS, 20],
    [480, 60],
    [200_000, 20],
  ]) {
    rows.push(await measure('SQLite', join(folder, `${versions}.sqlite`), versions, agents));
    rows.push(await measure('PostgreSQL', await postgres.createDatabase(), versions, agents));
  }
  printTable('Broker, median ms (and bare round trips)', rows);
  printTable('The home page with 300 agents and 2,000 routes, median ms', [
    await measureHomePage('SQLite', join(folder, 'home.sqlite')),
    await measureHomePage('PostgreSQL', await postgres.createDatabase()),
  ]);
} finally {
  await postgres.remove();
}
