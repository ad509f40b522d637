import net, { type Socket } from 'node:net';
import tls from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import { isLoopback } from '../../../support/http/addresses.ts';
import type { Head } from './message-reader.ts';

const LOCAL_NAME = /^(?:localhost|[\d.]+|\[[\da-f:.]+\])(?::\d+)?$/i;
const HOST = /(?<=\nhost:[ \t]*)[^\s].*/gi;
const OFFER_OF_HTTP2 = /(?<=\n)(?:upgrade|http2-settings|connection):.*\r?\n/gi;

/** The server behind the proxy. */
export interface ProxyTarget {
  /** `onOpen` is called once it can be written to, and `onWriteFailure` in place of an error. */
  connect(onOpen: () => void, onWriteFailure: () => void): Socket;
  /** A request's head as the target is to get it. */
  headFor(request: Head): string;
}

/**
 * A server that answers early and hangs up makes the next write fail. A socket would be destroyed by
 * that, with the answer still unread in it.
 */
function readOnAfterFailedWrites(socket: Socket, onFailure: () => void): Socket {
  const [write, writeMany] = [socket._write.bind(socket), socket._writev?.bind(socket)];
  const forgiving = (done: () => void) => (error?: Error | null) => {
    if (error) onFailure();
    done();
  };
  socket._write = (chunk, encoding, done) => write(chunk, encoding, forgiving(done));
  socket._writev = (chunks, done) => writeMany?.(chunks, forgiving(done));
  return socket;
}

export function targetAt(url: URL): ProxyTarget {
  const isSecure = url.protocol === 'https:';
  const host = urlToHttpOptions(url).hostname ?? '';
  const address = { host, port: Number(url.port || (isSecure ? 443 : 80)), allowHalfOpen: true };
  // A server on this machine sees a foreign name as it came, so that its own check against DNS
  // rebinding still works. Any other needs its own name, to tell which site is meant.
  const isLocal = isLoopback(host);
  const hostFor = (given: string): string =>
    isLocal && !LOCAL_NAME.test(given.trim()) ? given : url.host;

  return {
    connect(onOpen, onWriteFailure) {
      const socket = isSecure
        ? tls.connect({ ...address, servername: net.isIP(host) ? '' : host }, onOpen)
        : net.connect(address, onOpen);
      return readOnAfterFailedWrites(socket.setNoDelay(), onWriteFailure);
    },
    headFor({ text, headers }) {
      // Java offers HTTP/2. Were that taken up, the rest of the connection would go unrecorded.
      const head = headers.get('upgrade') === 'h2c' ? text.replace(OFFER_OF_HTTP2, '') : text;
      return head.replace(HOST, hostFor);
    },
  };
}
