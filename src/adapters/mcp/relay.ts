import { andThen } from '../../support/eventually.ts';
import { isUnanswered } from '../../checks/guard/failure.ts';
import type { ContractViolation } from '../../checks/guard/violation.ts';
import { asName, asObject } from '../../protocols/fields.ts';
import { McpDecoder, type McpRequest } from '../../protocols/mcp.ts';
import type { CallCheckpoints, End } from '../checkpoint.ts';
import { type Deliver, Lister, type RpcMessage } from './lister.ts';
import type { McpGuardOptions } from './options.ts';
import { ToolGuards } from './tool-guards.ts';
import { Cache } from '../../support/cache.ts';

const INVALID_PARAMS = -32602;
const INTERNAL_ERROR = -32603;
const VERSION_KEY = 'io.modelcontextprotocol/protocolVersion';

/** The call whose answer is awaited. */
interface Call {
  guards: CallCheckpoints;
  params: RpcMessage;
}

/** Stands between the two ends of one MCP connection, and guards the tool calls that pass. */
export class Relay {
  readonly #decoder = new McpDecoder();
  readonly #end: End;
  readonly #guards: ToolGuards;
  readonly #options: McpGuardOptions;
  /** Whether a violation becomes an exception in the caller's code, rather than a tool's error. */
  readonly #throws: boolean;
  readonly #calls = new Cache<string, Call>();
  readonly #lister = new Lister(this.#decoder);
  #hasListed = false;
  /** Set while a call waits for the tool list. What the client sends meanwhile keeps its order. */
  #listing: Promise<Error | undefined> | undefined;

  constructor(end: End, options: McpGuardOptions) {
    this.#end = end;
    this.#guards = new ToolGuards(end, options);
    this.#options = options;
    this.#throws = end === 'client' && options.mode !== 'drop';
  }

  fromClient(message: RpcMessage, toServer: Deliver, toClient: Deliver, ask = toServer): unknown {
    // A response does not wait: the server may need it before it can list anything.
    if (this.#listing && message.method !== undefined) {
      return this.#listing.then(() => this.fromClient(message, toServer, toClient, ask));
    }
    const params = asObject(message.params);
    const tool = message.method === 'tools/call' ? asName(params.name) : undefined;
    if (tool === undefined || this.#hasListed || this.#guards.knows(tool)) {
      return this.#pass(message, toServer, toClient);
    }
    this.#listing = this.#lister
      .list(params, ask)
      .then(
        () => void (this.#hasListed = true),
        (error: Error) => error,
      )
      .finally(() => (this.#listing = undefined));
    return this.#listing.then((failure) => {
      if (failure && this.#options.mode === 'report') process.emitWarning(failure);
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
    const request = this.#decoder.fromClient(message);
    if (!request) return toServer(message);
    const { body, callId, repeat } = request;
    const guards = this.#guardsOf(request);
    const recording = !repeat && { callId };
    return andThen(guards.request(body, recording), (violation) => {
      if (violation && isUnanswered(recording)) guards.recordFailure(violation, recording);
      if (violation && this.#throws) throw violation;
      if (violation) return toClient(this.#refusal(message.id, params, violation, INVALID_PARAMS));
      this.#calls.set(callId, {
        guards,
        params: { ...params, arguments: undefined },
      });
      return toServer(message);
    });
  }

  fromServer(message: RpcMessage, toClient: Deliver): unknown {
    const answer = this.#decoder.fromServer(message);
    if (answer?.kind === 'tools' && message.error === undefined) this.#guards.learn(answer.tools);
    if (message.method === 'notifications/tools/list_changed') {
      this.#guards.forget();
      this.#hasListed = false;
    }
    if (this.#lister.takes(message)) return undefined;
    if (!answer || answer.kind === 'tools') return toClient(message);
    const { callId } = answer;
    const call = this.#calls.get(callId);
    this.#calls.delete(callId);
    if (!call) return toClient(message);
    const { guards, params } = call;
    if (answer.kind === 'error') {
      guards.recordFailure(answer.body, { callId });
      return toClient(message);
    }
    // A result that is only text has no data to check, and is recorded with what it has.
    return andThen(
      guards.result(answer.kind === 'result' ? answer.body : undefined, false),
      (violation) => {
        // What a server's guard stops never reaches the client, which gets an error.
        if (violation && this.#end === 'server') guards.recordFailure(violation, { callId });
        else void guards.recordResult(answer.body, { callId });
        return toClient(
          violation ? this.#refusal(message.id, params, violation, INTERNAL_ERROR) : message,
        );
      },
    );
  }

  /** Lets go of the calls that wait for a list or an answer which will not come. */
  close(): void {
    for (const callId of this.#calls.keys()) {
      this.#calls.get(callId)?.guards.recordFailure('the connection closed first', { callId });
      this.#calls.delete(callId);
    }
    this.#lister.close();
  }

  #guardsOf({ type }: McpRequest): CallCheckpoints {
    const caller = this.#options.client ?? this.#decoder.client?.name ?? 'mcp-client';
    const callee = this.#options.server ?? this.#decoder.server?.name ?? 'mcp-server';
    return this.#guards.of(type, { caller, callee });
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
    const isModern = VERSION_KEY in asObject(params._meta);
    return {
      jsonrpc: '2.0',
      id,
      result: { ...result, ...(isModern && { resultType: 'complete' }) },
    };
  }
}
