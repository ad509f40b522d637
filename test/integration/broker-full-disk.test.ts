import { execFileSync, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chownSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, type TestContext } from 'vitest';
import { brokerAt, stockPact } from '../support/broker.ts';
import { agentPact } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { startPostgres } from '../support/postgres.ts';
import { startAgentPact } from '../support/recording.ts';

const HEARTBEAT = '/diagnostic/status/heartbeat';
const MEBIBYTES = 8;

/** A file system of its own. Only a privileged user can mount one. */
function smallDisk({ skip }: TestContext) {
  const folder = folderWith();
  const { status } = spawnSync('mount', [
    '-t',
    'tmpfs',
    '-o',
    `size=${MEBIBYTES}m`,
    'tmpfs',
    folder,
  ]);
  skip(status !== 0, 'cannot mount a file system here');
  onTestFinished(() => void spawnSync('umount', ['--lazy', folder]));
  const filler = join(folder, 'filler');
  return {
    folder,
    fill: () =>
      expect(() => writeFileSync(filler, Buffer.alloc(MEBIBYTES * 2 ** 20))).toThrow('ENOSPC'),
    free: () => rmSync(filler),
  };
}

async function startBrokerOn(db: string) {
  const program = startAgentPact(['broker', '--port', '0', '--db', db]);
  const broker = brokerAt(await program.says(/listening on (\S+)\n/));
  for (const version of ['1', '2']) await broker.publish('C', version, [stockPact('C', 'P')]);
  return { ...broker, pid: String(program.child.pid) };
}

async function expectRefusalsAndRecovery(
  broker: Awaited<ReturnType<typeof startBrokerOn>>,
  cause: string,
  free: () => unknown,
) {
  const pacts = [stockPact('C', 'P', { text: randomBytes(50_000).toString('hex') })];
  const publish = () =>
    broker.request('POST', '/contracts/publish', broker.publication('C', '3', pacts));
  const refusal = { status: 503, body: { error: expect.stringContaining(cause) } };
  expect(await publish()).toMatchObject(refusal);
  for (const _ of [1, 2]) expect(await broker.request('GET', HEARTBEAT)).toMatchObject(refusal);
  expect((await broker.matrix('C', '1', 'latest=true')).matrix).toHaveLength(1);
  expect((await broker.request('GET', '/pacticipants/C/versions/3')).status).toBe(404);
  await free();
  expect((await broker.request('GET', HEARTBEAT)).status).toBe(200);
  expect((await publish()).status).toBe(200);
}

test('SQLite on a full disk', async (context) => {
  const disk = smallDisk(context);
  const db = join(disk.folder, 'broker.sqlite');
  const broker = await startBrokerOn(db);
  disk.fill();
  await expectRefusalsAndRecovery(broker, 'disk is full', async () => {
    const cleaned = await agentPact(['broker', 'clean', '--keep-days', '0', '--db', db]);
    expect(cleaned).toMatchObject({
      status: 2,
      stderr: "error: the database's disk is full. Make room on it.\n",
    });
    disk.free();
  });
});

test('SQLite past a limit on the size of files', async () => {
  const broker = await startBrokerOn(join(folderWith(), 'broker.sqlite'));
  const limitTo = (bytes: string) =>
    execFileSync('prlimit', ['--pid', broker.pid, `--fsize=${bytes}:`]);
  limitTo('1');
  await expectRefusalsAndRecovery(broker, 'disk cannot be written', () => limitTo('unlimited'));
});

test('PostgreSQL with its tables on a full disk', async (context) => {
  const disk = smallDisk(context);
  const postgres = await startPostgres();
  onTestFinished(() => postgres.remove());
  const [url, tables] = [await postgres.createDatabase(), join(disk.folder, 'tables')];
  mkdirSync(tables);
  chownSync(tables, Number(execFileSync('id', ['-u', 'postgres'])), 0);
  await postgres.query(`create tablespace small location '${tables}'`, url);
  const broker = await startBrokerOn(`${url}%20-cdefault_tablespace%3Dsmall`);
  disk.fill();
  await expectRefusalsAndRecovery(broker, 'disk is full', disk.free);
});
