import { isUtf8 } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { createEventReader, isEventStream } from '../../../protocols/sse.ts';
import { isSuccess } from '../../../support/http/client.ts';
import { isObject, jsonOrText } from '../../../support/json.ts';
import { type Endpoint, askServer, httpFault } from '../senders/http.ts';
import { readRpcResponse, type RpcRequest, type RpcResponse } from '../senders/json-rpc.ts';
import { Outage } from '../senders/outage.ts';
import { MAX_MESSAGE_BYTES, readBody } from '../senders/read-body.ts';
import { SenderFault } from '../senders/sender.ts';
import { throwIfTurnedAway } from '../senders/turned-away.ts';
import { withTimeout } from '../timeout.ts';
import type { McpChannel } from './channel.ts';
import { BrokenProtocol, type ProtocolLog, excerpt, RpcExchange } from './rpc-exchange.ts';
import { stringifyAsRead } from '../../../support/numerals.ts';

const END_SESSION_MS = 2000;
/** Some servers hold a stream's headers back until its first event. */
const LISTEN_MS = 500;
const DEFAULT_RETRY_MS = 1000;
const SESSION = 'mcp-session-id';
const VERSION = 'mcp-protocol-version';
const JSON_TYPE = /^\s*application\/json\s*(;|$)/i;

/** The server has ended the session, and a client must begin another. */
export class SessionEnded extends SenderFault {}

/** Where to take up a stream whose connection has ended. */
interface StreamPlace {
  lastEventId?: string;
  retryMs: number;
}

const opensStream = ({ statusCode, headers }: IncomingMessage): boolean =>
  isSuccess(statusCode) && isEventStream(headers['content-type']);

const isOlderTransport = ({ url }: Endpoint, { statusCode }: IncomingMessage): boolean =>
  (statusCode === 404 || statusCode === 405) && /\/sse\/?$/.test(url.pathname);

const OLDER_TRANSPORT =
  'this seems to be an address of the older HTTP+SSE transport. Give that of Streamable HTTP, often /mcp, or give verifySender an SSEClientTransport as its `transport`.';

/** MCP's streamable HTTP. */
export class HttpChannel implements McpChannel {
  readonly #endpoint: Endpoint;
  readonly #protocolLog: ProtocolLog;
  readonly #rpc: RpcExchange;
  /** The headers that the handshake has settled. */
  #agreed: Record<string, string> = {};
  /** Aborted when the session ends, with its streams. */
  #session = new AbortController();

  constructor(endpoint: Endpoint, protocolLog: ProtocolLog) {
    this.#endpoint = endpoint;
    this.#protocolLog = protocolLog;
    this.#rpc = new RpcExchange(
      (answer) => this.#deliver(answer, this.#session.signal),
      protocolLog,
    );
  }

  exchange(
    message: RpcRequest,
    signal: AbortSignal,
    headers?: Record<string, string>,
  ): Promise<RpcResponse> {
    if (message.method === 'initialize') this.#forgetSession();
    const { id } = message;
    return this.#rpc.exchange(message, () =>
      id === undefined ? this.#deliver(message, signal) : this.#ask(message, id, signal, headers),
    );
  }

  useVersion(version: string): void {
    this.#agreed[VERSION] = version;
  }

  async listen(): Promise<void> {
    const { signal } = this.#session;
    const place: StreamPlace = { retryMs: DEFAULT_RETRY_MS };
    const follow = async (first: IncomingMessage): Promise<void> => {
      let http = first;
      while (opensStream(http)) {
        await this.#read(http, place, () => false);
        await sleep(place.retryMs, undefined, { signal });
        http = await this.#get(place, signal);
      }
      http.resume();
      if (http === first && http.statusCode !== 405)
        this.#protocolLog.notices.add(
          `a GET got HTTP ${http.statusCode}, and not a stream or 405.`,
        );
    };
    const opening = this.#get(place, signal);
    // No answer depends on this stream, and it ends with an error when the session does.
    opening.then(follow).catch(() => {});
    await withTimeout(LISTEN_MS, () => opening.catch(() => {}));
  }

  async close(): Promise<void> {
    const headers = this.#headers();
    this.#forgetSession();
    if (!(SESSION in headers)) return;
    const signal = AbortSignal.timeout(END_SESSION_MS);
    // A server is free to refuse this, and drops the session by itself in time.
    await askServer(this.#endpoint.url, { method: 'DELETE', headers, signal }).then(
      (response) => response.resume(),
      () => undefined,
    );
  }

  #forgetSession(): void {
    this.#session.abort();
    this.#session = new AbortController();
    this.#agreed = {};
  }

  #headers(own?: Record<string, string>): Endpoint['headers'] {
    const accept = 'application/json, text/event-stream';
    return { accept, ...this.#endpoint.headers, ...this.#agreed, ...own };
  }

  #post(
    message: object,
    signal: AbortSignal,
    own?: Record<string, string>,
  ): Promise<IncomingMessage> {
    const request = { headers: this.#headers(own), body: stringifyAsRead(message), signal };
    return askServer(this.#endpoint.url, request);
  }

  #get({ lastEventId }: StreamPlace, signal: AbortSignal): Promise<IncomingMessage> {
    const own = {
      accept: 'text/event-stream',
      ...(lastEventId && { 'last-event-id': lastEventId }),
    };
    return askServer(this.#endpoint.url, { method: 'GET', headers: this.#headers(own), signal });
  }

  /** Posts a notification or a response, to which nothing comes back. */
  async #deliver(message: object, signal: AbortSignal): Promise<void> {
    const http = await this.#post(message, signal);
    const { statusCode } = http;
    if (isSuccess(statusCode)) {
      http.destroy();
      if (statusCode !== 202)
        this.#protocolLog.notices.add(`a notification got HTTP ${statusCode}, and not 202.`);
      return;
    }
    const bytes = await readBody(http);
    throwIfTurnedAway(statusCode, http.headers);
    throw new BrokenProtocol(`to a notification or response, ${httpFault(http, bytes).message}`);
  }

  async #ask(
    message: RpcRequest,
    id: number,
    signal: AbortSignal,
    own?: Record<string, string>,
  ): Promise<void> {
    const hadSession = SESSION in this.#agreed;
    const http = await this.#post(message, signal, own);
    if (hadSession && http.statusCode === 404) {
      http.resume();
      throw new SessionEnded('the server ended the session, with HTTP 404.');
    }
    const { [SESSION]: session, 'content-type': type } = http.headers;
    // Only the handshake begins a session. Without one, a 404 means an unknown method.
    if (typeof session === 'string' && message.method === 'initialize') {
      this.#agreed[SESSION] = session;
      if (/[^!-~]/.test(session))
        this.#protocolLog.notices.add('its session id holds more than visible ASCII.');
    }
    if (opensStream(http)) return this.#awaitAnswer(http, id, signal);

    const bytes = await readBody(http);
    if (message.method === 'initialize' && isOlderTransport(this.#endpoint, http))
      throw new SenderFault(OLDER_TRANSPORT);
    if (isSuccess(http.statusCode) && http.statusCode !== 200) {
      throw new BrokenProtocol(`a request got HTTP ${http.statusCode}, and not its answer.`);
    }
    if (http.statusCode !== 200 || !/"(jsonrpc|result)"/.test(bytes.toString())) {
      const { error, result } = readRpcResponse(http, bytes);
      if (result !== undefined)
        throw new BrokenProtocol(`a result came with HTTP ${http.statusCode}.`);
      return this.#rpc.receive({ jsonrpc: '2.0', error }, id);
    }
    if (!JSON_TYPE.test(type ?? '')) {
      const wanted = 'application/json or text/event-stream';
      this.#protocolLog.note(
        `its answer has the Content-Type ${type ?? 'of nothing'}, and not ${wanted}.`,
      );
    }
    if (!isUtf8(bytes)) this.#protocolLog.note('its answer is not UTF-8.');
    const answer = jsonOrText(bytes.toString());
    if (isObject(answer)) this.#rpc.receive(answer, id);
    if (this.#rpc.awaits(id))
      throw new BrokenProtocol(`its answer is no JSON-RPC response: ${excerpt(bytes.toString())}`);
  }

  /** A server may end the connection of a stream whose events have ids. The client then asks for the rest. */
  async #awaitAnswer(first: IncomingMessage, id: number, signal: AbortSignal): Promise<void> {
    const place: StreamPlace = { retryMs: DEFAULT_RETRY_MS };
    const isAnswered = (): boolean => !this.#rpc.awaits(id);
    for (let http = first; ;) {
      const isWhole = await this.#read(http, place, isAnswered);
      if (isAnswered()) return;
      // Revisions without a handshake cannot resume.
      const canResume = place.lastEventId && (VERSION in this.#agreed || SESSION in this.#agreed);
      if (!canResume && !isWhole) throw new Outage('the connection broke before the answer.');
      if (!canResume) throw new SenderFault('the server ended its stream without an answer.');
      await sleep(place.retryMs, undefined, { signal });
      http = await this.#get(place, signal);
      if (opensStream(http)) continue;
      const bytes = await readBody(http);
      throwIfTurnedAway(http.statusCode, http.headers);
      if (http.statusCode === 404 && SESSION in this.#agreed)
        throw new Outage('the server ended the session before its answer.');
      throw new BrokenProtocol(`asked to resume a stream, ${httpFault(http, bytes).message}`);
    }
  }

  /** Reads events until it has enough or the connection ends. False if the connection broke. */
  async #read(
    http: IncomingMessage,
    place: StreamPlace,
    hasEnough: () => boolean,
  ): Promise<boolean> {
    const feed = createEventReader(
      ({ event = 'message', data, id }) => {
        place.lastEventId = id ?? place.lastEventId;
        // An empty event only gives an id to resume from.
        if (data && event === 'message') this.#rpc.receiveText(data, 'an event of its stream');
      },
      MAX_MESSAGE_BYTES,
      (ms) => (place.retryMs = ms),
    );
    try {
      for await (const chunk of http as AsyncIterable<Buffer>) {
        feed(chunk);
        if (hasEnough()) break;
      }
      return true;
    } catch (error) {
      if (error !== http.errored)
        throw new SenderFault('an event passes the limit of one message.');
      return false;
    }
  }
}
