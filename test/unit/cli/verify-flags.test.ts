import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { startTestBroker } from '../../support/broker.ts';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { serve } from '../../support/http-server.ts';
import { callOf, messageOf, objectWith, pactOf, shopProject } from '../../support/pacts.ts';
import { serveHttp2 } from '../mcp/connections.ts';

const Order = objectWith({ id: { type: 'string' } });
const Refund = objectWith({ cents: { type: 'number' } });
const SENDS_ORDER = ['--command', `echo '{"id":"a"}'`];

const verify = (cwd: string, flags: string[], env = {}) =>
  agentPact(['verify', '--sender', 'shop', '--json', ...flags], { cwd, env });

/** Answers every request with this body, and notes where it went and what it held. */
async function answering(body: unknown) {
  const requests: unknown[] = [];
  const url = await serve(async (request, response) => {
    requests.push({ path: request.url, body: await json(request) });
    response.setHeader('content-type', 'application/json').end(JSON.stringify(body));
  });
  return { url, requests };
}

test('--message-path is where under the URL messages are asked for', async () => {
  const { url, requests } = await answering({ id: 'a' });
  const { cwd } = shopProject([messageOf('order', Order)]);
  const { status } = await verify(cwd, ['--url', `${url}/v1`, '--message-path', '/messages']);
  expect([status, requests]).toMatchObject([0, [{ path: '/v1/messages' }]]);
});

test('--a2a asks in A2A, though the pact records no protocol', async () => {
  const message = { messageId: 'm', role: 'ROLE_AGENT', parts: [{ data: { id: 'a' } }] };
  const { url, requests } = await answering({ jsonrpc: '2.0', id: 1, result: { message } });
  const { cwd } = shopProject([callOf('order', { request: {}, response: Order, example: {} })]);
  const { status } = await verify(cwd, ['--url', `${url}/rpc`, '--a2a']);
  expect([status, requests]).toMatchObject([
    0,
    [{ path: '/rpc', body: { method: 'SendMessage' } }],
  ]);
});

const EDIT = callOf('edit', {
  request: objectWith({ path: { type: 'string' } }, { additionalProperties: false }),
  response: objectWith({ changed: { type: 'boolean' } }),
  example: { path: 'a' },
});

test.each(['2025-06-18', '2026-07-28'])('--mcp-version %s is what is spoken', async (version) => {
  const server = await serveHttp2([]);
  const spoken = new Set();
  const url = await serve(async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const headers = request.headers as Record<string, string>;
    const body = (await json(request)) as any;
    spoken.add(body.params?.protocolVersion ?? headers['mcp-protocol-version']);
    const answer = await fetch(server, { method: 'POST', headers, body: JSON.stringify(body) });
    response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') ?? '' });
    response.end(await answer.text());
  });
  const flags = ['--url', url, '--mcp', '--call', 'edit', '--mcp-version', version];
  const { status } = await verify(shopProject([EDIT]).cwd, flags);
  expect([status, ...spoken]).toEqual([0, version]);
});

test.each([
  ['latest', "Give a revision's date"],
  ['2024-01-01', 'does not speak MCP 2024-01-01'],
])('--mcp-version %s does not pass on another revision', async (version, reason) => {
  const flags = ['--url', await serveHttp2([]), '--mcp', '--mcp-version', version];
  const { status, stderr } = await verify(shopProject([EDIT]).cwd, flags);
  expect([status, stderr]).toEqual([2, expect.stringContaining(reason)]);
});

test('--confidence decides how many samples show a failure rate', async () => {
  const { cwd } = shopProject([messageOf('order', Order)]);
  const flags = [...SENDS_ORDER, '--max-failure-rate', '0.5', '--confidence', '99%'];
  // Six would do for the default of 95%.
  expect((await verify(cwd, flags)).json).toMatchObject({
    ok: true,
    interactions: [{ samples: 8 }],
  });
});

test('--schemas is where the proof finds what the sender publishes', async () => {
  const { cwd } = shopProject([messageOf('order', Order)], {
    'own/shop/sends/order.schema.json': { ...Order, required: [] },
  });
  const { status, json: report } = await verify(cwd, [...SENDS_ORDER, '--schemas', 'own']);
  expect([status, report.interactions]).toMatchObject([
    1,
    [{ failed: 0, proof: { verdict: 'breaking' } }],
  ]);
});

test('--no-github stops the annotations that GitHub Actions would get', async () => {
  const { cwd } = shopProject([messageOf('refund', Refund)]);
  const env = { GITHUB_ACTIONS: 'true' };
  expect((await verify(cwd, SENDS_ORDER, env)).stderr).toContain('::error');
  expect(await verify(cwd, [...SENDS_ORDER, '--no-github'], env)).toMatchObject({
    status: 1,
    stderr: '',
  });
});

/** The main branch of billing wants an order. Another branch wants what the shop cannot send. */
async function withBroker() {
  const broker = await startTestBroker();
  const publish = (version: string, branch: string, interaction: unknown) =>
    broker.publish('billing', version, [pactOf('billing', 'shop', [interaction])], { branch });
  await publish('1', 'main', messageOf('order', Order));
  await publish('2', 'refunds', messageOf('refund', Refund));
  const common = [...SENDS_ORDER, '-b', broker.url, '--provider-branch', 'main'];
  return { broker, run: (...flags: string[]) => verify(folderWith(), [...common, ...flags]) };
}

const typesOf = ({ status, json: report }) => [
  status,
  ...report.interactions.map(({ type, pending }) => (pending ? `${type} pending` : type)),
];

test('--pact-url verifies only that pact', async () => {
  const { broker, run } = await withBroker();
  const url = `${broker.url}/pacts/provider/shop/consumer/billing/version/2`;
  expect(typesOf(await run('--pact-url', url))).toEqual([1, 'refund']);
});

test('--enable-pending lets a pact fail that has never passed', async () => {
  const { run } = await withBroker();
  const flags = ['--consumer-version-selector', '{"branch":"refunds"}', '--enable-pending'];
  expect(typesOf(await run(...flags))).toEqual([0, 'refund pending']);
});

test.each([
  ['2020-01-01', [0, 'order', 'refund pending']],
  ['2999-01-01', [0, 'order']],
])('--include-wip-pacts-since %s gives %j', async (date, expected) => {
  const { run } = await withBroker();
  expect(typesOf(await run('--include-wip-pacts-since', date))).toEqual(expected);
});

test('--provider-tags and --build-url reach the broker', async () => {
  const { broker, run } = await withBroker();
  const buildUrl = 'https://ci.example/7';
  const tags = ['--provider-tags', 'a, b,', '--provider-tags', 'c'];
  const result = await run(
    '--publish',
    '--provider-version',
    's1',
    '--build-url',
    buildUrl,
    ...tags,
  );
  expect(result).toMatchObject({ status: 0, stderr: '' });
  const version = await broker.call('GET', '/pacticipants/shop/versions/s1');
  expect(version._embedded.tags.map(({ name }) => name)).toEqual(['a', 'b', 'c']);
  const { matrix } = await broker.matrix('shop', 's1', 'latestby=cvpv');
  const { href } = matrix.find((row) => row.verificationResult).verificationResult._links.self;
  expect(await broker.call('GET', href)).toMatchObject({ buildUrl });
});
