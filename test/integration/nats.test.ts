import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { connectJetStream } from '../../src/traffic/nats/connect.ts';
import { createNatsRecorder } from '../../src/traffic/nats/nats-recorder.ts';
import { SharedSchedule } from '../../src/traffic/nats/shared-schedule.ts';
import { agentPact, ROOT } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { startNats } from '../support/nats.ts';
import {
  eventually,
  QUOTE_SCHEMAS as CALL_SCHEMAS,
  recordedRoutes,
  startAgentPact,
  startProgram,
} from '../support/recording.ts';

// These streams hold requests alone, which would be undecided if the reply had a schema.
const ACCEPTS = 'schemas/billing/accepts/quote.schema.json';
const QUOTE_SCHEMAS = { [ACCEPTS]: CALL_SCHEMAS[ACCEPTS] };

const quote = (body) => ({ from: 'shop', to: 'billing', type: 'quote', body });

async function connectTo(url) {
  const streams = await connectJetStream({ url });
  onTestFinished(() => streams.connection.close());
  return streams;
}

function recorderFor(url, options = {}) {
  const errors = [];
  const recorder = createNatsRecorder({
    url,
    onError: ({ message }) => errors.push(message),
    ...options,
  });
  onTestFinished(() => recorder.close());
  return { recorder, errors };
}

const replayArgs = (url, ...flags) => [
  'replay',
  '--stream',
  'TRAFFIC',
  '--nats-url',
  url,
  '--json',
  ...flags,
];
const replay = (url, ...flags) =>
  agentPact(replayArgs(url, ...flags), { cwd: folderWith(QUOTE_SCHEMAS) });

/** 100 stream messages of 50 lines. Each has 5 look-alikes, and every tenth a missing field. */
async function fillStream(url) {
  const { recorder } = recorderFor(url);
  for (let i = 0; i < 5000; i++) {
    recorder.record(
      quote(i % 10 === 3 ? { sku: 'a', dry_run: true } : i % 500 === 77 ? {} : { sku: 'a' }),
    );
    if (i % 50 === 49) await recorder.flush();
  }
  expect(recorder.stats()).toMatchObject({ written: 5000, dropped: 0 });
}

test('a stream replays up to a fixed point', async () => {
  const { url } = await startNats(['--user', 'app', '--pass', 'p@ss']);
  const withLogin = url.replace('//', '//app:p%40ss@');
  await fillStream(withLogin);
  const { status, json } = await replay(withLogin);
  expect([status, json.messages, json.violations]).toEqual([1, 5000, 510]);
  expect(json.groups).toMatchObject([
    { path: '/dry_run', count: 500, first: { file: 'nats:TRAFFIC/1', line: 4 } },
    { path: '/sku', count: 10, first: { file: 'nats:TRAFFIC/2', line: 28 } },
  ]);
  expect(
    (await replay(withLogin, '--first-sequence', '3', '--last-sequence', '9')).json.messages,
  ).toBe(350);

  const { manager } = await connectTo(withLogin);
  await manager.streams.deleteMessage('TRAFFIC', 100);
  await manager.streams.purge('TRAFFIC', { seq: 11 });
  expect((await replay(withLogin)).json).toMatchObject({ messages: 4450, unreadable: 0 });
  const overtaken = await replay(withLogin, '--first-sequence', '5');
  expect(overtaken.json.unreadableLines[0].reason).toContain(
    "6 of the stream's messages that expired",
  );

  const refused = await replay(url.replace('//', '//app:hunter2@'));
  expect([refused.status, refused.stderr]).toEqual([2, expect.stringContaining('Authorization')]);
  expect(refused.stderr).not.toContain('hunter2');
});

// Hangs in the middle of a range while the file `stall` exists, in the first worker to get there.
const STALLING_CONTRACT = `
  import { renameSync } from 'node:fs';
  import { contract } from '${pathToFileURL(join(ROOT, 'dist/index.js')).href}';
  import { z } from '${import.meta.resolve('zod')}';
  let seen = 0;
  export const quote = contract('quote', z.looseObject({}).refine(() => {
    if (++seen !== 275) return true;
    try { renameSync('stall', 'stalled'); } catch { return true; }
    process.stderr.write('stalled');
    for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  }));`;

test('three workers, one of them killed midway and restarted, end with the report of a single run', async () => {
  const { url } = await startNats();
  await fillStream(url);
  const cwd = folderWith({ ...QUOTE_SCHEMAS, 'contracts.mjs': STALLING_CONTRACT });
  const alone = replayArgs(url, '--contracts', 'contracts.mjs');
  const single = await agentPact(alone, { cwd });
  expect(single.json).toMatchObject({ messages: 5000, violations: 510 });

  writeFileSync(join(cwd, 'stall'), '');
  const startWorker = () => startAgentPact([...alone, '--group', 'build 7'], cwd);
  const workers = [startWorker(), startWorker(), startWorker()];
  const stalled = await eventually(() => {
    const found = workers.find(({ output }) => output.stderr.includes('stalled'));
    expect(found).toBeDefined();
    return found;
  });
  await stalled.stop('SIGKILL');
  // What arrives after the group began is not its work.
  await fillStream(url);
  const survivors = [...workers.filter((worker) => worker !== stalled), startWorker()];
  for (const { status, stdout } of await Promise.all(survivors.map(({ ended }) => ended))) {
    expect([status, JSON.parse(stdout)]).toEqual([1, single.json]);
  }

  const other = await replay(url, '--group', 'build 7');
  expect([other.status, other.stderr]).toEqual([2, expect.stringContaining('other contracts')]);
});

test('a range that two workers finish counts once', async () => {
  const { url } = await startNats();
  await fillStream(url);
  const streams = await connectTo(url);
  const schedule = new SharedSchedule(streams, 'g');
  await schedule.join('g', { span: { first: 1, last: 1 }, fingerprint: '', terms: {} });
  const assignment = await schedule.next((await streams.manager.streams.info('TRAFFIC')).state);
  const checked = { filtered: 1 };
  expect([await assignment.finish(checked), await assignment.finish(checked)]).toEqual([
    true,
    false,
  ]);
  assignment.release();
  const results = [];
  for await (const result of schedule.results()) results.push(result);
  expect(results).toEqual([checked]);
});

test.for([[[]], [['--group', 'watch']]])(
  'a follower %j serves metrics, and outlasts a restart of NATS',
  async ([flags]) => {
    const nats = await startNats();
    const { recorder } = recorderFor(nats.url);
    recorder.record(quote({ sku: 'a' }));
    await recorder.flush();
    const args = replayArgs(nats.url, '--follow', '--metrics-port', '0', ...flags);
    const follower = startAgentPact(args, folderWith(QUOTE_SCHEMAS));
    const metricsUrl = await follower.says(/metrics on (\S+)\n/);
    const expectMetric = (line) =>
      eventually(async () => expect(await (await fetch(metricsUrl)).text()).toContain(line));
    const route = 'from="shop",to="billing",type="quote"';
    await expectMetric(`agent_pact_replay_messages_total{${route}} 1`);

    await nats.stop();
    await nats.again();
    recorder.record(quote({ sku: 'a', dry_run: true }));
    await expectMetric(
      `findings_total{${route},code="lookalike-field",path="/dry_run",severity="error"} 1`,
    );
    const { status, stdout, stderr } = await follower.stop();
    expect([status, JSON.parse(stdout).messages]).toEqual([1, 2]);
    expect(stderr).toContain('Rename it to dryRun');
  },
);

test('an unreachable NATS costs counted drops, and recording resumes', async () => {
  const nats = await startNats();
  await nats.stop();
  const { recorder, errors } = recorderFor(nats.url);
  recorder.record(quote({}));
  await recorder.flush();
  expect([recorder.stats().dropped, errors[0]]).toEqual([
    1,
    expect.stringContaining('Cannot connect'),
  ]);
  await nats.again();
  await eventually(async () => {
    recorder.record(quote({}));
    await recorder.flush();
    expect(recorder.stats().written).toBe(1);
  });

  const { dropped } = recorder.stats();
  for (const sku of ['a', 'x'.repeat(2e6)]) recorder.record(quote({ sku }));
  await recorder.flush();
  expect(recorder.stats()).toMatchObject({ written: 2, dropped: dropped + 1 });
  expect(errors.at(-1)).toContain('max_payload');
  expect((await replay(nats.url)).json.messages).toBe(2);
});

test('a process that ends, exits or gets SIGTERM leaves all its messages in the stream', async () => {
  const { url } = await startNats();
  const endings = ['', 'process.exit(4)', 'setInterval(() => {}, 1000); process.kill(process.pid)'];
  const ends = endings.map((ending) => {
    const script = `
      import { createNatsRecorder } from '${pathToFileURL(join(ROOT, 'dist/nats.js')).href}';
      const recorder = createNatsRecorder({ url: '${url}' });
      for (let i = 0; i < 5000; i++) recorder.record(${JSON.stringify(quote({ sku: 'a' }))});
      ${ending}`;
    return startProgram(process.execPath, ['--input-type=module', '-e', script]).ended;
  });
  expect(await Promise.all(ends)).toMatchObject([
    { status: 0 },
    { status: 4 },
    { signal: 'SIGTERM' },
  ]);
  expect((await replay(url)).json).toMatchObject({ ok: true, messages: 15_000 });
});

test('record taps subjects and their replies, and takes nothing from a queue group', async () => {
  const { url } = await startNats();
  const { connection } = await connectTo(url);
  const callback = (_, message) => void message.respond('{"price":1}');
  connection.subscribe('agents.*.billing.>', { queue: 'billing', callback });
  const cwd = folderWith();
  const subjects = ['agents.{from}.{to}.{type}', 'agents.{from}.{to}.quote.v2'];
  const tap = startAgentPact(['record', 'nats', ...subjects, '--replies', '--nats-url', url], cwd);
  await tap.says(/listening/);
  const answer = await connection.request('agents.shop.billing.quote.v2', '{"token":"hunter2"}', {
    timeout: 30_000,
  });
  expect(answer.json()).toEqual({ price: 1 });
  connection.publish('agents.shop.mailer.note', 'plain text');
  await connection.flush();
  expect((await tap.stop()).status).toBe(0);
  expect(recordedRoutes(join(cwd, 'traffic'))).toEqual([
    ['shop', 'billing', 'quote.v2', { token: expect.stringMatching(/^(?!hunter)\w{7}$/) }],
    ['billing', 'shop', 'quote.v2.result', { price: 1 }],
    ['shop', 'mailer', 'note', 'plain text'],
  ]);
});

test('record can tap every subject into a stream without recording itself', async () => {
  const { url } = await startNats();
  const { connection, manager } = await connectTo(url);
  const flags = ['--from', 'shop', '--to', 'billing', '--stream', 'TRAFFIC', '--nats-url', url];
  const tap = startAgentPact(['record', 'nats', '>', ...flags], folderWith());
  await tap.says(/listening/);
  connection.publish('quote', '{"sku":"a"}');
  await eventually(async () =>
    expect((await manager.streams.info('TRAFFIC')).state.messages).toBe(1),
  );
  await tap.stop();
  expect((await replay(url)).json).toMatchObject({ ok: true, messages: 1 });
});

test('what cannot be replayed is no pass', async () => {
  const { url } = await startNats();
  const { manager } = await connectTo(url);
  expect(await replay(url)).toMatchObject({
    status: 2,
    stderr: 'error: NATS has no stream named TRAFFIC.\n',
  });
  await manager.streams.add({ name: 'TRAFFIC', subjects: ['t'] });
  expect((await replay(url)).status).toBe(3);
  expect((await replay(url, '--group', 'g')).status).toBe(3);
  expect((await replay(url, '--last-sequence', '5')).stderr).toContain('ends at 0, before 5');
  expect((await agentPact(['replay', '--group', 'g'])).stderr).toContain('--group needs --stream');
  expect((await agentPact(['record', 'nats', 'a.{to}'])).stderr).toContain('give --from');
});
