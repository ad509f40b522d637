import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { startTestBroker } from '../support/broker.ts';
import { agentPact, run } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { messageOf, pactOf } from '../support/pacts.ts';
import { shared } from '../support/shared.ts';
import { BAD, GOOD, line, ORDER, PACTS, pactWith, summary } from '../unit/replay/support.ts';

test("real MCP traffic, against the server's own tool schemas, has three faults", async () => {
  const listed = JSON.parse(
    readFileSync(shared('data/mcp-filesystem/tools-2025.11.25.json'), 'utf8'),
  );
  const files = (listed.tools ?? listed).flatMap(({ name, inputSchema, outputSchema }) => [
    [`schemas/filesystem/accepts/${name}.schema.json`, inputSchema],
    [`schemas/filesystem/sends/${name}.result.schema.json`, outputSchema],
  ]);
  const traffic = shared('data/mcp-filesystem/traffic.jsonl');
  const { json } = await agentPact(['replay', traffic, '--json'], {
    cwd: folderWith(Object.fromEntries(files)),
  });
  expect(json).toMatchObject({ messages: 29, violations: 3, unmatched: 0, unreadable: 0 });
  expect(json.groups.map(({ first, path, fix }) => [first.line, path, fix])).toEqual([
    [13, '/head', 'Send it without quotes.'],
    [16, '/paths', 'Send at least 1 item.'],
    [19, '/dry_run', 'Rename it to dryRun.'],
  ]);
});

test.each([
  ['small', 'python', 'billing-agent/accepts/billing.request'],
  ['medium', 'shuffled', 'worker-agent/accepts/task.handoff'],
  ['large', 'compact', 'review-agent/accepts/transcript.review'],
])('finds exactly the planted violations in %s, %s traffic', async (size, style, route) => {
  const out = folderWith();
  const options = ['--mb', '3', '--rate', '0.2', '--style', style, '--out', out];
  const { json: planted } = await run(process.execPath, [
    shared('tools/make-traffic.mjs'),
    size,
    ...options,
  ]);
  const cwd = folderWith({
    [`schemas/${route}.schema.json`]: readFileSync(join(out, `${size}.schema.json`)),
  });
  const { json } = await agentPact(['replay', planted.file, '--json'], { cwd });
  expect(json).toMatchObject({ messages: planted.messages, violations: planted.violations });
});

test('publishes what a candidate rejects and the live receiver accepts', async () => {
  const broker = await startTestBroker();
  const candidate = pactWith({ ...ORDER, required: ['amount', 'currency'] });
  await broker.publish('billing', 'live', [pactWith()]);
  await broker.deploy('billing', 'live');
  await broker.deploy('shop', '1');
  await broker.publish('billing', 'next', [candidate]);
  const traffic = (GOOD + BAD + line({ amount: 1, currency: 'EUR' })).replaceAll(
    '2027-01-31T09:30:00.000Z',
    new Date().toISOString(),
  );
  const cwd = folderWith({ 'next/billing-shop.json': candidate, 't.jsonl': traffic });
  const args = [
    'replay',
    't.jsonl',
    '--json',
    '--broker-base-url',
    broker.url,
    '--environment',
    'prod',
  ];

  const local = await agentPact([...args, '--pacts', 'next'], { cwd });
  expect(summary(local.json)).toEqual([
    '/currency missing-field 2@1',
    '/amount number-as-string 1@2',
  ]);
  expect(local.json.summaries).toMatchObject([
    {
      messages: 3,
      rejected: { count: 2 },
      newlyRejected: [{ count: 1, groups: [{ path: '/currency' }] }],
    },
    { messages: 3, rejected: { count: 1 }, newlyRejected: [] },
  ]);

  const fetched = await agentPact([...args, '--publish'], { cwd });
  expect(summary(fetched.json)).toEqual(['/amount number-as-string 1@2']);
  expect(fetched.stderr).toBe('Published 2 summaries for prod.\n');
  const observed = async (version) =>
    (await broker.matrix('billing', version)).matrix[0].agentPact.routes[0].observed;
  expect(await observed('next')).toMatchObject({ status: 'failed', newlyRejected: 1 });
  expect(await observed('live')).toMatchObject({ status: 'rejected', newlyRejected: 0 });
});

test('a body that is redacted as a whole is not summarised as accepted', async () => {
  const broker = await startTestBroker();
  await broker.publish('billing', 'live', [pactWith()]);
  await broker.deploy('billing', 'live');
  const hidden = line('[REDACTED]', { redacted: [''] });
  const cwd = folderWith({ 'hidden.jsonl': hidden, 'mixed.jsonl': hidden + GOOD });
  const args = ['--json', '--broker-base-url', broker.url, '--environment', 'prod'];
  const summaries = async (file) =>
    (await agentPact(['replay', file, ...args], { cwd })).json.summaries;
  expect(await summaries('hidden.jsonl')).toEqual([]);
  expect(await summaries('mixed.jsonl')).toMatchObject([{ messages: 1 }]);
});

test('a candidate that is split over two files is summarised as it is published', async () => {
  const broker = await startTestBroker();
  await broker.publish('billing', 'live', [pactWith()]);
  await broker.deploy('billing', 'live');
  await broker.deploy('shop', '1');
  const cwd = folderWith({
    'next/1.json': pactWith({ ...ORDER, required: ['amount', 'currency'] }),
    'next/2.json': pactOf('billing', 'shop', [messageOf('refund', true)]),
    't.jsonl': line({ amount: 1 }, { time: new Date() }),
  });
  const run = (...args) => agentPact([...args, '--broker-base-url', broker.url], { cwd });
  expect((await run('publish', 'next', '--consumer-app-version', 'next')).status).toBe(0);
  await run('replay', 't.jsonl', '--pacts', 'next', '--environment', 'prod', '--publish');
  const { routes } = (await broker.matrix('billing', 'next')).matrix[0].agentPact;
  expect(routes.find(({ type }) => type === 'order').observed).toMatchObject({ status: 'failed' });
});

test('threads and shards give one report, even past the limits of its lists', async () => {
  const lines = Array.from({ length: 9000 }, (_, index) => {
    const time = new Date(1.8e12 + index * 999);
    if (index % 50 === 0) return 'nonsense\n';
    if (index % 7 === 0) return line({}, { type: `type${index}`, time });
    const body = { amount: index % 5 ? 1 : '1', [`key${(index * 31) % 3001}`]: 1 };
    return line(body, {
      time,
      side: index % 2 ? 'sender' : 'receiver',
      id: 'x'.repeat(index % 1500),
    });
  });
  const cwd = folderWith({
    ...PACTS,
    'schemas/shop/sends/order.schema.json': {
      properties: { amount: true },
      additionalProperties: false,
    },
    'day/1.jsonl': lines.slice(0, 7000).join(''),
    'day/2.jsonl.gz': gzipSync(lines.slice(7000, 8000).join('')),
    'day/3.jsonl.gz': gzipSync(lines.slice(8000).join('')),
  });
  const run = (...args) => agentPact(['replay', '--json', '--drift', ...args], { cwd });
  const [one, three, ...shards] = await Promise.all([
    run('day', '--threads', '1', '--html', 'one.html'),
    run('day', '--threads', '3', '--html', 'three.html'),
    ...[1, 2, 3].map((index) => run('day', '--shard', `${index}/3`, '--html', 'shard.html')),
  ]);
  for (const [index, { stdout }] of shards.entries())
    writeFileSync(join(cwd, `${index + 1}.json`), stdout);
  const merged = await run('--merge', '3.json', '1.json', '2.json', '--html', 'merged.html');

  expect(one.json.unreadable).toBe(180);
  expect(one.json.groups.length).toBeLessThan(1010);
  expect(one.json.groups.map(({ path }) => path)).toEqual(
    expect.arrayContaining(['/amount', '/**']),
  );
  expect(three.stdout === one.stdout && merged.stdout === one.stdout).toBe(true);
  const pages = ['one', 'three', 'merged'].map((name) =>
    readFileSync(join(cwd, `${name}.html`), 'utf8'),
  );
  expect(new Set(pages).size).toBe(1);
  const [missing, twice] = await Promise.all([
    run('--merge', '1.json', '3.json'),
    run('--merge', '1.json', '1.json'),
  ]);
  expect([missing.status, missing.stderr]).toEqual([
    2,
    'error: The report of shard 2/3 is missing.\n',
  ]);
  expect(twice.stderr).toContain('are both shard 1/3');
}, 120_000);
