import http, { type IncomingMessage, type Server } from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import tls from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import type { HttpObserver } from './observer.ts';

/** These speak of one connection, and Node writes its own. It also answers `Expect` itself. */
const OF_ONE_CONNECTION = /^(?:connection|keep-alive|proxy-connection|expect)$/i;
const LOCAL_NAME = /^(?:localhost|[\d.]+|\[[\da-f:.]+\])(?::\d+)?$/i;
const WITH_BODY = new Set<unknown>(['POST', 'PUT', 'PATCH']);
const IDLE_SOCKET_MS = 4000;
const MAX_HEADER_BYTES = 128 * 1024;

/** The message's headers, in their order and spelling. `hostFor` is given for a request. */
function headersOf({ rawHeaders }: IncomingMessage, hostFor?: (host: string) => string): string[] {
  const headers: string[] = [];
  for (let i = 0; i < rawHeaders.length; i += 2) {
    const [name, value] = [rawHeaders[i] as string, rawHeaders[i + 1] as string];
    if (OF_ONE_CONNECTION.test(name)) continue;
    // Node frames a response as its client can read it, which for HTTP/1.0 is not in chunks.
    if (!hostFor && value === 'chunked' && /^transfer-encoding$/i.test(name)) continue;
    const isHost = hostFor && name.length === 4 && name.toLowerCase() === 'host';
    headers.push(name, isHost ? hostFor(value) : value);
  }
  return headers;
}

function headOf({ method, url }: IncomingMessage, headers: string[]): string {
  const lines = headers.map((part, i) => (i % 2 === 0 ? `${part}: ` : `${part}\r\n`));
  return `${method} ${url} HTTP/1.1\r\n${lines.join('')}\r\n`;
}

/** A server that passes every request on to `target`'s origin, unchanged, and lets `observer` watch. */
export function createProxy(target: URL, observer: HttpObserver): Server {
  const client = target.protocol === 'https:' ? https : http;
  const agent = new client.Agent({ keepAlive: true, timeout: IDLE_SOCKET_MS });
  const maxHeaderSize = MAX_HEADER_BYTES;
  const { hostname, port } = urlToHttpOptions(target);
  // A server on this machine sees a foreign name as it came, so that its own check against DNS
  // rebinding still works. Any other needs its own name, to tell which site is meant.
  const isTargetLocal = /^(?:localhost$|127\.|::1$)/.test(hostname ?? '');
  const hostFor = (host: string): string =>
    isTargetLocal && !LOCAL_NAME.test(host) ? host : target.host;

  const server = http.createServer({ requestTimeout: 0, maxHeaderSize }, (request, response) => {
    const { method, url: path } = request;
    const headers = headersOf(request, hostFor);
    // Node would announce chunks for these, and simple servers do not read them.
    if (
      WITH_BODY.has(method) &&
      !(request.headers['content-length'] ?? request.headers['transfer-encoding'])
    ) {
      headers.push('Content-Length', '0');
    }
    const upstream = client.request({
      hostname,
      port,
      agent,
      method,
      path,
      headers,
      maxHeaderSize,
    });
    request.pipe(upstream);
    const watchResponse = observer.watch(request);
    function fail({ code, message }: NodeJS.ErrnoException): void {
      if (response.writableEnded) return;
      if (response.headersSent) return void response.destroy();
      response.writeHead(502, { 'content-type': 'text/plain', connection: 'close' });
      response.end(`agent-pact record got no answer from its target: ${code ?? message}\n`);
    }
    upstream.on('error', fail).on('response', (answer) => {
      try {
        response.sendDate = false;
        response.writeHead(answer.statusCode as number, answer.statusMessage, headersOf(answer));
      } catch (error) {
        return void upstream.destroy(error as Error);
      }
      // A stream may be silent for long, and its client waits for the headers.
      if (!answer.headers['content-length']) {
        process.nextTick(
          () => answer.readableDidRead || answer.complete || response.flushHeaders(),
        );
      }
      answer.on('error', fail).pipe(response);
      watchResponse(answer);
    });
    response.on('close', () => response.writableFinished || upstream.destroy());
  });

  // WebSockets pass through unread. Any other offer to upgrade, such as Java's to HTTP/2, is
  // declined, or the rest of that connection would go unrecorded.
  server.on('upgrade', (request: IncomingMessage, socket: Duplex, early: Buffer) => {
    const headers = headersOf(request, hostFor);
    if (request.headers.upgrade?.toLowerCase() !== 'websocket') {
      socket.unshift(Buffer.concat([Buffer.from(headOf(request, headers), 'latin1'), early]));
      return void server.emit('connection', socket);
    }
    const host = hostname ?? '';
    const tunnel =
      client === https
        ? tls.connect({ host, port: Number(port ?? 443), servername: net.isIP(host) ? '' : host })
        : net.connect({ host, port: Number(port ?? 80), noDelay: true });
    tunnel.write(headOf(request, [...headers, 'Connection', 'Upgrade']), 'latin1');
    tunnel.write(early);
    pipeline(socket, tunnel, socket, () => tunnel.destroy());
    // An open tunnel does not keep a stopped proxy alive.
    tunnel.unref();
    (socket as net.Socket).unref();
  });
  return server.on('close', () => agent.destroy());
}
