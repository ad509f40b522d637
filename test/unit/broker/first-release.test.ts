// The files in first-release/ are what users have on their disks. They never change.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { openDatabase } from '../../../src/broker/server/store/database.ts';
import { openSqlite } from '../../../src/broker/server/store/sqlite.ts';
import { exportTo, importLines } from '../../../src/broker/server/store/transfer.ts';
import { expecting, sending } from '../../support/broker-suites/evidence.ts';
import { startTestBroker } from '../../support/broker.ts';
import { folderWith } from '../../support/folder.ts';

const stored = (name: string) =>
  readFileSync(join(import.meta.dirname, 'first-release', name), 'utf8');
const EXPORT = stored('export.jsonl');

async function restoreDump(file: string) {
  const engine = openSqlite(file);
  const connection = await engine.acquire();
  await connection.query('pragma foreign_keys = off');
  for (const statement of stored('database.sql').trim().split(';\n'))
    await connection.query(statement);
  connection.release();
  await engine.close();
}

async function importText(file: string, text = EXPORT) {
  const db = await openDatabase(file);
  await importLines(db, async function* () {
    yield* text.split('\n');
  }).finally(() => db.engine.close());
}

const rowsOf = (text: string) =>
  text
    .trim()
    .split('\n')
    .slice(1)
    .map((line) => JSON.parse(line));

async function rowsIn(file: string) {
  const db = await openDatabase(file);
  let text = '';
  await exportTo(db, async (lines) => void (text = await readAll(lines)));
  await db.engine.close();
  return rowsOf(text);
}

test.each([
  ['database', restoreDump],
  ['export', importText],
])(
  "the first release's %s gives the same answers, and takes the same pact",
  async (_name, fill) => {
    const db = join(folderWith(), 'broker.sqlite');
    await fill(db);
    expect(await rowsIn(db)).toMatchObject(rowsOf(EXPORT));
    const broker = await startTestBroker({ db, replayDays: 36_500 });
    await broker.publish('C', '1', [expecting({ type: 'object' })]);
    await broker.publish('P', '1', [], { agentPact: sending({ type: 'object' }) });
    await broker.publish('C', '2', [expecting({ type: 'object' })], { branch: 'main' });
    const { summary, matrix } = await broker.matrix('C', '2');
    expect(summary.deployable).toBe(true);
    expect(matrix[0].agentPact.routes).toMatchObject([
      { tested: { samples: 5 }, proved: { status: 'proved' }, observed: { messages: 9 } },
    ]);
    expect((await broker.call('GET', '/webhooks'))._links['pb:webhooks']).toMatchObject([
      { name: 'builds' },
    ]);
  },
);

test.each([
  [EXPORT.replace('"version":1', '"version":999'), /newer version/],
  [EXPORT + EXPORT, /after the end/],
])('export %# is refused, rather than imported in part', async (text, cause) => {
  await expect(importText(':memory:', text)).rejects.toThrow(cause);
});
