import type { IncomingMessage } from 'node:http';
import { jsonOrText } from '../../finding/json.ts';
import { replyType } from '../../pact/directions.ts';
import { isA2aRequest } from '../../wire/a2a-shapes.ts';
import { A2aDecoder } from '../../wire/a2a.ts';
import { asName, asObject } from '../../wire/fields.ts';
import type { McpDecoder } from '../../wire/mcp.ts';
import { newCallId, type WireMessage } from '../../wire/message.ts';
import { isEventStream } from '../../wire/sse.ts';
import { isJsonRpc, recordMcp, recordWire, type Tap } from '../tap.ts';
import { McpSessions } from './mcp-sessions.ts';
import { type RouteTable, typeFromPath } from './routes.ts';
import { watchBody, watchEvents } from './watch-body.ts';

const AGENT_CARD = /\/\.well-known\/agent(?:-card)?\.json$/;
const A2A_SEND = /\/message:(?:send|stream)$/;
const A2A_TASK = /\/tasks\/([^/:]+)(?::\w+)?$/;

export interface Naming {
  /** The type of A2A messages, and of plain requests that no route names. */
  type?: string | undefined;
  routes: RouteTable;
}

/** Records the response's body, or one event of its stream. */
type Answer = (body: unknown, response: IncomingMessage) => void;

const IGNORE: Answer = () => {};

const sessionOf = ({ headers }: IncomingMessage): string | undefined =>
  asName(headers['mcp-session-id']);

/** Tells MCP, A2A and plain JSON apart by what passes, and records the bodies. */
export class HttpObserver {
  readonly #tap: Tap;
  readonly #naming: Naming;
  readonly #a2a: A2aDecoder;
  readonly #mcp = new McpSessions();
  #cardName: string | undefined;
  #speaksA2aRest = false;

  constructor(tap: Tap, naming: Naming) {
    this.#tap = tap;
    this.#naming = naming;
    this.#a2a = new A2aDecoder(naming.type);
  }

  /** Watches a request, and returns the function that watches its response. */
  watch(request: IncomingMessage): (response: IncomingMessage) => void {
    const tap = this.#tap;
    let answer = IGNORE;
    watchBody(request, tap, (body) => (answer = this.#onRequest(request, body)));
    return (response) => {
      if (!isEventStream(response.headers['content-type'])) {
        return watchBody(response, tap, (body) => body === undefined || answer(body, response));
      }
      watchEvents(response, tap, ({ event, data }) => {
        // MCP's older transport names an address for the requests, and answers them on this stream.
        if (event === 'endpoint') {
          const { pathname, search } = new URL(data, `http://target${request.url}`);
          answer = this.#mcpAnswer(this.#mcp.open(pathname + search));
          return;
        }
        const body = jsonOrText(data);
        // Streams also carry signs of life and end marks such as [DONE].
        if (typeof body === 'object') answer(body, response);
      });
    };
  }

  #onRequest(request: IncomingMessage, body: unknown): Answer {
    const { method = '', url = '', headers } = request;
    const [path = ''] = url.split('?', 1);
    const routed = this.#naming.routes(method, path);
    if (routed) return this.#plain(routed, body);
    if (isJsonRpc(body)) {
      if (isA2aRequest(body)) return this.#a2aCall(asObject(body).params);
      const decoder = this.#mcp.get(url) ?? this.#mcp.open(sessionOf(request));
      recordMcp(this.#tap, decoder, 'fromClient', body);
      return this.#mcpAnswer(decoder);
    }
    if (sessionOf(request) ?? headers['mcp-protocol-version']) {
      return this.#mcpAnswer(this.#mcp.open(sessionOf(request)));
    }
    if (AGENT_CARD.test(path)) return (card) => (this.#cardName ??= asName(asObject(card).name));
    if (path.includes('/.well-known/')) return IGNORE;
    if (A2A_SEND.test(path)) {
      this.#speaksA2aRest = true;
      return this.#a2aCall(body);
    }
    const id = this.#speaksA2aRest ? A2A_TASK.exec(path)?.[1] : undefined;
    if (id) return this.#a2aCall({ id });
    return this.#plain(this.#naming.type ?? typeFromPath(method, path), body);
  }

  #record(message: WireMessage): void {
    recordWire(this.#tap, message, { callee: this.#cardName });
  }

  #plain(type: string, sent: unknown): Answer {
    const callId = newCallId();
    if (sent !== undefined) this.#record({ kind: 'request', type, body: sent, callId });
    return (body, { statusCode = 0 }) => {
      if (statusCode >= 300 && statusCode < 400) return;
      this.#record({ kind: 'result', type: replyType(type, statusCode), body, callId });
    };
  }

  #a2aCall(params: unknown): Answer {
    const call = this.#a2a.call(params);
    for (const message of call.requests) this.#record(message);
    return (body) => {
      for (const message of call.answer(body)) if (message.kind !== 'error') this.#record(message);
    };
  }

  #mcpAnswer(decoder: McpDecoder): Answer {
    return (body, response) => {
      recordMcp(this.#tap, decoder, 'fromServer', body);
      this.#mcp.keep(sessionOf(response), decoder);
      this.#mcp.learnNames(decoder);
    };
  }
}
