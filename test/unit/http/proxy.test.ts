import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, request, type RequestListener } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { type AddressInfo, connect, type LookupFunction, type Socket } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { askServer } from '../../../src/checks/verify/senders/http.ts';
import { openRequest } from '../../../src/support/http/client.ts';
import { proxyFor } from '../../../src/support/http/proxy.ts';
import { agentPact, run } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { serve } from '../../support/http-server.ts';

const LOGIN = `Basic ${btoa('ann:p@ss')}`;

afterEach(() => void vi.unstubAllEnvs());

/** A proxy that wants a login. Whatever host it is asked for, it goes to `port` on loopback. */
async function startProxy(port: number | string, tunnelStatus = 200) {
  const seen: IncomingMessage[] = [];
  const server = createServer((incoming, outgoing) => {
    seen.push(incoming);
    const { 'proxy-authorization': login, ...headers } = incoming.headers;
    if (login !== LOGIN) return void outgoing.writeHead(407).end();
    const options = { host: '127.0.0.1', port, method: incoming.method, headers };
    const path = new URL(incoming.url!).pathname;
    incoming.pipe(
      request({ ...options, path }, (reply) =>
        reply.pipe(outgoing.writeHead(reply.statusCode!, reply.headers)),
      ),
    );
  }).on('connect', (incoming, client: Socket) => {
    seen.push(incoming);
    client.on('error', () => {});
    const status = incoming.headers['proxy-authorization'] === LOGIN ? tunnelStatus : 407;
    if (status === 0) return void client.resume().on('end', () => client.end());
    client.write(`HTTP/1.1 ${status} Said\r\n\r\n`);
    if (status !== 200) return void client.end();
    const upstream = connect(Number(port), '127.0.0.1').on('error', () => {});
    client.pipe(upstream).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const place = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const lines = () => seen.map(({ method, url }) => `${method} ${url}`);
  return { place, url: `http://ann:p%40ss@${place}`, seen, lines };
}

async function secureBroker(certified: string) {
  const cwd = folderWith();
  const key = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=broker';
  const output = `-addext subjectAltName=${certified} -keyout key.pem -out ca.pem`;
  await run('openssl', `${key} ${output}`.split(' '), { cwd });
  const ca = join(cwd, 'ca.pem');
  const seen: IncomingMessage[] = [];
  const server = createSecureServer(
    { key: readFileSync(join(cwd, 'key.pem')), cert: readFileSync(ca) },
    (incoming, outgoing) => {
      seen.push(incoming);
      outgoing.end('{"_embedded":{"pacticipants":[{"name":"billing"}]}}');
    },
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const list = (host: string, proxy: string) =>
    agentPact(['list-pacticipants', '-b', `https://${host}`, '-k', 'secret-token'], {
      env: { HTTPS_PROXY: proxy, NODE_EXTRA_CA_CERTS: ca },
    });
  return { port: (server.address() as AddressInfo).port, seen, list };
}

const echo: RequestListener = (incoming, outgoing) =>
  void text(incoming).then((body) => outgoing.end(`${incoming.headers.host} ${body}`));

const portOf = (address: string) => new URL(address).port;

const resolvingTo =
  (address: string): LookupFunction =>
  (_host, { all }, done) =>
    all ? done(null, [{ address, family: 4 }]) : done(null, address, 4);

test('a broker command tunnels through HTTPS_PROXY, and each login goes only to its owner', async () => {
  const broker = await secureBroker('DNS:broker.test');
  const proxy = await startProxy(broker.port);
  const { status, stdout } = await broker.list('broker.test', proxy.url);
  expect([status, stdout]).toEqual([0, expect.stringContaining('billing')]);
  expect(proxy.lines()).toEqual(['CONNECT broker.test:443']);
  expect(proxy.seen[0]!.headers.authorization).toBeUndefined();
  expect(broker.seen[0]!.headers.authorization).toBe('Bearer secret-token');
  expect(broker.seen[0]!.headers['proxy-authorization']).toBeUndefined();

  const refused = await broker.list('broker.test', `http://ann:wrong-word@${proxy.place}`);
  expect(refused.status).toBe(2);
  expect(refused.stderr).toContain(`through the proxy http://${proxy.place}: it answered 407`);
  expect(refused.stderr).not.toContain('wrong-word');
}, 30_000);

test("in a tunnel, the certificate is held to the URL's host", async () => {
  const broker = await secureBroker('IP:192.0.2.7,IP:127.0.0.1,DNS:localhost');
  const proxy = await startProxy(broker.port);
  expect((await broker.list('192.0.2.7', proxy.url)).status).toBe(0);
  expect((await broker.list('192.0.2.8', proxy.url)).stderr).toContain('does not match');
  expect(broker.seen).toHaveLength(1);
}, 30_000);

test.each(['HTTP_PROXY', 'http_proxy'])(
  '%s carries plain requests, but none to loopback',
  async (name) => {
    const server = await serve(echo);
    const proxy = await startProxy(portOf(server));
    vi.stubEnv(name, proxy.url);
    const reply = await askServer(new URL('http://agent.test:8080/a'), { body: '"é"' });
    expect(await text(reply)).toBe('agent.test:8080 "é"');
    expect((await askServer(new URL(server), {})).resume().statusCode).toBe(200);
    expect(proxy.lines()).toEqual(['POST http://agent.test:8080/a']);
  },
);

test.each([403, 404, 502])("a proxy's %i to CONNECT is not the server's answer", async (status) => {
  vi.stubEnv('https_proxy', (await startProxy(0, status)).url);
  await expect(askServer(new URL('https://agent.test'), {})).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(`^cannot reach https://agent.test: through .* ${status}$`),
  });
});

test("a proxy's 407 to a plain request is not the server's answer", async () => {
  vi.stubEnv('http_proxy', (await startProxy(0)).place);
  await expect(askServer(new URL('http://agent.test'), {})).rejects.toThrow(/proxy .* 407/);
});

test('a proxy that never answers is hung up on', async () => {
  const proxy = await startProxy(0, 0);
  vi.stubEnv('https_proxy', proxy.url);
  const controller = new AbortController();
  const sent = openRequest(new URL('https://agent.test'), { signal: controller.signal });
  await vi.waitUntil(() => proxy.seen[0], 10_000);
  controller.abort();
  await expect(sent).rejects.toThrow('through the proxy');
  await vi.waitUntil(() => proxy.seen[0]!.socket.destroyed, 10_000);
});

test('the proxy is given the address that was checked, and never the name', async () => {
  const server = await serve(echo);
  const proxy = await startProxy(portOf(server));
  vi.stubEnv('http_proxy', proxy.url);
  const url = new URL(`http://hook.test:${portOf(server)}/`);
  const send = async (lookup: LookupFunction) =>
    text(await openRequest(url, { body: 'x', lookup }));

  expect(await send(resolvingTo('192.0.2.7'))).toBe(`${url.host} x`);
  await expect(send((_host, _options, done) => done(new Error('not allowed'), []))).rejects.toThrow(
    'not allowed',
  );
  // The proxy's own loopback is not the one that was allowed.
  expect(await send(resolvingTo('127.0.0.1'))).toBe(`${url.host} x`);
  expect(proxy.lines()).toEqual([`CONNECT 192.0.2.7:${url.port}`]);
});

test.each([
  ['', 'localhost', false],
  ['', '127.8.0.1', false],
  ['', '[::1]', false],
  ['', '0.0.0.0', false],
  ['', 'app.localhost', false],
  ['', 'a.test', true],
  ['*', 'a.test', false],
  ['b.test, A.test', 'deep.a.test', false],
  ['.a.test', 'a.test', false],
  ['*.a.test', 'b.a.test.', false],
  ['a.test', 'nota.test', true],
  ['a.test:443', 'a.test', false],
  ['a.test:443', 'a.test:8443', true],
  ['192.0.2.0/24', '192.0.2.7', false],
  ['192.0.2.0/30,2.7x', '192.0.2.7', true],
  ['2001:db8::1', '[2001:db8::1]', false],
  ['[2001:db8::1]:443', '[2001:db8::1]', false],
])('with NO_PROXY=%s, %s is proxied: %s', (exempt, host, isProxied) => {
  vi.stubEnv('NO_PROXY', exempt);
  const proxy = proxyFor(new URL(`https://${host}`), 'proxy.test:3128');
  expect(proxy?.origin).toBe(isProxied ? 'http://proxy.test:3128' : undefined);
});

test('a setting that cannot be followed is named, without its password', () => {
  const url = new URL('https://a.test');
  expect(() => proxyFor(url, 'socks5://ann:word@proxy.test')).toThrow(
    /^HTTPS_PROXY is not the address of an http:\/\/ or https:\/\/ proxy\.$/,
  );
  vi.stubEnv('no_proxy', '192.0.2.0/99');
  expect(() => proxyFor(url, 'proxy.test')).toThrow('NO_PROXY holds 192.0.2.0/99');
});
