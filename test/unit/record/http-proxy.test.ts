import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { buffer, text } from 'node:stream/consumers';
import { brotliCompressSync, createGzip, deflateSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { routeTable, typeFromPath } from '../../../src/checks/record/http/routes.ts';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import {
  eventually,
  QUOTE_SCHEMAS,
  recorded,
  recordedRoutes,
  replayed,
  serve,
  startProxy,
} from '../../support/recording.ts';

const JSON_TYPE = { 'content-type': 'application/json' };
const NAMES = ['--from', 'shop', '--to', 'billing'];

async function send(url, body, headers = JSON_TYPE) {
  const [response] = await once(request(url, { method: 'POST', headers }).end(body), 'response');
  return { response, bytes: await buffer(response) };
}

const echo = (incoming, response) => {
  const { 'content-type': type, 'content-encoding': encoding = 'identity' } = incoming.headers;
  incoming.pipe(response.writeHead(200, { 'content-type': type, 'content-encoding': encoding }));
};

test('plain JSON passes unchanged, is recorded without credentials, and replays', async () => {
  const seen = [];
  const target = await serve(async (incoming, response) => {
    seen.push([incoming.url, incoming.headers.authorization, await text(incoming)]);
    const headers = ['Content-Type', 'application/json', 'Set-Cookie', 'a=1', 'Set-Cookie', 'b=2'];
    response.writeHead(seen.length === 1 ? 201 : 404, 'Fine', headers).end('{ "price": "1.0" }');
  });
  const files = { ...QUOTE_SCHEMAS, 'agent-pact.yaml': 'record:\n  redact: [email]' };
  const proxy = await startProxy(target.url, [...NAMES, '--route', 'POST /shops/:id=quote'], files);
  expect(proxy.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  const body = '{"sku": "a",  "dry_run": true, "apiKey": "hunter2", "email": "hunter2"}';
  const headers = { ...JSON_TYPE, authorization: 'hunter2' };
  const { response, bytes } = await send(`${proxy.url}/shops/x?key=hunter2`, body, headers);
  await send(`${proxy.url}/orders/42`, '{}');

  expect(seen[0]).toEqual(['/shops/x?key=hunter2', 'hunter2', body]);
  expect([response.statusCode, response.statusMessage]).toEqual([201, 'Fine']);
  expect(response.headers['set-cookie']).toEqual(['a=1', 'b=2']);
  expect(String(bytes)).toBe('{ "price": "1.0" }');
  expect(await proxy.stop()).toMatchObject({
    status: 0,
    stderr: 'Recorded 4 messages in traffic.\n',
  });
  const lines = recorded(proxy.dir);
  expect(JSON.stringify(lines)).not.toContain('hunter2');
  expect(lines.slice(2).map(({ type }) => type)).toEqual([
    'POST /orders/:id',
    'POST /orders/:id.error.404',
  ]);
  expect((await replayed(proxy.cwd)).groups).toEqual([
    'quote /dry_run lookalike-field',
    'quote.result /price number-as-string',
  ]);
});

test('compressed bodies are read; what cannot be read is still forwarded', async () => {
  const proxy = await startProxy((await serve(echo)).url, ['--type', 't']);
  for (const [encoding, sent] of [
    ['gzip', gzipSync('1')],
    ['deflate', deflateSync('2')],
    ['br', brotliCompressSync('3')],
    ['identity', Buffer.from('\uFEFF4')],
    ['identity', Buffer.from('{"cut')],
    ['gzip', Buffer.from('not gzip')],
    ['gzip', gzipSync(' '.repeat(17 * 2 ** 20))],
    ['identity', Buffer.alloc(17 * 2 ** 20, '1')],
    ['compress', Buffer.from('5')],
  ]) {
    const { bytes } = await send(proxy.url, sent, { ...JSON_TYPE, 'content-encoding': encoding });
    expect(bytes.equals(sent)).toBe(true);
  }
  await send(proxy.url, '{}', { 'content-type': 'image/png' });
  const { stderr } = await proxy.stop();
  expect(recorded(proxy.dir).map(({ body }) => body)).toEqual([
    1,
    1,
    2,
    2,
    3,
    3,
    4,
    4,
    '{"cut',
    '{"cut',
    ...[
      '[unread: incorrect header check]',
      '[unread: it is larger than the limit of 16 MiB]',
      '[unread: it is larger than the limit of 16 MiB]',
      '[unread: its content encoding is not supported]',
      '[image/png]',
    ].flatMap((body) => [body, body]),
  ]);
  expect(stderr).toMatch(/larger than the limit of 16 MiB[^]*not supported[^]*; 8 unreadable/);
});

test.each(['identity', 'gzip'])(
  'events pass one by one (%s), and a client can leave',
  async (encoding) => {
    const target = await serve();
    const proxy = await startProxy(target.url, NAMES);
    const responding = fetch(`${proxy.url}/prices`);
    const [, response] = await once(target.server, 'request');
    response
      .writeHead(200, { 'content-type': 'text/event-stream', 'content-encoding': encoding })
      .flushHeaders();
    const stream = encoding === 'gzip' ? createGzip() : response;
    if (stream !== response) stream.pipe(response);
    const reader = (await responding).body.getReader();
    for (const event of ['data: {"price":1}\n\n', 'data: [DONE]\n\n']) {
      stream.write(event);
      stream.flush?.();
      expect(Buffer.from((await reader.read()).value).toString()).toBe(event);
    }
    await eventually(() =>
      expect(recordedRoutes(proxy.dir)).toEqual([
        ['billing', 'shop', 'GET /prices.result', { price: 1 }],
      ]),
    );
    await Promise.all([reader.cancel(), once(response, 'close')]);
  },
);

test('forwarding goes on when recording fails', async () => {
  const proxy = await startProxy((await serve(echo)).url, [], { traffic: 'a file' });
  await send(proxy.url, '1');
  await proxy.says(/Not recorded: .*traffic/);
  expect(String((await send(proxy.url, '2')).bytes)).toBe('2');
  expect((await proxy.stop()).stderr).toContain('; 4 dropped');
});

test('a target that breaks off or is away is passed on as such', async () => {
  const target = await serve((_, response) => {
    response.writeHead(200, JSON_TYPE).write('{"price"', () => response.destroy());
  });
  const proxy = await startProxy(target.url);
  await expect(send(proxy.url, '')).rejects.toThrow(/aborted|hang up/);
  await once(target.server.close(), 'close');
  expect((await send(proxy.url, '')).response.statusCode).toBe(502);
  expect((await proxy.stop()).status).toBe(0);
  const types = recorded(proxy.dir).map(({ type }) => type);
  expect(types).toEqual(['POST /', 'POST /.error', 'POST /', 'POST /.error.502']);
});

test('the target sees its own name as the host, but a foreign name as it came', async () => {
  const target = await serve((incoming, response) => response.end(incoming.headers.host));
  const proxy = await startProxy(target.url);
  expect(`http://${String((await send(proxy.url, '')).bytes)}`).toBe(target.url);
  expect(String((await send(proxy.url, '', { host: 'other.test' })).bytes)).toBe('other.test');
});

test('a client of HTTP/1.0 gets no chunks, and its empty request is sent without them', async () => {
  const target = await serve((incoming, response) => {
    response.write(`framing ${incoming.headers['transfer-encoding'] ?? 'none'}`);
    response.end();
  });
  const socket = connect(new URL((await startProxy(target.url)).url).port, '127.0.0.1');
  socket.write('POST / HTTP/1.0\r\nHost: localhost\r\n\r\n');
  expect(await text(socket)).toMatch(/\r\n\r\nframing none$/);
});

test('HTTP interactions in the pacts name their routes', async () => {
  const interaction = {
    type: 'Synchronous/HTTP',
    description: 'a quote',
    request: { method: 'PUT', path: '/quotes/7' },
    response: { status: 200 },
    comments: { agentPact: { format: 1, type: 'quote', request: {}, response: {} } },
  };
  const pact = {
    consumer: { name: 'shop' },
    provider: { name: 'billing' },
    interactions: [interaction],
    metadata: { pactSpecification: { version: '4.0' } },
  };
  const proxy = await startProxy((await serve(echo)).url, NAMES, {
    'pacts/shop-billing.json': pact,
  });
  await fetch(`${proxy.url}/quotes/88`, { method: 'PUT', headers: JSON_TYPE, body: '{}' });
  await eventually(() =>
    expect(recorded(proxy.dir).map(({ type }) => type)).toEqual(['quote', 'quote.result']),
  );
});

test('WebSockets pass through, and an offer of HTTP/2 is declined', async () => {
  const target = await serve(echo);
  target.server.on('upgrade', (_, socket) => {
    socket.write('HTTP/1.1 101 Switching\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n');
    socket.on('error', () => {}).pipe(socket);
  });
  const proxy = await startProxy(target.url);
  const headers = { connection: 'Upgrade', upgrade: 'websocket' };
  const [, socket] = await once(request(proxy.url, { headers }).end(), 'upgrade');
  socket.on('error', () => {}).write('ping');
  expect(String(await once(socket, 'data'))).toBe('ping');
  socket.destroy();
  const { bytes } = await send(proxy.url, '[1]', { ...JSON_TYPE, ...headers, upgrade: 'h2c' });
  expect(String(bytes)).toBe('[1]');
  await proxy.stop();
  expect(recorded(proxy.dir)).toHaveLength(2);
});

test('routes prefer a literal part to a parameter', () => {
  const typeOf = routeTable(
    Object.entries({ 'GET /a/:id/b': 'any', 'get /a/me': 'me', '/c/{id}': 'c' }),
  );
  const types = [
    typeOf('GET', '/a/me/b'),
    typeOf('GET', '/a/me/'),
    typeOf('PUT', '/c/1'),
    typeOf('PUT', '/a/me'),
  ];
  expect(types).toEqual(['any', 'me', 'c', undefined]);
  expect(typeFromPath('GET', '/v2/users/ann@example.test/bills/b7')).toBe(
    'GET /v2/users/:id/bills/:id',
  );
});

test.each([
  [['--target', 'localhost:80'], '--target must be a URL'],
  [['--route', 'quote'], 'is not like'],
  [['--redact', 'a.b'], 'Write /a/b'],
  [['--port', 'taken'], 'address already in use'],
])('%j cannot run', async (flags, reason) => {
  const { url } = await serve();
  const given = flags.map((flag) => (flag === 'taken' ? new URL(url).port : flag));
  const args = ['record', 'http', ...(given[0] === '--target' ? [] : ['--target', url]), ...given];
  const { status, stderr } = await agentPact(args, { cwd: folderWith() });
  expect([status, stderr]).toEqual([2, expect.stringContaining(reason)]);
});
