import { once } from 'node:events';
import * as http from 'node:http';
import * as http2 from 'node:http2';
import { createServer, type Server, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { listen } from '../../../support/http/listen.ts';
import {
  answer,
  type ExportRequest,
  type ExportResponse,
  RefusedExport,
} from './export-request.ts';

/** HTTP/2 begins with these letters, and no method of HTTP/1 does. */
const HTTP2_PREFACE = 'PRI';
const MAX_CONNECTIONS = 4096;
const MAX_STREAMS = 100;
const MAX_SILENCE_MS = 120_000;
const GRACE_MS = 5000;

type Receive = (request: ExportRequest, response: ExportResponse) => Promise<void>;

/** Speaks HTTP/1 and, for gRPC, HTTP/2 on each of its ports. */
export class OtlpServer {
  readonly #ports: Server[] = [];
  readonly #http1: http.Server;
  readonly #http2: http2.Http2Server;
  readonly #sockets = new Set<Socket>();
  readonly #unanswered = new Set<Promise<unknown>>();
  #isStopping = false;

  constructor(receive: Receive) {
    const onRequest = (request: ExportRequest, response: ExportResponse): void => {
      if (this.#isStopping) {
        return answer(request, response, new RefusedExport(503, 'came while the listener stops'));
      }
      const answered = Promise.allSettled([receive(request, response), once(response, 'close')]);
      this.#unanswered.add(answered);
      void answered.then(() => this.#unanswered.delete(answered));
    };
    // An exporter may take a connection that is closed under it for a lost export.
    this.#http1 = http.createServer({ keepAliveTimeout: MAX_SILENCE_MS }, onRequest);
    this.#http2 = http2.createServer(
      { settings: { maxConcurrentStreams: MAX_STREAMS } },
      onRequest,
    );
    this.#http1.setTimeout(MAX_SILENCE_MS);
    this.#http2.setTimeout(MAX_SILENCE_MS);
  }

  /** Opens a further port, and gives its URL. */
  listen(host: string, port: number): Promise<string> {
    const server = createServer({ noDelay: true }, (socket) => this.#accept(socket));
    server.maxConnections = MAX_CONNECTIONS;
    this.#ports.push(server);
    return listen(server, host, port);
  }

  /** Takes nothing new, and gives the exports that are arriving a few seconds to be answered. */
  async stop(): Promise<void> {
    this.#isStopping = true;
    for (const server of this.#ports) server.close();
    await Promise.race([Promise.all(this.#unanswered), sleep(GRACE_MS, null, { ref: false })]);
    for (const socket of this.#sockets) socket.destroy();
  }

  #accept(socket: Socket): void {
    const destroy = (): void => void socket.destroy();
    this.#sockets.add(socket);
    socket.on('close', () => this.#sockets.delete(socket)).on('error', destroy);
    socket.setTimeout(MAX_SILENCE_MS, destroy);
    const handOver = (): void => {
      const first = socket.read(HTTP2_PREFACE.length) as Buffer | null;
      if (!first) return;
      if (first.length < HTTP2_PREFACE.length) return destroy();
      socket.off('readable', handOver).setTimeout(0, destroy).unshift(first);
      (first.toString() === HTTP2_PREFACE ? this.#http2 : this.#http1).emit('connection', socket);
    };
    socket.on('readable', handOver);
  }
}
