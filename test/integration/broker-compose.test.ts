// No container runs here: Compose reads the file, and its commands run on this machine.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '@nats-io/transport-node';
import { expect, onTestFinished, test } from 'vitest';
import { brokerAt, spawnBroker, stockPact } from '../support/broker.ts';
import { ROOT, run } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { startPostgres } from '../support/postgres.ts';
import { startProgram } from '../support/recording.ts';

const SECRETS = {
  POSTGRES_PASSWORD: 'p@ss/word#of-the-database',
  AGENT_PACT_WRITE_TOKEN: 'a-token-for-writing-0123456789',
  AGENT_PACT_READ_TOKEN: 'a-token-for-reading-0123456789',
};

const FLAGS = ['-f', 'broker-compose.yml', '--env-file', '/dev/null', '--profile', 'nats'];
const compose = (env) =>
  run('docker-compose', [...FLAGS, 'config', '--format', 'json'], { cwd: ROOT, env });

/** Compose prints a dollar sign twice. */
const services = async () =>
  JSON.parse((await compose(SECRETS)).stdout.replaceAll('$$', '$')).services;

const dockerfile = readFileSync(join(ROOT, 'Dockerfile'), 'utf8');

test.each(Object.keys(SECRETS))('%s has no default', async (name) => {
  const { status, stderr } = await compose({ ...SECRETS, [name]: '' });
  expect([status, stderr]).toEqual([1, expect.stringContaining(name)]);
});

test('nothing runs as root or listens beyond loopback, and the data has a volume', async () => {
  const { broker, postgres, nats } = await services();
  expect([/^USER (.*)/m.exec(dockerfile)[1], postgres.user, nats.user]).toEqual([
    'node',
    'postgres',
    'nobody',
  ]);
  expect(
    [broker, postgres, nats].flatMap(({ ports = [] }) => ports.map((port) => port.host_ip)),
  ).toEqual(['127.0.0.1', '127.0.0.1']);
  expect(postgres.volumes).toMatchObject([{ type: 'volume', target: '/var/lib/postgresql/data' }]);
  const {
    POSTGRES_USER: user,
    POSTGRES_DB: database,
    POSTGRES_PASSWORD: password,
  } = postgres.environment;
  expect(broker.environment).toMatchObject({
    AGENT_PACT_DB: `postgres://${user}@postgres:5432/${database}`,
    PGPASSWORD: password,
  });
});

test("the image's settings alone do not start a broker", async () => {
  const env = Object.fromEntries(
    [...dockerfile.matchAll(/^ENV (\w+)=(.*)/gm)].map((match) => match.slice(1)),
  );
  const [program, ...args] = ['ENTRYPOINT', 'CMD'].flatMap((word) =>
    JSON.parse(new RegExp(`^${word} (.*)`, 'm').exec(dockerfile)[1]),
  );
  const { status, stderr } = await run(program, args, {
    cwd: ROOT,
    env: { ...env, AGENT_PACT_DB: ':memory:' },
  });
  expect([status, stderr]).toEqual([2, expect.stringContaining('needs credentials')]);
});

test("the broker runs with the file's settings, and its health check follows the database", async () => {
  const { environment, healthcheck } = (await services()).broker;
  const postgres = await startPostgres();
  onTestFinished(() => postgres.remove());
  const settings = Object.fromEntries(Object.entries(environment).filter(([, value]) => value));
  const { url } = await spawnBroker([], {
    ...settings,
    AGENT_PACT_DB: await postgres.createDatabase(),
  });

  const publishWith = (token) =>
    brokerAt(url, { authorization: `Bearer ${token}` }).publish('C', '1', [stockPact('C', 'P')]);
  await expect(publishWith('another')).rejects.toThrow('401');
  await expect(publishWith(SECRETS.AGENT_PACT_READ_TOKEN)).rejects.toThrow('403');
  await publishWith(SECRETS.AGENT_PACT_WRITE_TOKEN);

  const [, program, ...args] = healthcheck.test;
  expect(JSON.parse(/^ +CMD (.*)/m.exec(dockerfile)[1])).toEqual([program, ...args]);
  const health = async () =>
    (await run(program, args, { env: { AGENT_PACT_PORT: new URL(url).port } })).status;
  expect(await health()).toBe(0);
  await postgres.stop();
  expect(await health()).toBe(1);
});

test('NATS demands its token, and has JetStream', async () => {
  const { entrypoint, command } = (await services()).nats;
  const here = ['--addr=127.0.0.1', '--port=-1', '--http_port=-1', `--store_dir=${folderWith()}`];
  const line = [...entrypoint, ...command, ...here];
  expect((await run('env', ['NATS_TOKEN=', ...line])).stderr).toContain(
    'Set it to a random secret',
  );

  const server = startProgram('env', ['NATS_TOKEN=a secret', ...line]);
  const servers = await server.says(/client connections on (127\.0\.0\.1:\d+)[^]*Server is ready/);
  await expect(connect({ servers })).rejects.toThrow(/authorization/i);
  const client = await connect({ servers, token: 'a secret' });
  expect(client.info.jetstream).toBe(true);
  await client.close();
});
