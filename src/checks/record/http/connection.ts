import type { Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import type { Exchange } from './exchange.ts';
import { type Head, type MessageListener, MessageReader } from './message-reader.ts';
import type { HttpObserver } from './observer.ts';
import type { ProxyTarget } from './target.ts';

/** Until its first request a client is unknown to the target, which would time it out. */
const FIRST_REQUEST_MS = 60_000;
/** How long a client may go on sending once the target has gone, so that it can read the answer. */
const LINGER_MS = 30_000;
const KEEP_ALIVE = /(?<=\n)(?:connection|keep-alive):.*\r?\n/gi;

const asLastOnItsConnection = (head: string): string =>
  head.replace(KEEP_ALIVE, '').replace(/\r?\n$/, 'Connection: close\r\n$&');

/** Breaks a connection off after what has been written, so that its peer takes it for no clean end. */
function reset(socket: Socket): void {
  if (socket.connecting || socket instanceof TLSSocket || socket.writableEnded) socket.destroy();
  else socket.write('', () => socket.destroyed || socket.resetAndDestroy());
}

/**
 * Joins one client to a connection of its own to the target. Bytes, ends and resets pass as they
 * come, so each side meets the other's own HTTP, and the target's own time limits.
 */
export class Connection {
  readonly #client: Socket;
  readonly #target: ProxyTarget;
  readonly #observer: HttpObserver;
  readonly #requests = new MessageReader('requests', this.#requestListener());
  readonly #responses = new MessageReader('responses', this.#responseListener());
  /** The exchanges whose answers have not ended, oldest first. */
  readonly #awaited: Exchange[] = [];
  /** The exchange whose request is under way. Its answer may be over already. */
  #sending: Exchange | undefined;
  #upstream: Socket | undefined;
  #hasReachedTarget = false;
  #hasWriteFailed = false;
  #hasTargetGone = false;
  /** It carries something that is not read, such as a WebSocket. */
  #isTunnel = false;
  #isLast = false;
  #status = 0;

  constructor(client: Socket, target: ProxyTarget, observer: HttpObserver) {
    this.#client = client;
    this.#target = target;
    this.#observer = observer;
    client.setTimeout(FIRST_REQUEST_MS, () => client.destroy());
    client.on('data', (bytes: Buffer) => this.#fromClient(bytes));
    client.on('end', () => {
      this.#requests.end();
      (this.#upstream ?? client).end();
    });
    // 'close' follows.
    client.on('error', () => {});
    client.on('close', (hadError) => {
      this.#settle('the caller left before the end of the answer', true);
      if (this.#upstream && hadError) reset(this.#upstream);
      else this.#upstream?.destroy();
    });
  }

  /** What is open on it. A `stream` is one that may never end, and that no call waits for. */
  get work(): 'call' | 'stream' | 'none' {
    // A client that has closed its side has most likely given up, and the target may never notice.
    const isWaiting = !this.#client.readableEnded;
    if (isWaiting && this.#awaited.some((exchange) => !exchange.isSubscription)) return 'call';
    if (this.#client.writableLength > 0 && this.#awaited.length === 0 && !this.#isTunnel)
      return 'call';
    return this.#isTunnel || this.#awaited.length > 0 ? 'stream' : 'none';
  }

  get bytesPassed(): number {
    return this.#client.bytesRead + this.#client.bytesWritten;
  }

  /** Tells the client, with its next answer, to send no further request here. */
  windDown(): void {
    this.#isLast = true;
  }

  close(): void {
    this.#settle('the proxy was stopped before the end of the answer', true);
    this.#client.destroy();
  }

  #fromClient(bytes: Buffer): void {
    this.#upstream?.cork();
    this.#requests.read(bytes);
    this.#upstream?.uncork();
    if (this.#upstream?.writableNeedDrain) this.#client.pause();
  }

  #fromTarget(bytes: Buffer): void {
    this.#client.cork();
    this.#responses.read(bytes);
    this.#client.uncork();
    if (this.#client.writableNeedDrain) this.#upstream?.pause();
  }

  #toTarget(bytes: Buffer | string): void {
    this.#upstream ??= this.#connect();
    if (this.#upstream.writable && !this.#hasWriteFailed) this.#upstream.write(bytes, 'latin1');
  }

  #toClient(bytes: Buffer | string): void {
    if (this.#client.writable) this.#client.write(bytes, 'latin1');
  }

  #connect(): Socket {
    const client = this.#client.setTimeout(0);
    const upstream = this.#target.connect(
      () => (this.#hasReachedTarget = true),
      () => (this.#hasWriteFailed = true),
    );
    client.on('drain', () => upstream.resume());
    return upstream
      .on('drain', () => client.resume())
      .on('data', (bytes: Buffer) => this.#fromTarget(bytes))
      .on('end', () => this.#onTargetGone(this.#hasWriteFailed ? 'EPIPE' : undefined))
      .on('error', ({ code, message }: NodeJS.ErrnoException) => {
        // What a slow client has not taken yet came before the failure.
        const rest = upstream.removeAllListeners('data').read() as Buffer | null;
        if (rest) this.#fromTarget(rest);
        this.#onTargetGone(code ?? message);
        client.resume();
      });
  }

  #onTargetGone(failure: string | undefined): void {
    const client = this.#client;
    if (this.#hasTargetGone || client.destroyed) return;
    this.#hasTargetGone = true;
    if (!this.#hasReachedTarget) this.#answerForTarget(failure);
    if (failure === undefined) this.#responses.end();
    else this.#responses.stopReading();
    const isCut = this.#awaited.length > 0 || this.#isTunnel;
    // A client that closes its side has often gone, and servers take it so.
    if (client.readableEnded) this.#settle('the caller left before the end of the answer', true);
    else if (this.#awaited.length > 0)
      this.#settle(`the target broke off before the end of its answer`, false);
    if (failure !== undefined && isCut && this.#hasReachedTarget) return reset(client);
    client.end(() => {
      const timer = setTimeout(() => client.destroy(), LINGER_MS).unref();
      client.on('close', () => clearTimeout(timer));
    });
  }

  /** The client's own connection cannot be refused any more, so it is told in HTTP. */
  #answerForTarget(failure: string | undefined): void {
    const text = `agent-pact record got no answer from its target: ${failure}\n`;
    const head = `Content-Type: text/plain\r\nContent-Length: ${Buffer.byteLength(text)}\r\nConnection: close`;
    this.#fromTarget(Buffer.from(`HTTP/1.1 502 Bad Gateway\r\n${head}\r\n\r\n${text}`));
  }

  /** Ends the watch over whatever is unfinished. */
  #settle(reason: string, isByCaller: boolean): void {
    this.#sending?.cutRequest();
    this.#sending = undefined;
    for (const exchange of this.#awaited.splice(0)) exchange.cutResponse(reason, isByCaller);
  }

  #becomeTunnel(): void {
    this.#isTunnel = true;
    this.#requests.stopReading();
    this.#responses.stopReading();
  }

  #requestListener(): MessageListener {
    return {
      onHead: (head) => {
        this.#toTarget(this.#target.headFor(head));
        this.#sending = this.#observer.watch(head);
        this.#awaited.push(this.#sending);
        return true;
      },
      onBytes: (bytes) => this.#toTarget(bytes),
      onContent: (bytes) => this.#sending?.readRequest(bytes),
      onEnd: () => {
        // The target gets the request before any time goes into recording it.
        this.#upstream?.uncork();
        this.#sending?.endRequest();
        this.#sending = undefined;
      },
      onLost: () => {
        this.#isTunnel = true;
        this.#observer.missConnection();
      },
    };
  }

  #onResponseHead(head: Head): boolean {
    const { status, text } = head;
    const method = this.#awaited[0]?.method;
    const opensTunnel = status === 101 || (method === 'CONNECT' && status < 300);
    const isLast = this.#isLast && status >= 200 && !opensTunnel && this.#awaited.length === 1;
    this.#toClient(isLast ? asLastOnItsConnection(text) : text);
    this.#status = opensTunnel ? 101 : status;
    if (this.#status >= 200) this.#awaited[0]?.beginResponse(head);
    return this.#status >= 200 && status !== 204 && status !== 304 && method !== 'HEAD';
  }

  #responseListener(): MessageListener {
    return {
      onHead: (head) => this.#onResponseHead(head),
      onBytes: (bytes) => this.#toClient(bytes),
      onContent: (bytes) => this.#awaited[0]?.readResponse(bytes),
      onEnd: () => {
        this.#client.uncork();
        if (this.#status >= 200) return this.#awaited.shift()?.endResponse();
        if (this.#status !== 101) return;
        this.#awaited.shift();
        this.#becomeTunnel();
      },
      onLost: () => {
        this.#settle("the target's answer is not HTTP/1", false);
        this.#becomeTunnel();
        this.#observer.missConnection();
      },
    };
  }
}
