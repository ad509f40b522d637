import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { spawnBroker, startTestBroker, stockPact } from '../support/broker.ts';
import { agentPact } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { startPostgres } from '../support/postgres.ts';

const postgres = await startPostgres();
afterAll(() => postgres.remove());

const pactsOf = (id: unknown) => ['P', 'Q', 'R'].map((sender) => stockPact('C', sender, { id }));

async function rowsOf(db: string) {
  const lines = (await agentPact(['broker', 'export', '-', '--db', db])).stdout.trim().split('\n');
  const entries = lines.map((line) => JSON.parse(line));
  return (name: string) => entries.filter(({ table }) => table === name).map(({ row }) => row);
}

describe.each([
  ['SQLite', async () => join(folderWith(), 'broker.sqlite')],
  ['PostgreSQL', () => postgres.createDatabase()],
])('on %s', (_name, newDatabase) => {
  test('50 publishes of one version at once, over two replicas, store it once', async () => {
    const db = await newDatabase();
    const replicas = await Promise.all([spawnBroker(['--db', db]), spawnBroker(['--db', db])]);
    await Promise.all(
      Array.from({ length: 50 }, (_, index) =>
        replicas[index % 2]!.publish('C', '1', pactsOf(1), { branch: 'main', tags: ['t'] }),
      ),
    );
    const rows = await rowsOf(db);
    const tables = ['pacticipants', 'versions', 'version_refs', 'contents', 'pacts'];
    expect(tables.map((table) => rows(table).length)).toEqual([4, 1, 2, 3, 3]);

    // Neither replica answers from memory.
    await replicas[0].deploy('C', '1');
    for (const success of [true, false]) {
      await replicas[0].verify(['C', '1'], ['P', '1'], success);
      expect((await replicas[1].matrix('P', '1')).summary.deployable).toBe(success);
    }
  });

  test('every acknowledged write is there, whole, after 20 kills under load', async () => {
    const db = await newDatabase();
    const acknowledged: string[] = [];
    let next = 0;
    for (let kill = 1; kill <= 20; kill++) {
      const broker = await spawnBroker(['--db', db]);
      const enough = acknowledged.length + 1 + (kill % 5);
      async function keepWriting() {
        for (;;) {
          const version = `${next++}`;
          await broker.publish('C', version, pactsOf(version));
          if (acknowledged.push(version) >= enough) await broker.stop('SIGKILL');
        }
      }
      await Promise.allSettled(Array.from({ length: 4 }, keepWriting));
      expect(acknowledged.length).toBeGreaterThanOrEqual(enough);
    }
    const rows = await rowsOf(db);
    expect(rows('versions').map(({ number }) => number)).toEqual(
      expect.arrayContaining(acknowledged),
    );
    expect(rows('pacts')).toHaveLength(rows('versions').length * 3);
  });
});

test('a lost PostgreSQL gives 503, and then the same answers again', async () => {
  const broker = await startTestBroker({ db: await postgres.createDatabase() });
  await broker.publish('C', '1', pactsOf(1));
  const statuses = async () => {
    const answers = await Promise.all([
      broker.request('GET', '/diagnostic/status/heartbeat'),
      broker.request('GET', '/matrix?q[][pacticipant]=C&q[][version]=1&latest=true'),
      broker.request('POST', '/contracts/publish', broker.publication('C', '1', pactsOf(1))),
    ]);
    return answers.map(({ status }) => status);
  };
  await postgres.stop();
  expect(await statuses()).toEqual([503, 503, 503]);
  await postgres.start();
  expect(await statuses()).toEqual([200, 200, 200]);
});
