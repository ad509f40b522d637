import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { contract } from '../../src/contracts/contract.ts';
import { sum } from '../../src/support/lists.ts';
import { createRecorder } from '../../src/traffic/sinks/file-recorder.ts';
import { connectJetStream } from '../../src/traffic/nats/connect.ts';
import { createNatsRecorder } from '../../src/traffic/nats/nats-recorder.ts';
import { startTestBroker } from '../support/broker.ts';
import { agentPact, ROOT, run } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { startNats } from '../support/nats.ts';
import { messageOf, pactOf } from '../support/pacts.ts';
import { recorded } from '../support/recording.ts';
import { line, ORDER, PACTS, pactFor, pactWith } from '../unit/replay/support.ts';

const ROUTE = { from: 'shop', to: 'billing', type: 'order' };
const order = (amount, note = '') => ({ ...ROUTE, body: { amount, note } });
const replay = (...args) => agentPact(['replay', ...args, '--json'], { cwd: folderWith(PACTS) });
const lostIn = ({ gaps }) => sum(gaps, ({ count }) => count);

/** A real file system of 1 MiB. Mounting it takes root. */
function smallDisk(skip: (why: string) => never): string {
  const dir = folderWith();
  const { status } = spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=1m', 'tmpfs', dir]);
  if (status !== 0) skip('a tmpfs cannot be mounted here');
  onTestFinished(() => void spawnSync('umount', [dir]));
  return dir;
}

test.for([100, 20_000])(
  'a disk smaller than the cap keeps the newest messages and counts the rest (flushing every %d)',
  async (burst, { skip }) => {
    const dir = smallDisk(skip);
    const recorder = createRecorder({ dir });
    for (let i = 1; i <= 20_000; i++) {
      recorder.record(order(i, 'word '.repeat(25)));
      if (i % burst === 0) await recorder.flush();
    }
    await recorder.close();
    expect(recorder.stats()).toMatchObject({ written: 20_000, dropped: 0 });
    expect(recorded(dir).at(-1).body.amount).toBe(20_000);
    const { status, json } = await replay(dir);
    expect([status, json.unreadable, json.messages + lostIn(json)]).toEqual([3, 0, 20_000]);
    expect(json.messages).toBeGreaterThan(3000);
  },
);

test('a message larger than the disk deletes nothing', async ({ skip }) => {
  const dir = smallDisk(skip);
  const recorder = createRecorder({ dir, onError() {} });
  for (const note of ['', 'word '.repeat(400_000), '']) {
    recorder.record(order(1, note));
    await recorder.flush();
  }
  await recorder.close();
  expect((await replay(dir)).json).toMatchObject({ messages: 2, gaps: [{ ...ROUTE, count: 1 }] });
});

test("a stream's own max_msg_size loses only the lines that are larger", async () => {
  const { url } = await startNats();
  const { manager, connection } = await connectJetStream({ url });
  const subjects = ['agent-pact.traffic.TRAFFIC'];
  await manager.streams.add({ name: 'TRAFFIC', subjects, max_msg_size: 65_536 });
  await connection.close();
  const recorder = createNatsRecorder({ url, onError() {} });
  for (let i = 0; i < 5000; i++) recorder.record(order(i, 'word '.repeat(20)));
  // Each length around the limit either fits or is refused alone.
  for (let length = 65_200; length < 65_500; length++)
    recorder.record(order(1, ' '.repeat(length)));
  recorder.record(order(1));
  await recorder.close();
  const { written, dropped } = recorder.stats();
  expect([written > 5100, dropped > 0, written + dropped]).toEqual([true, true, 5301]);
  expect((await replay('--stream', 'TRAFFIC', '--nats-url', url)).json).toMatchObject({
    outcome: 'undecided',
    messages: written,
    gaps: [{ ...ROUTE, count: dropped, reason: expect.stringContaining('max_msg_size') }],
  });
});

test('what was lost while NATS was away is told when it is back', async () => {
  const nats = await startNats();
  const recorder = createNatsRecorder({ url: nats.url, onError() {} });
  recorder.record(order(1));
  await recorder.flush();
  await nats.stop();
  for (let i = 0; i < 9; i++) recorder.record(order(1));
  await recorder.flush();
  await nats.again();
  await recorder.close();
  const { status, json } = await replay('--stream', 'TRAFFIC', '--nats-url', nats.url);
  expect([status, json.messages, lostIn(json)]).toEqual([3, 1, 9]);
});

async function withLiveBilling(pact = pactWith()) {
  const broker = await startTestBroker();
  await broker.publish('billing', 'live', [pact]);
  await broker.deploy('billing', 'live');
  await broker.deploy('shop', '1');
  const flags = ['--json', '--broker-base-url', broker.url, '--environment', 'prod', '--publish'];
  const observed = async (version, type = 'order') =>
    (await broker.matrix('billing', version)).matrix
      .flatMap(({ agentPact: { routes } }) => routes)
      .find((route) => route.type === type).observed;
  return { broker, flags, observed };
}

const atBothEnds = (body, more) =>
  ['sender', 'receiver'].map((side) => line(body, { ...more, side, time: new Date() })).join('');

/** Records messages that each fill a batch, and exits at once. */
function recordAndExit(url: string, messages: number) {
  const script = `
    import { createNatsRecorder } from '${pathToFileURL(join(ROOT, 'dist/nats.js')).href}';
    const recorder = createNatsRecorder({ url: '${url}' });
    const body = { amount: 1, note: 'word '.repeat(55_000) };
    for (let i = 0; i < ${messages}; i++) recorder.record({ ...${JSON.stringify(ROUTE)}, body });
    process.exit(0);`;
  return run(process.execPath, ['--input-type=module', '-e', script]);
}

test('what a slow NATS has not taken at exit is a gap, and without NATS it is a warning', async () => {
  const nats = await startNats();
  const slow = createServer((client) => {
    const server = connect(Number(new URL(nats.url).port), '127.0.0.1');
    client.on('error', () => {}).pipe(server);
    server.on('error', () => {}).on('data', (data) => setTimeout(() => client.write(data), 250));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void slow.close());
  await once(slow, 'listening');
  const late = await recordAndExit(`nats://127.0.0.1:${(slow.address() as AddressInfo).port}`, 25);
  expect(late.stderr).toContain('dropped a recording: NATS had not taken them 5 s after');
  const { status, json } = await replay('--stream', 'TRAFFIC', '--nats-url', nats.url);
  expect([status, json.gaps]).toMatchObject([3, [ROUTE]]);
  // The batch that was on its way may both arrive and be counted as lost.
  expect([25, 26]).toContain(json.messages + lostIn(json));

  await nats.stop();
  expect((await recordAndExit(nats.url, 1)).stderr).toContain('agent-pact dropped a recording');
});

test('with 2,700 routes at both ends, each has its summaries and the last one still says no', async () => {
  const types = Array.from({ length: 2700 }, (_, index) => `t${index}`);
  const pact = (last) =>
    pactOf(
      'billing',
      'shop',
      types.map((type) => messageOf(type, type === 't2699' ? last : true)),
    );
  const { broker, flags, observed } = await withLiveBilling(pact(true));
  await broker.publish('billing', 'next', [pact({ type: 'string' })]);
  const cwd = folderWith({ 't.jsonl': types.map((type) => atBothEnds(1, { type })).join('') });
  const { stderr } = await agentPact(['replay', 't.jsonl', ...flags], { cwd });
  expect(stderr).toBe('Published 5,400 summaries for prod.\n');
  expect(await observed('next', 't2699')).toMatchObject({ status: 'failed', newlyRejected: 1 });
}, 120_000);

test("past every table's limit, a pact keeps its counts and rejections, and the run is no pass", async () => {
  const { broker, flags, observed } = await withLiveBilling(pactWith(true));
  await broker.publish('billing', 'next', [pactWith({ ...ORDER, additionalProperties: false })]);
  const lines = (length, lineAt) => Array.from({ length }, (_, index) => lineAt(index)).join('');
  const word = (index) => index.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);
  const cwd = folderWith({
    'schemas/b/accepts/t.schema.json': {},
    'noise.jsonl': lines(10_100, (index) =>
      atBothEnds(1, { from: `s${index}`, to: 'b', type: 't' }),
    ),
    'orders.jsonl': lines(6000, (index) => atBothEnds({ amount: 1, [`k_${word(index)}`]: 1 }, {})),
  });
  const { status, json } = await agentPact(['replay', 'noise.jsonl', 'orders.jsonl', ...flags], {
    cwd,
  });
  expect([status, json.doubts]).toMatchObject([3, [{ code: 'too-many-routes' }]]);
  const { rejected, newlyRejected } = json.summaries.find((each) => each.rejected.count > 0);
  for (const { count, groups } of [rejected, newlyRejected[0]]) {
    expect(count).toBe(6000);
    expect(sum(groups, (group) => group.count)).toBeGreaterThanOrEqual(6000);
  }
  expect(await observed('next')).toMatchObject({ status: 'failed', newlyRejected: 6000 });
}, 120_000);

test("what a candidate's own validator rejects is published, with whose code it was", async () => {
  const even = contract('order', z.object({ amount: z.number().refine((n) => n % 2 === 0) }));
  const { broker, flags, observed } = await withLiveBilling();
  await broker.publish('billing', 'next', [pactFor(even)]);
  const cwd = folderWith({
    'pacts/billing-shop.json': pactFor(even),
    'schemas/shop/sends/order.schema.json': { properties: { amount: { maximum: 3 } } },
    't.jsonl': [1, 2, 4].map((amount) => atBothEnds({ amount }, {})).join(''),
    'other.jsonl': atBothEnds(1, { to: 'mailer' }) + atBothEnds(1, { to: '..' }),
  });
  writeFileSync(
    join(cwd, 'contracts.mjs'),
    `import { contract } from '${pathToFileURL(join(ROOT, 'dist/index.js')).href}';
    import { z } from '${import.meta.resolve('zod')}';
    export const order = contract('order', z.object({ amount: z.number().refine((n) => n % 2 === 0) }));`,
  );
  const own = ['--pacts', 'pacts', '--schemas', 'schemas', '--contracts', 'contracts.mjs'];
  const { json, stderr } = await agentPact(
    ['replay', 't.jsonl', 'other.jsonl', ...own, '--receiver-version', 'next', ...flags],
    { cwd },
  );
  expect(json.summaries).toMatchObject([
    {
      messages: 3,
      offSchema: 1,
      isValidated: true,
      receiverVersion: 'next',
      rejected: { count: 1 },
    },
    { messages: 3, offSchema: 1, rejected: { count: 0 } },
    { to: '..' },
    { to: 'mailer', content: '', messages: 1, rejected: { count: 0, groups: [] } },
  ]);
  expect(json.summaries[1].isValidated).toBeUndefined();
  expect(stderr).toContain('Published 3 summaries');
  expect(await observed('next')).toMatchObject({ status: 'failed', newlyRejected: 1 });
});

test("a receiver's replay counts what breaks the live sender's schema, and reports none of it", async () => {
  const { broker, flags } = await withLiveBilling();
  const cwd = folderWith({
    ...PACTS,
    't.jsonl': [1, 4].map((amount) => atBothEnds({ amount }, {})).join(''),
  });
  const schemas = [
    { direction: 'sends', type: 'order', schema: { properties: { amount: { maximum: 3 } } } },
  ];
  await broker.publish('shop', '1', [], { agentPact: { schemas } });
  const { json } = await agentPact(['replay', 't.jsonl', '--pacts', 'pacts', ...flags], { cwd });
  expect(json).toMatchObject({ outcome: 'holds', groups: [], summaries: [{ offSchema: 1 }] });
});

test.each([
  ['a gap', { gap: { route: ROUTE, count: 7, reason: 'full' } }],
  ['a gap that names no route', { gap: { count: 7, reason: 'full' } }],
  ['a body that a proxy did not read', { ...ROUTE, body: '[unread: too large]', redacted: [''] }],
  ['a line that is no message', { from: 'shop' }],
])('a changed pact gets no yes where the traffic is only %s', async (_, loss) => {
  const { broker, flags } = await withLiveBilling();
  const candidate = pactWith({ ...ORDER, maxProperties: 9 });
  await broker.publish('billing', 'new', [candidate]);
  await broker.verify(['billing', 'new'], ['shop', '1'], true);
  const cwd = folderWith({ 'pacts/new.json': JSON.stringify(candidate) });
  const question = ['--agent', 'billing', '--version', 'new', '--to-environment', 'prod'];
  const ask = () => agentPact(['can-i-deploy', ...question, '--broker-base-url', broker.url]);
  async function publishReplayOf(text: string) {
    writeFileSync(join(cwd, 'a.jsonl'), text);
    await agentPact(['replay', 'a.jsonl', '--pacts', 'pacts', ...flags], { cwd });
  }

  await publishReplayOf(`${JSON.stringify(loss)}\n`);
  expect(await ask()).toMatchObject({
    status: 3,
    stdout: expect.stringContaining('no message to replay, since some were lost'),
  });
  await publishReplayOf(line({ amount: 1 }));
  expect((await ask()).status).toBe(0);
});
