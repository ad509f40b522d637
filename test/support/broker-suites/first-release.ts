// The files in unit/broker/first-release/ are what users have on their disks. They never change.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { expect } from 'vitest';
import { openDatabase } from '../../../src/broker/server/store/database.ts';
import { exportTo, importLines } from '../../../src/broker/server/store/transfer.ts';
import { startTestBroker } from '../broker.ts';
import { expecting, sending } from './evidence.ts';

export const stored = (name: string) =>
  readFileSync(join(import.meta.dirname, '../../unit/broker/first-release', name), 'utf8');
export const EXPORT = stored('export.jsonl');

export async function importText(location: string, text = EXPORT) {
  const db = await openDatabase(location);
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

async function rowsIn(location: string) {
  const db = await openDatabase(location);
  let text = '';
  await exportTo(db, async (lines) => void (text = await readAll(lines)));
  await db.engine.close();
  return rowsOf(text);
}

/** The database has every row of the first release, gives the same answers, and takes the same pact. */
export async function expectFirstRelease(db: string) {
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
}
