import { unescape } from 'node:querystring';
import { AGENT_CARD_PATH, isA2aRequest } from '../../../protocols/a2a-shapes.ts';
import { A2aDecoder } from '../../../protocols/a2a.ts';
import { asName, asObject } from '../../../protocols/fields.ts';
import { isJsonRpc, recordWire, type Tap } from '../../../traffic/sinks/tap.ts';
import { a2aCall, plainCall, type RecordLine } from './calls.ts';
import { type HttpCall, Exchange } from './exchange.ts';
import { McpSessions, speaksMcp } from './mcp-sessions.ts';
import type { Head } from './message-reader.ts';
import { type RouteTable, typeFromPath } from './routes.ts';
import { Cache } from '../../../support/cache.ts';

const A2A_SEND = /\/message:(?:send|stream)$/;
const A2A_TASK = /\/tasks\/([^/:]+)(?::\w+)?$/;
/** The operations of A2A's REST binding that are no call of an agent. */
const A2A_HOUSEKEEPING =
  /\/(?:tasks(?:\/[^/]+\/pushNotificationConfigs(?:\/[^/]+)?)?|extendedAgentCard|v1\/card)$/;
/** What stands before the path when a client takes this for a forward proxy, and after it. */
const AROUND_PATH = /^https?:\/\/[^/?]*|[?#].*/gi;

export interface TypeNaming {
  /** The type of A2A messages, and of plain requests that no route names. */
  type?: string | undefined;
  routes: RouteTable;
}

const IGNORED: HttpCall = { onAnswer() {}, onFailure() {} };

/** Tells MCP, A2A and plain JSON apart by what passes, and records the bodies. */
export class HttpObserver {
  readonly #tap: Tap;
  readonly #naming: TypeNaming;
  readonly #a2a: A2aDecoder;
  readonly #mcp: McpSessions;
  /** The types, made from paths, under which JSON has passed. */
  readonly #jsonTypes = new Cache<string, true>();
  #cardName: string | undefined;
  #speaksA2aRest = false;

  constructor(tap: Tap, naming: TypeNaming) {
    this.#tap = tap;
    this.#naming = naming;
    this.#a2a = new A2aDecoder(naming.type);
    this.#mcp = new McpSessions(tap);
  }

  watch(request: Head): Exchange {
    return new Exchange(request, this.#tap, (body) => this.#callOf(request, body));
  }

  missConnection(): void {
    this.#tap.onMissed('a connection does not speak HTTP/1, or its headers pass the limit');
  }

  /** Call it when no further exchange will come. */
  end(): void {
    this.#mcp.end();
  }

  readonly #record: RecordLine = (message) =>
    recordWire(this.#tap, message, { callee: this.#cardName });

  #callOf(request: Head, body: unknown): HttpCall {
    const { method, url } = request;
    // These ask about a route, as a browser does before its call, and are no call of it.
    if (method === 'HEAD' || method === 'OPTIONS' || method === 'CONNECT') return IGNORED;
    const path = url.replace(AROUND_PATH, '') || '/';
    const routed = this.#naming.routes(method, path);
    if (routed) return plainCall(routed, request, body, this.#record);
    if (isJsonRpc(body) && isA2aRequest(body)) return this.#a2aCall(asObject(body).params);
    if (isJsonRpc(body) || speaksMcp(request)) return this.#mcp.call(request, body);
    if (AGENT_CARD_PATH.test(path)) {
      return { ...IGNORED, onAnswer: (card) => (this.#cardName ??= asName(asObject(card).name)) };
    }
    if (path.includes('/.well-known/')) return IGNORED;
    if (A2A_SEND.test(path) && asObject(body).message !== undefined) {
      this.#speaksA2aRest = true;
      return this.#a2aCall(body);
    }
    if (this.#speaksA2aRest || request.headers.has('a2a-version')) {
      if (A2A_HOUSEKEEPING.test(path)) return IGNORED;
      const id = A2A_TASK.exec(path)?.[1];
      if (id) return this.#a2aCall({ id: unescape(id) });
    }
    return this.#mcp.orOlderTransport(request, this.#unnamedCall(request, path, body));
  }

  /** Pages, pictures and health checks pass here too. Only a path that carries JSON is a route. */
  #unnamedCall(request: Head, path: string, body: unknown): HttpCall {
    const fromPath = typeFromPath(request.method, path);
    return plainCall(this.#naming.type ?? fromPath, request, body, this.#record, (isJson) => {
      if (isJson) this.#jsonTypes.set(fromPath, true);
      return this.#naming.type !== undefined || this.#jsonTypes.get(fromPath) === true;
    });
  }

  #a2aCall(params: unknown): HttpCall {
    return a2aCall(this.#a2a.call(params), this.#record);
  }
}
