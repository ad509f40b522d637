import { asName, asObject } from '../../../protocols/fields.ts';
import { McpDecoder } from '../../../protocols/mcp.ts';
import { conversationOfSession } from '../../../protocols/mcp-session.ts';
import { conversationIn } from './conversation.ts';
import { recordMcp, recordUnanswered } from '../mcp-tap.ts';
import { asStray, isJsonRpc, type Tap, Unread } from '../../../traffic/sinks/tap.ts';
import type { HttpCall } from './exchange.ts';
import type { Head } from './message-reader.ts';
import { Cache } from '../../../support/cache.ts';

const ACCEPTED = 202;

const sessionOf = ({ headers }: Head): string | undefined => asName(headers.get('mcp-session-id'));

export const speaksMcp = (request: Head): boolean =>
  sessionOf(request) !== undefined || request.headers.has('mcp-protocol-version');

/** Records the HTTP exchanges with one MCP server, each by the decoder of its session. */
export class McpSessions {
  readonly #tap: Tap;
  readonly #sessions = new Cache<string, McpDecoder>();
  /** Holds what all connections share: the server's name, and calls that are not finished. */
  readonly #shared = new McpDecoder();
  #hasSeveralClients = false;

  constructor(tap: Tap) {
    this.#tap = tap;
  }

  call(request: Head, sent: unknown): HttpCall {
    const decoder = this.#get(request.url) ?? this.#open(sessionOf(request));
    decoder.conversationId ??= conversationIn(request);
    if (sent instanceof Unread) this.#tap.onMissed(sent.reason);
    recordMcp(this.#tap, decoder, 'fromClient', sent);
    const messages = [sent].flat().map(asObject);
    // The calls that this exchange owes an answer. A poll for a task owes none.
    const ids = messages.filter(({ method }) => method === 'tools/call').map(({ id }) => id);
    const isListening = request.method === 'GET' || messages[0]?.method === 'subscriptions/listen';
    let canResume = false;
    let stray: unknown;
    const fail = (body: unknown, status?: number): void =>
      recordUnanswered(this.#tap, decoder, ids, { kind: 'error', body, status });
    return {
      onEvent({ id }) {
        canResume ||= id !== undefined && sessionOf(request) !== undefined;
        return false;
      },
      onAnswer: (body, response) => {
        // Another stream of this session may carry a garbled answer.
        if (isJsonRpc(body) || ids.length === 0) return this.#onMessage(decoder, body, response);
        stray = asStray(body);
      },
      onEnd: ({ status }) => {
        // The answer comes on another stream.
        if (status === ACCEPTED || (canResume && stray === undefined)) return;
        recordUnanswered(this.#tap, decoder, ids, { kind: 'result', body: stray ?? '' });
      },
      onFailure: (body, status) => (canResume ? undefined : fail(body, status)),
      onLeave: (reason) => (canResume ? undefined : fail(reason)),
      isSubscription: () => isListening,
    };
  }

  /** MCP's older transport names an address for the requests, and answers them on this stream. */
  orOlderTransport(request: Head, plain: HttpCall): HttpCall {
    if (request.method !== 'GET') return plain;
    let decoder: McpDecoder | undefined;
    const end = (body: unknown): void =>
      decoder && recordUnanswered(this.#tap, decoder, decoder.openIds(), { kind: 'error', body });
    return {
      onEvent: ({ event, data }) => {
        if (event !== 'endpoint') return false;
        const { pathname, search } = new URL(data, `http://target${request.url}`);
        decoder = this.#open(pathname + search);
        return true;
      },
      onAnswer: (body, response) =>
        decoder ? this.#onMessage(decoder, body, response) : plain.onAnswer(body, response),
      onEnd: (response) => (decoder ? end('the stream ended first') : plain.onEnd?.(response)),
      onFailure: (body, status) => (decoder ? end(body) : plain.onFailure(body, status)),
      onLeave: end,
      isSubscription: () => !decoder?.openIds().length,
    };
  }

  /** Gives a line to the calls whose answers were to come on another stream, and never did. */
  end(): void {
    for (const decoder of this.#sessions.values()) {
      const body = 'the proxy was stopped before an answer came';
      recordUnanswered(this.#tap, decoder, decoder.openIds(), { kind: 'error', body });
    }
  }

  #onMessage(decoder: McpDecoder, body: unknown, response: Head): void {
    if (body instanceof Unread) this.#tap.onMissed(body.reason);
    recordMcp(this.#tap, decoder, 'fromServer', body);
    this.#keep(sessionOf(response), decoder);
    this.#learnNames(decoder);
  }

  #get(session: string | undefined): McpDecoder | undefined {
    return session === undefined ? undefined : this.#sessions.get(session);
  }

  /** Without a session, each exchange is a connection of its own, for request ids repeat. */
  #open(session: string | undefined): McpDecoder {
    const known = this.#get(session);
    if (known) return known;
    const decoder = new McpDecoder(this.#shared);
    decoder.server = this.#shared.server;
    // Such a client gives its name once. Later calls are its own only while there is no other.
    if (!this.#hasSeveralClients) decoder.client = this.#shared.client;
    this.#keep(session, decoder);
    return decoder;
  }

  #keep(session: string | undefined, decoder: McpDecoder): void {
    if (session === undefined || this.#sessions.get(session) === decoder) return;
    this.#sessions.set(session, decoder);
    decoder.conversationId = conversationOfSession(session);
  }

  #learnNames({ client, server }: McpDecoder): void {
    const shared = this.#shared;
    shared.server = server ?? shared.server;
    shared.client ??= client;
    if (client && client.name !== shared.client?.name) this.#hasSeveralClients = true;
  }
}
