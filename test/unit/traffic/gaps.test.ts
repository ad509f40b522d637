import fs, { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sum } from '../../../src/support/lists.ts';
import { replay } from '../../../src/checks/replay/replay.ts';
import { createRecorder } from '../../../src/traffic/sinks/file-recorder.ts';
import { folderWith } from '../../support/folder.ts';
import { recordingFiles } from '../../support/recording.ts';
import { PACTS } from '../replay/support.ts';

const ROUTE = { from: 'shop', to: 'billing', type: 'order' };
const order = (body: unknown = { amount: 1 }) => ({ ...ROUTE, body });
const replayOf = (dir) => replay(dir, { pacts: join(folderWith(PACTS), 'pacts') });
const open = (dir, options = {}) => createRecorder({ dir, onError() {}, ...options });

test('a full buffer leaves a gap with the route, the count and the times', async () => {
  const dir = folderWith();
  const recorder = open(dir, { maxBufferBytes: 1000 });
  for (let i = 0; i < 100; i++)
    recorder.record({ ...order(), time: new Date(1.8e12 + i).toISOString() });
  await recorder.close();
  const { written, dropped } = recorder.stats();
  const [start, end] = [written, 99].map((at) => new Date(1.8e12 + at).toISOString());
  expect(await replayOf(dir)).toMatchObject({
    outcome: 'undecided',
    messages: written,
    gaps: [{ ...ROUTE, count: dropped, start, end }],
  });
  expect(written + dropped).toBe(100);
});

test('the gap of an unwritable body holds nothing of it', async () => {
  const dir = folderWith();
  const recorder = open(dir);
  recorder.record(
    order({
      toJSON() {
        throw new Error('hunter2');
      },
    }),
  );
  recorder.record(undefined);
  await recorder.close();
  const { gaps } = await replayOf(dir);
  expect(gaps).toMatchObject([
    { ...ROUTE, count: 1 },
    { type: '*', count: 1 },
  ]);
  expect(JSON.stringify(gaps)).not.toContain('hunter2');
});

test('what was lost while the folder could not be written is told once it can', async () => {
  const blocker = join(folderWith({ file: '' }), 'file');
  const dir = join(blocker, 'traffic');
  const recorder = open(dir, { maskKey: 'a-key-of-sixteen-characters' });
  for (let i = 0; i < 3; i++) {
    recorder.record(order());
    await recorder.flush();
  }
  rmSync(blocker);
  await recorder.close();
  expect(await replayOf(dir)).toMatchObject({ gaps: [{ ...ROUTE, count: 3 }] });
});

test('losses on more routes than are listed are all counted', async () => {
  const dir = folderWith();
  const recorder = open(dir, { maxBufferBytes: 10 });
  for (let i = 0; i < 3000; i++) recorder.record({ ...order(), to: `agent-${i}` });
  await recorder.close();
  const { gaps, doubts } = await replayOf(dir);
  expect([sum(gaps, ({ count }) => count), doubts.length]).toEqual([3000, 1]);
});

function crowdedFolder(files: number, bytes: number) {
  const dir = join(folderWith(), 'traffic');
  mkdirSync(dir);
  for (let i = 0; i < files; i++) {
    writeFileSync(join(dir, `traffic-20270101T000000000Z-0000abcd-${i}.jsonl`), '\n'.repeat(bytes));
  }
  return dir;
}

async function recordOnce(dir, options = {}, body?: unknown) {
  const recorder = open(dir, options);
  recorder.record(order(body));
  await recorder.close();
  expect(recorder.stats().written).toBe(1);
}

test('a new recorder does not look at every file of a crowded folder', async () => {
  const dir = crowdedFolder(3000, 100);
  const stat = vi.spyOn(fs, 'stat');
  syncBuiltinESMExports();
  onTestFinished(() => {
    stat.mockRestore();
    syncBuiltinESMExports();
  });
  for (let i = 0; i < 20; i++) await recordOnce(dir);
  expect(stat.mock.calls.length).toBeGreaterThan(0);
  expect(stat.mock.calls.length).toBeLessThan(400);
  expect(recordingFiles(dir)).toHaveLength(3020);
});

test.each([100, 600])(
  'many short recorders keep the cap of a folder that had %d bytes a file',
  async (bytes) => {
    const dir = crowdedFolder(1000, bytes);
    const maxDiskBytes = 400_000;
    for (let i = 0; i < 150; i++) {
      await recordOnce(dir, { maxDiskBytes }, 'word '.repeat(420));
      if (i % 10 === 0 || i > 140) {
        expect(sum(recordingFiles(dir), (file) => statSync(file).size)).toBeLessThanOrEqual(
          maxDiskBytes,
        );
      }
    }
    expect(recordingFiles(dir).length).toBeGreaterThan(150);
  },
  60_000,
);
