import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createRecorder } from '../../../src/traffic/sinks/file-recorder.ts';
import { ROOT, run } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import {
  eventually,
  recorded,
  recordingFiles,
  replayed,
  startProgram,
} from '../../support/recording.ts';

const message = (body) => ({ from: 'shop', to: 'billing', type: 'quote', body });
const sizeOf = (dir) => recordingFiles(dir).reduce((sum, file) => sum + statSync(file).size, 0);

function open(options = {}) {
  const errors = [];
  const dir = options.dir ?? join(folderWith(), 'träffic 1');
  const recorder = createRecorder({
    dir,
    onError: (error) => errors.push(error.message),
    ...options,
  });
  onTestFinished(() => recorder.close());
  return { dir, recorder, errors };
}

test('writes the keys in their order, and the body as it was when recorded', async () => {
  const { dir, recorder } = open();
  const body = { items: [1], token: 'a-long-enough-secret' };
  recorder.record({ senderVersion: 'v', side: 'sender', callId: 'c', id: 'i', ...message(body) });
  recorder.record(message(body.items));
  body.items.push(2);
  await recorder.flush();
  const [first, second] = recorded(dir);
  expect(Object.keys(first).join()).toBe(
    'time,from,to,type,body,id,callId,side,senderVersion,redacted,masked',
  );
  expect([first.body.items, second.body]).toEqual([[1], [1]]);
  expect(second.time).toBe(new Date(second.time).toISOString());
});

test('writes without being asked to', async () => {
  const { dir, recorder } = open();
  recorder.record(message(1));
  await eventually(() => expect(recorded(dir)).toHaveLength(1));
});

test('counts bodies that are not JSON, and goes on', async () => {
  const { dir, recorder, errors } = open();
  const cycle = {};
  cycle.self = cycle;
  const throwing = {
    get field() {
      throw Object.create(null);
    },
  };
  for (const body of [cycle, { big: 1n }, throwing, 'good']) recorder.record(message(body));
  recorder.record(undefined);
  recorder.record({ body: 1 });
  await recorder.close();
  recorder.record(message('late'));
  expect(recorder.stats()).toEqual({ written: 1, dropped: 6, skipped: 0 });
  expect(errors[0]).toContain('circular');
  expect(recorded(dir).map(({ body }) => body)).toEqual(['good']);
});

test('keeps a message larger than a batch in its place', async () => {
  const { dir, recorder } = open();
  for (const body of ['a', 'é'.repeat(2e6), 'b']) recorder.record(message(body));
  await recorder.flush();
  expect(recorded(dir).map(({ body }) => body.length)).toEqual([1, 2e6, 1]);
});

test('drops what its buffer cannot hold, and recovers', async () => {
  const { dir, recorder } = open({ maxBufferBytes: 10_000 });
  for (let i = 0; i < 1000; i++) recorder.record(message(i));
  await recorder.flush();
  expect(sizeOf(dir)).toBeLessThanOrEqual(10_000);
  recorder.record(message('after'));
  await recorder.flush();
  const lines = recorded(dir);
  expect(lines.at(-1).body).toBe('after');
  expect(recorder.stats()).toMatchObject({ written: lines.length, dropped: 1001 - lines.length });
});

test.each([
  ['text', (call) => `call-${call}`],
  ['numbers', (call) => call],
])('samples calls together with their results, with %s as ids', async (_, idOf) => {
  const { dir, recorder } = open({ sample: 0.25 });
  for (let i = 0; i < 4000; i++) recorder.record({ ...message(i), callId: idOf(i >> 1) });
  await recorder.flush();
  const calls = new Set(recorded(dir).map(({ callId }) => callId));
  expect(recorder.stats()).toEqual({
    written: calls.size * 2,
    dropped: 0,
    skipped: 4000 - calls.size * 2,
  });
  expect(calls.size / 2000).toBeCloseTo(0.25, 1);
});

test('keeps a message whose optional fields are null or numbers', async () => {
  const { dir, recorder } = open();
  recorder.record({ ...message(1), side: null, senderVersion: 3 });
  await recorder.flush();
  expect(recorded(dir)).toMatchObject([{ side: null, senderVersion: 3 }]);
});

test('keeps the places that the caller has redacted, beside its own', async () => {
  const { dir, recorder } = open();
  for (const body of [{}, { password: 'opensesame' }, { password: 7_654_321_987 }]) {
    recorder.record({ ...message(1), body, redacted: ['/note'] });
  }
  await recorder.flush();
  const both = ['/note', '/password'];
  expect(recorded(dir).map(({ redacted }) => redacted)).toEqual([['/note'], both, both]);
});

test('rotates under its cap, and deletes nothing but its oldest recordings', async () => {
  const dir = folderWith({ 'traffic-mine.jsonl': '' });
  const { recorder } = open({ dir, maxDiskBytes: 32_000 });
  for (let i = 0; i < 1000; i++) recorder.record(message(i));
  await recorder.flush();
  const bodies = recorded(dir).map(({ body }) => body);
  expect(sizeOf(dir)).toBeLessThanOrEqual(32_000);
  expect(bodies.length).toBeGreaterThan(250);
  expect(bodies).toEqual(bodies.map((_, i) => 1000 - bodies.length + i));
  expect(readdirSync(dir)).toContain('traffic-mine.jsonl');
});

test('begins again when its folder is deleted', async () => {
  const { dir, recorder } = open();
  recorder.record(message(1));
  await recorder.flush();
  rmSync(dir, { recursive: true });
  recorder.record(message(2));
  await recorder.flush();
  expect(recorded(dir).map(({ body }) => body)).toEqual([2]);
});

test('counts drops when its folder cannot be made', async () => {
  const { recorder, errors } = open({ dir: join(folderWith({ file: '' }), 'file/traffic') });
  recorder.record(message(1));
  await recorder.flush();
  expect(recorder.stats()).toMatchObject({ written: 0, dropped: 1 });
  expect(errors[0]).toMatch(/file\/traffic: a part of its path is a file/);
});

test.each([
  [{}, '?? notes.txt\n'],
  [{ '.gitignore': 'build' }, '?? .gitignore\n?? notes.txt\n'],
])('writes files for their owner alone, which git ignores (%j)', async (files, untracked) => {
  const dir = folderWith({ ...files, 'notes.txt': '' });
  const { recorder } = open({ dir });
  recorder.record(message(1));
  await recorder.flush();
  await run('git', ['init', '-q'], { cwd: dir });
  expect((await run('git', ['status', '--porcelain'], { cwd: dir })).stdout).toBe(untracked);
  expect(readFileSync(join(dir, '.gitignore'), 'utf8')).toContain(files['.gitignore'] ?? '');
  expect(statSync(recordingFiles(dir)[0]).mode & 0o777).toBe(0o600);
});

test.each([
  { dir: '' },
  { redacts: [] },
  { sample: 2 },
  { maxDiskBytes: 0 },
  { maxBufferBytes: NaN },
])('refuses the options %j', (options) =>
  expect(() => createRecorder({ dir: 'traffic', ...options })).toThrow(/ecorder/),
);

describe('in a process of its own', () => {
  const script = (rest) => `
    import { createRecorder } from '${pathToFileURL(join(ROOT, 'dist/index.js')).href}';
    const recorder = createRecorder({ dir: 'traffic' });
    const record = (count) => {
      while (count-- > 0) recorder.record({ from: 'shop', to: 'billing', type: 'quote', body: { sku: 'a' } });
    };
    const signalSelf = (signal = 'SIGTERM') => {
      setInterval(() => {}, 1000);
      process.kill(process.pid, signal);
    };
    ${rest}`;
  const start = (rest, cwd) =>
    startProgram(process.execPath, ['--input-type=module', '-e', script(rest)], cwd);

  test.for([
    ['just ends', 'record(3000)', { status: 0 }],
    ['exits', 'record(3000); process.exit(7)', { status: 7 }],
    [
      'exits during a write',
      'record(1500); await recorder.flush(); record(1500); setImmediate(process.exit)',
      { status: 0 },
    ],
    ['throws', 'record(3000); throw new Error()', { status: 1 }],
    ['records while exiting', "record(2990); process.on('exit', () => record(10))", { status: 0 }],
    ['gets SIGTERM', 'record(3000); signalSelf()', { signal: 'SIGTERM' }],
    ['gets SIGINT', "record(3000); signalSelf('SIGINT')", { signal: 'SIGINT' }],
    [
      'handles SIGTERM in its own time',
      "process.once('SIGTERM', () => setTimeout(() => process.exit(record(1000) ?? 5), 20)); record(2000); signalSelf()",
      { status: 5 },
    ],
    [
      'handles SIGTERM with a listener that it put first',
      "process.prependOnceListener('SIGTERM', () => setTimeout(() => process.exit(record(1000) ?? 5), 20)); record(2000); signalSelf()",
      { status: 5 },
    ],
    [
      'raises SIGTERM again if it is the only listener',
      `process.on('SIGTERM', function last() {
        if (process.listenerCount('SIGTERM') > 1) return;
        process.off('SIGTERM', last).kill(process.pid);
      }); record(3000); signalSelf()`,
      { signal: 'SIGTERM' },
    ],
  ])('loses nothing and ends as usual when it %s', async ([, rest, end]) => {
    const cwd = folderWith();
    expect(await start(rest, cwd).ended).toMatchObject(end);
    expect(recorded(join(cwd, 'traffic'))).toHaveLength(3000);
  });

  test('shares a folder with others', async () => {
    const cwd = folderWith();
    const rest = 'for (let i = 0; i < 20; i++) { record(200); await recorder.flush(); }';
    await Promise.all([1, 2, 3].map(() => start(rest, cwd).ended));
    expect(recorded(join(cwd, 'traffic'))).toHaveLength(12_000);
  });

  test('counts drops when the disk takes no more, and leaves whole lines', async () => {
    const cwd = folderWith();
    const rest = `process.on('SIGXFSZ', () => {});
      for (let i = 0; i < 50; i++) { record(100); await recorder.flush(); }
      console.log(JSON.stringify(recorder.stats()));`;
    const limited = [
      '-c',
      'ulimit -f 100; exec "$0" "$@"',
      process.execPath,
      '--input-type=module',
    ];
    const { status, json, stderr } = await run('sh', limited, { cwd, input: script(rest) });
    const written = recorded(join(cwd, 'traffic')).length;
    expect([status, json]).toEqual([0, { written, dropped: 5000 - written, skipped: 0 }]);
    expect(json.dropped).toBeGreaterThan(0);
    expect(stderr.match(/no space left/g)).toHaveLength(1);
  });

  test('leaves a recording that replays when it is killed', async () => {
    const cwd = folderWith({ 'schemas/billing/accepts/quote.schema.json': { required: ['sku'] } });
    const agent = start('setInterval(() => record(500), 1)', cwd);
    await eventually(() => expect(sizeOf(join(cwd, 'traffic'))).toBeGreaterThan(200_000));
    await agent.stop('SIGKILL');
    const { status, messages } = await replayed(cwd);
    expect([status, messages > 1000]).toEqual([0, true]);
  });
});
