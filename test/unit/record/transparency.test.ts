// The same exchanges go to a server directly and through the proxy. Both ends must see the same.
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { connect, createServer, type Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { MessageReader } from '../../../src/checks/record/http/message-reader.ts';
import { eventually, recorded, serve, startProxy } from '../../support/recording.ts';

const crlf = (lines: string) => lines.replaceAll('\n', '\r\n');
const asks = (line: string, rest = '\n') => crlf(`${line} HTTP/1.1\nHost: shop.test\n${rest}`);
const says = (status: string, rest: string) => crlf(`HTTP/1.1 ${status}\n${rest}`);

const GET = asks('GET /q');
const POST = asks('POST /q', 'Content-Length: 7\n\n{"a":1}');
const OK = says('200 OK', 'Content-Length: 7\n\n{"b":2}');
const CHUNKS = 'Transfer-Encoding: chunked\n\n';
const ZIPPED = gzipSync('{"b":2}').toString('latin1');
const LARGE = 'x'.repeat(3 * 2 ** 20);

/** Each side takes its turn once it has all that the other has sent. */
type Turn = [side: 'client' | 'server', bytes: string, then?: 'end' | 'reset'];

const plain = (asked: string, answer: string, then?: Turn[2]): Turn[] => [
  ['client', asked],
  ['server', answer, then],
];
/** A further call shows that the connection is still in step. */
const andAgain = (...turns: Turn[]): Turn[] => [...turns, ...plain(POST, OK)];

const EXCHANGES: Record<string, Turn[]> = {
  'repeated headers, their case, their order and a status text': andAgain(
    ...plain(
      asks(
        'GET /q',
        'x-A: 1\nCookie: a\nX-a:2 \nCOOKIE: b\nEmpty:\nConnection: keep-alive, x-A\n\n',
      ),
      says(
        '299 Très  bien',
        'set-COOKIE: a\nX: \xe9\nSet-Cookie: b\nKeep-Alive: timeout=75\nContent-Length: 0\n\n',
      ),
    ),
  ),
  'no status text': andAgain(...plain(GET, says('200', 'Content-Length: 0\n\n'))),
  'chunks, their extensions and trailers, both ways': andAgain(
    ...plain(
      asks('POST /q', `Trailer: Sum\n${CHUNKS}3;x=y\n{"a\n4\n":1}\n0\nSum: 1\n\n`),
      says('200 OK', `Trailer: Sum\n${CHUNKS}07\n{"b":2}\n0\nSum: 2\nsum: 3\n\n`),
    ),
  ),
  'a compressed body': andAgain(
    ...plain(
      GET,
      says('200 OK', `Content-Encoding: gzip\nContent-Length: ${ZIPPED.length}\n\n`) + ZIPPED,
    ),
  ),
  'Expect: 100-continue': andAgain(
    ...plain(
      asks('POST /q', 'Expect: 100-continue\nContent-Length: 2\n\n'),
      says('100 Go on', '\n'),
    ),
    ...plain('{}', OK),
  ),
  'an expectation that is refused': plain(
    asks('POST /q', 'Expect: 100-continue\nContent-Length: 2\n\n'),
    says('401 No', 'Connection: close\nContent-Length: 0\n\n'),
    'end',
  ),
  'interim answers': andAgain(
    ...plain(GET, says('102 Processing', '\n')),
    ['server', says('103 Early Hints', 'Link: </a>; rel=preload\n\n')],
    ['server', OK],
  ),
  HEAD: andAgain(...plain(asks('HEAD /q'), says('200 OK', 'Content-Length: 900\n\n'))),
  204: andAgain(...plain(POST, says('204 No Content', '\n'))),
  304: andAgain(...plain(GET, says('304 Not Modified', CHUNKS))),
  'an answer before the body, and a further call': andAgain(
    ...plain(
      asks('POST /q', `Content-Length: ${LARGE.length + 1}\n\nx`),
      says('401 No', 'Content-Length: 0\n\n'),
    ),
    ['client', LARGE],
  ),
  'a large answer': andAgain(
    ...plain(GET, says('200 OK', `Content-Length: ${LARGE.length}\n\n`) + LARGE),
  ),
  'pipelined calls': andAgain(...plain(`${POST}\r\n${GET}${POST}`, OK + OK + OK)),
  'streams both ways at once': andAgain(
    ...plain(
      asks('POST /q', `${CHUNKS}1\n[\n`),
      says('200 OK', `Content-Type: text/event-stream\n${CHUNKS}`),
    ),
    ...plain(crlf('1\n]\n'), '9\r\ndata: 1\n\n\r\n'),
    ...plain(crlf('0\n\n'), crlf('0\n\n')),
  ),
  'odd paths and methods': andAgain(
    ...[
      'GET //a/../%zz/%2F;x?q=%00&é#f',
      'OPTIONS *',
      'GET http://shop.test/q',
      'BREW /q',
      'get /{"a"}|^',
    ].flatMap((line) => plain(asks(line), OK)),
  ),
  'bare line feeds and a folded header': andAgain(
    ...plain(
      'GET /q HTTP/1.1\nA: 1\n 2\n\n',
      'HTTP/1.1 200 OK\nBad Name : 1\nContent-Length: 2\n\n{}',
    ),
  ),
  'headers past the limit': andAgain(...plain(asks('GET /q', `A: ${'a'.repeat(200_000)}\n\n`), OK)),
  'HTTP/1.0, whose body ends with the connection': plain(
    crlf('POST /q HTTP/1.0\n\n'),
    crlf('HTTP/1.0 200 OK\n\n{"b":2}'),
    'end',
  ),
  'an upgrade': [
    ...plain(
      asks('GET /q', 'Connection: Upgrade\nUpgrade: tcp\n\n'),
      says('101 Switching', '\nhello'),
    ),
    ...plain('no line break', '\x00\xff'),
  ],
  'an upgrade that is refused': andAgain(
    ...plain(
      asks('GET /q', 'Connection: Upgrade\nUpgrade: websocket\n\n'),
      says('426 No', 'Content-Length: 0\n\n'),
    ),
  ),
  CONNECT: [...plain(asks('CONNECT shop.test:1'), says('200 OK', '\n')), ...plain('in', 'out')],
  'another protocol': plain('\x16\x03\x01', says('400 Bad Request', '\n'), 'end'),
  'a client that closes its side and waits': [
    ['client', POST, 'end'],
    ['server', OK, 'end'],
  ],
  'a server that closes an idle connection': plain(POST, OK, 'end'),
  'a server that hangs up without an answer': plain(POST, '', 'end'),
  'a server that resets without an answer': plain(POST, '', 'reset'),
  'a server that hangs up within the head': plain(POST, 'HTTP/1.1 200 O', 'end'),
  'a server that hangs up within the body': plain(POST, OK.slice(0, -2), 'end'),
  'a server that resets within a body without a length': plain(
    GET,
    says('200 OK', '\n{"b'),
    'reset',
  ),
  'a client that resets within its request': [['client', POST.slice(0, -2), 'reset']],
  'a client that resets within the answer': [
    ...plain(GET, OK.slice(0, -2)),
    ['client', '', 'reset'],
  ],
};

function watch(socket: Socket) {
  const seen = { bytes: '', ending: 'open' };
  socket.setNoDelay().setEncoding('latin1');
  socket.on('data', (bytes: string) => (seen.bytes += bytes));
  socket.on('end', () => (seen.ending = 'end')).on('error', () => (seen.ending = 'reset'));
  return { socket, seen };
}

async function play(turns: Turn[], url: string, accepted: Promise<ReturnType<typeof watch>>) {
  const client = watch(
    connect({ port: Number(new URL(url).port), host: '127.0.0.1', allowHalfOpen: true }),
  );
  const sent = { client: 0, server: 0 };
  for (const [side, bytes, then] of turns) {
    const { socket } = side === 'client' ? client : await accepted;
    socket.write(bytes, 'latin1');
    const { seen } = side === 'client' ? await accepted : client;
    sent[side] += bytes.length;
    if (then !== 'end')
      await eventually(() => expect(seen.bytes.length).toBeGreaterThanOrEqual(sent[side]));
    if (!then) continue;
    if (then === 'end') socket.end();
    else socket.resetAndDestroy();
    await eventually(() => expect(seen.ending).not.toBe('open'));
  }
  const server = await accepted;
  const seen = structuredClone({ client: client.seen, server: server.seen });
  for (const { socket } of [client, server]) socket.destroy();
  return seen;
}

test('client and server see the same bytes and endings', async () => {
  const server = createServer({ allowHalfOpen: true }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const target = `http://127.0.0.1:${server.address().port}`;
  const proxy = await startProxy(target, ['--route', '/q=quote']);
  const next = () => once(server, 'connection').then(([socket]) => watch(socket));
  for (const [name, turns] of Object.entries(EXCHANGES)) {
    const direct = await play(turns, target, next());
    expect([name, await play(turns, proxy.url, next())]).toEqual([name, direct]);
  }
  await proxy.stop();
  // The recording has kept in step too: it has every whole answer, but for those that it cannot name.
  const results = recorded(proxy.dir).filter(
    ({ type, body }) => type === 'quote.result' && body.b === 2,
  );
  expect(results).toHaveLength(28);
});

test('messages are found however their bytes are cut, and no byte is lost', () => {
  const wire = Buffer.from(
    `${POST}\r\n${asks('POST /q', `${CHUNKS}3;x\n{"a\n4\n":1}\n0\nSum: 1\n\n`)}${GET}not HTTP\r\n${GET}`,
  );
  const cutsOf = fc.uniqueArray(fc.nat(wire.length), { size: 'medium' });
  fc.assert(
    fc.property(cutsOf, (cuts) => {
      let [passed, found] = ['', ''];
      const reader = new MessageReader('requests', {
        onHead: (head) => Boolean((passed += head.text)),
        onBytes: (bytes) => (passed += bytes.toString()),
        onContent: (bytes) => (found += bytes.toString()),
        onEnd: () => (found += '|'),
        onLost: () => (found += 'lost'),
      });
      const ends = [...cuts.toSorted((a, b) => a - b), wire.length];
      for (const [index, end] of ends.entries())
        reader.read(wire.subarray(ends[index - 1] ?? 0, end));
      expect([passed, found]).toEqual([wire.toString(), '{"a":1}|{"a":1}||lost']);
    }),
    { seed: 1, numRuns: 300 },
  );
});

describe('a server that answers before it has read the body', () => {
  async function upload(url: string, path: string, agent?: Agent) {
    const sending = request(url + path, { method: 'POST', agent }).on('error', () => {});
    const [response] = await once(sending.end('x'.repeat(2 ** 20)), 'response');
    return [response.statusCode, await text(response)];
  }

  test('and then hangs up is heard', async () => {
    const target = await serve((incoming, response) => {
      response
        .writeHead(413, { connection: 'close' })
        .end('too large', () => incoming.socket.destroy());
    });
    const proxy = await startProxy(target.url, ['--type', 't']);
    for (let round = 0; round < 20; round++)
      expect(await upload(proxy.url, '/')).toEqual([413, 'too large']);
    await proxy.stop();
    expect(recorded(proxy.dir).filter(({ type }) => type === 't.error.413')).toHaveLength(20);
  });

  test('gets the next request of that connection', async () => {
    const target = await serve((incoming, response) => {
      if (incoming.url === '/locked') response.writeHead(401).end('who?');
      else void text(incoming).then((body) => response.end(`${body.length}`));
    });
    for (const url of [target.url, (await startProxy(target.url)).url]) {
      const agent = new Agent({ keepAlive: true, maxSockets: 1 });
      const open = async () => {
        const [response] = await once(
          request(`${url}/open`, { method: 'POST', agent }).end('x'),
          'response',
        );
        return text(response);
      };
      expect([await upload(url, '/locked', agent), await open()]).toEqual([[401, 'who?'], '1']);
      agent.destroy();
    }
  });
});

describe('when it is told to stop, the proxy', () => {
  test('lets a slow call and its stream finish, and cuts a silent subscription', async () => {
    const held = new Map();
    const target = await serve((incoming, response) => {
      held.set(incoming.url, response);
      if (incoming.url !== '/slow')
        response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    });
    const proxy = await startProxy(target.url);
    const read = (path: string, method: string) =>
      fetch(proxy.url + path, { method })
        .then((response) => response.text())
        .catch(() => 'cut');
    const answers = Promise.all([
      read('/slow', 'GET'),
      read('/tokens', 'POST'),
      read('/news', 'GET'),
    ]);
    await eventually(() => expect(held.size).toBe(3));
    const stopped = proxy.stop();
    await proxy.says(/Waiting for/);
    await sleep(2500);
    held.get('/slow').end('{"late":true}');
    held.get('/tokens').end('data: {}\n\n');
    expect(await answers).toEqual(['{"late":true}', 'data: {}\n\n', 'cut']);
    expect((await stopped).status).toBe(0);
    const types = recorded(proxy.dir).map(({ type }) => type);
    expect(types.toSorted((a, b) => a.localeCompare(b))).toEqual([
      'GET /slow.result',
      'POST /tokens.result',
    ]);
  });

  test('cuts the calls at a second signal, and records that', async () => {
    const target = await serve();
    const proxy = await startProxy(target.url, ['--type', 't']);
    const answer = fetch(proxy.url).catch(() => 'cut');
    await once(target.server, 'request');
    void proxy.stop();
    await proxy.says(/Waiting for 1 call/);
    expect([(await proxy.stop('SIGINT')).status, await answer]).toEqual([0, 'cut']);
    expect(recorded(proxy.dir).map(({ type }) => type)).toEqual(['t.error']);
  });
});
