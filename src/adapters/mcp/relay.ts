import { andThen } from '../../support/eventually.ts';
import type { ContractViolation } from '../../checks/guard/violation.ts';
import { asList, asName, asObject } from '../../protocols/fields.ts';
import { conversationOfSession } from '../../protocols/mcp-session.ts';
import { lifetimeOf } from '../../protocols/mcp-tools.ts';
import { isStateless, McpDecoder } from '../../protocols/mcp.ts';
import { type Deliver, Lister, type RpcMessage } from './lister.ts';
import { Cache } from '../../support/cache.ts';
import { Adapter, type AdapterOptions, type End, type Signature } from '../adapter.ts';
import { asPlainText, ToolSignatures } from './tool-signatures.ts';

export interface McpGuardOptions extends AdapterOptions {
  /** The client's name in routes. The default is the name that it gives itself. */
  client?: string;
  /** The server's name in routes. The default is the name that it gives itself. */
  server?: string;
  /** A `tools/list` result to hold calls against. By default the server is asked for its own. */
  toolList?: unknown;
}

const INVALID_PARAMS = -32602;
const INTERNAL_ERROR = -32603;

/** The call whose answer is awaited. */
interface AwaitedCall {
  signature: Signature;
  place: Parameters<Adapter['call']>[1];
  params: RpcMessage;
}

/** Since 2026-07-28 a task holds its outcome, in a response or a notification, and must stay a task. */
function withTaskOutcome(message: RpcMessage, { result, error }: RpcMessage): RpcMessage {
  const key = message.method === undefined ? 'result' : 'params';
  const { result: _refused, ...task } = asObject(message[key]);
  return { ...message, [key]: { ...task, ...(error ? { status: 'failed', error } : { result }) } };
}

/** Stands between the two ends of one MCP connection, and guards the tool calls that pass. */
export class Relay {
  readonly #decoder = new McpDecoder();
  readonly #end: End;
  readonly #sessionId: () => string | undefined;
  readonly #adapter: Adapter<McpGuardOptions>;
  readonly #tools: ToolSignatures;
  /** Whether a violation becomes an exception in the caller's code, rather than a tool's error. */
  readonly #throws: boolean;
  readonly #calls = new Cache<string, AwaitedCall>();
  /** The calls that became tasks and have been answered. Their answers can be fetched again. */
  readonly #answeredTasks = new Cache<string, AwaitedCall>();
  readonly #lister = new Lister(this.#decoder);
  /** Set while a call waits for the tool list. What the client sends meanwhile keeps its order. */
  #listing: Promise<Error | undefined> | undefined;

  constructor(end: End, options: McpGuardOptions, sessionId: () => string | undefined) {
    this.#sessionId = sessionId;
    this.#end = end;
    const method = end === 'client' ? 'guardClient' : 'guardServer';
    this.#adapter = new Adapter(method, options, ['client', 'server', 'toolList']);
    this.#tools = new ToolSignatures(this.#adapter, options.toolList);
    this.#throws = end === 'client' && options.mode !== 'drop';
  }

  /** `hasWaited` is set for a call that has waited for a list, which is fresh enough for it. */
  fromClient(
    message: RpcMessage,
    toServer: Deliver,
    toClient: Deliver,
    ask = toServer,
    hasWaited = false,
  ): unknown {
    // A response does not wait: the server may need it before it can list anything.
    if (this.#listing && message.method !== undefined) {
      return this.#listing.then((failure) =>
        this.fromClient(message, toServer, toClient, ask, !failure),
      );
    }
    const params = asObject(message.params);
    const tool = message.method === 'tools/call' ? asName(params.name) : undefined;
    if (tool === undefined || hasWaited || this.#tools.knows(tool)) {
      return this.#pass(message, toServer, toClient);
    }
    this.#listing = this.#lister
      .list(params, ask)
      .then(
        ({ tools, lifetimeMs }) => {
          this.#tools.learn(tools, lifetimeMs, tool);
          return undefined;
        },
        (error: Error) => error,
      )
      .finally(() => (this.#listing = undefined));
    return this.#listing.then((listingError) => {
      // MCP lets a stale list serve while no new one can be had.
      const failure = this.#tools.wasListed(tool) ? undefined : listingError;
      if (failure && this.#adapter.options.mode === 'report') process.emitWarning(failure);
      else if (failure && this.#throws) throw failure;
      else if (failure) {
        const error = { code: INTERNAL_ERROR, message: failure.message };
        return toClient({ jsonrpc: '2.0', id: message.id, error });
      }
      return this.#pass(message, toServer, toClient);
    });
  }

  #pass(message: RpcMessage, toServer: Deliver, toClient: Deliver): unknown {
    const params = asObject(message.params);
    if (message.method === 'notifications/cancelled')
      this.#fail(this.#decoder.giveUp(params.requestId)?.callId, 'the caller cancelled the call');
    const request = this.#decoder.fromClient(message);
    if (!request) return toServer(message);
    const { type, body, callId, repeat } = request;
    const { client, server } = this.#adapter.options;
    const caller = client ?? this.#decoder.client?.name ?? 'mcp-client';
    const callee = server ?? this.#decoder.server?.name ?? 'mcp-server';
    const signature = this.#tools.of(type);
    const conversationId = conversationOfSession(this.#sessionId());
    const place = { caller, callee, end: this.#end, callId, conversationId };
    return andThen(
      this.#adapter.call(signature, place).request(body, { record: !repeat }),
      (violation) => {
        if (violation && this.#throws) throw violation;
        if (violation)
          return toClient(this.#refusal(message.id, params, violation, INVALID_PARAMS));
        this.#calls.set(callId, { signature, place, params: { ...params, arguments: undefined } });
        return toServer(message);
      },
    );
  }

  fromServer(message: RpcMessage, toClient: Deliver): unknown {
    const answer = this.#decoder.fromServer(message);
    if (this.#lister.takes(message)) return undefined;
    if (answer?.kind === 'tools')
      this.#tools.learn(asList(asObject(answer.page).tools), lifetimeOf(answer.page));
    if (message.method === 'notifications/tools/list_changed') this.#tools.forget();
    if (!answer || answer.kind === 'tools') return toClient(message);
    const { callId, ofTask, repeat } = answer;
    const call = this.#calls.get(callId) ?? this.#answeredTasks.get(callId);
    this.#calls.delete(callId);
    if (!call) return toClient(message);
    if (ofTask) this.#answeredTasks.set(callId, call);
    const { signature, place, params } = call;
    const output =
      answer.kind === 'text' && signature.output ? asPlainText(signature.output) : signature.output;
    const guarded = this.#adapter.call({ ...signature, output }, place);
    if (answer.kind === 'error') {
      if (!repeat) guarded.failure(answer.body);
      return toClient(message);
    }
    return andThen(guarded.result(answer.body, { record: !repeat }), (violation) => {
      if (!violation) return toClient(message);
      const refusal = this.#refusal(message.id, params, violation, INTERNAL_ERROR);
      return toClient(ofTask && isStateless(params) ? withTaskOutcome(message, refusal) : refusal);
    });
  }

  /** Lets go of the calls that wait for a list or an answer which will not come. */
  close(): void {
    for (const callId of this.#calls.keys()) this.#fail(callId, 'the connection closed first');
    this.#lister.close();
  }

  #fail(callId = '', why: string): void {
    const call = this.#calls.get(callId);
    this.#calls.delete(callId);
    if (call) this.#adapter.call(call.signature, call.place).failure(why);
  }

  /** A tool's error, which a model can read and correct itself from, where the protocol allows one. */
  #refusal(
    id: unknown,
    params: RpcMessage,
    violation: ContractViolation,
    code: number,
  ): RpcMessage {
    const { message, findings } = violation;
    if (this.#throws || params.task !== undefined) {
      return { jsonrpc: '2.0', id, error: { code, message, data: { findings } } };
    }
    const result = { content: [{ type: 'text', text: message }], isError: true };
    return {
      jsonrpc: '2.0',
      id,
      result: { ...result, ...(isStateless(params) && { resultType: 'complete' }) },
    };
  }
}
