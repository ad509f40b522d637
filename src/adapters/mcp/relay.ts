import { andThen } from '../../support/eventually.ts';
import type { OpenCall } from '../../checks/guard/guard.ts';
import type { ContractViolation } from '../../checks/guard/violation.ts';
import { asList, asName, asObject } from '../../protocols/fields.ts';
import { conversationOfSession } from '../../protocols/mcp-session.ts';
import { lifetimeOf } from '../../protocols/mcp-tools.ts';
import {
  CANCELLED,
  INVALID_PARAMS,
  isStateless,
  type McpAnswer,
  type McpCall,
  McpDecoder,
} from '../../protocols/mcp.ts';
import { type Deliver, Lister, type RpcMessage } from './lister.ts';
import { Adapter, type AdapterOptions, type End, type Signature } from '../adapter.ts';
import { warnOfUnpaired } from '../../contracts/unpaired.ts';
import { asPlainText, ToolSignatures } from './tool-signatures.ts';

export interface McpGuardOptions extends AdapterOptions {
  /** The client's name in routes. The default is the name that it gives itself. */
  client?: string;
  /** The server's name in routes. The default is the name that it gives itself. */
  server?: string;
  /** A `tools/list` result to hold calls against. By default the server is asked for its own. */
  toolList?: unknown;
}

const INTERNAL_ERROR = -32603;

/** What shapes the refusal of a call, or of its result. */
interface Manner {
  isStateless: boolean;
  isTask: boolean;
}

/** A call that has been let through. */
interface PassedCall extends Manner {
  signature: Signature;
  place: Parameters<Adapter['call']>[1];
  open: OpenCall;
}

// A call can outlive its connection, and a server without sessions makes a guard for each request.
// So the guards of a process follow their calls together.
const SIBLINGS = { client: new McpDecoder(), server: new McpDecoder() };
const passed = new WeakMap<McpCall, PassedCall>();

/** Since 2026-07-28 a task holds its outcome, in a response or a notification, and must stay a task. */
function withTaskOutcome(message: RpcMessage, { result, error }: RpcMessage): RpcMessage {
  const key = message.method === undefined ? 'result' : 'params';
  const { result: _refused, ...task } = asObject(message[key]);
  return { ...message, [key]: { ...task, ...(error ? { status: 'failed', error } : { result }) } };
}

/** Stands between the two ends of one MCP connection, and guards the tool calls that pass. */
export class Relay {
  readonly #decoder: McpDecoder;
  readonly #end: End;
  readonly #sessionId: () => string | undefined;
  readonly #adapter: Adapter<McpGuardOptions>;
  readonly #tools: ToolSignatures;
  /** Whether a violation becomes an exception in the caller's code, rather than a tool's error. */
  readonly #throws: boolean;
  readonly #lister: Lister;
  /** Set while a call waits for the tool list. What the client sends meanwhile keeps its order. */
  #listing: Promise<Error | undefined> | undefined;

  constructor(end: End, options: McpGuardOptions, sessionId: () => string | undefined) {
    this.#sessionId = sessionId;
    this.#end = end;
    this.#decoder = new McpDecoder(SIBLINGS[end]);
    this.#lister = new Lister(this.#decoder);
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
    if (message.method === 'notifications/cancelled') this.giveUp(params.requestId, CANCELLED);
    const request = this.#decoder.fromClient(message);
    if (!request) return toServer(message);
    const { call, body, repeat } = request;
    const { client, server } = this.#adapter.options;
    const signature = this.#tools.of(call.type);
    const place = passed.get(call)?.place ?? {
      caller: client ?? this.#decoder.client?.name ?? 'mcp-client',
      callee: server ?? this.#decoder.server?.name ?? 'mcp-server',
      end: this.#end,
      callId: call.callId,
      conversationId: conversationOfSession(this.#sessionId()),
    };
    const manner = { isStateless: isStateless(params), isTask: params.task !== undefined };
    const open: OpenCall = {};
    const checked = this.#adapter
      .call(signature, place)
      .request(body, { record: !repeat, call: open });
    return andThen(checked, (violation) => {
      if (!violation) {
        passed.set(call, { signature, place, open, ...manner });
        return toServer(message);
      }
      this.#decoder.giveUp(message.id);
      if (this.#throws) throw violation;
      return toClient(this.#refusal(message.id, manner, violation, INVALID_PARAMS));
    });
  }

  fromServer(message: RpcMessage, toClient: Deliver): unknown {
    const answer = this.#decoder.fromServer(message);
    if (this.#lister.takes(message)) return undefined;
    if (answer?.kind === 'tools')
      this.#tools.learn(asList(asObject(answer.page).tools), lifetimeOf(answer.page));
    if (answer?.kind === 'unpaired') warnOfUnpaired('the result of an MCP task');
    if (message.method === 'notifications/tools/list_changed') this.#tools.forget();
    return answer && 'call' in answer ? this.#judge(answer, message, toClient) : toClient(message);
  }

  #judge(answer: McpAnswer, message: RpcMessage, toClient: Deliver): unknown {
    const { kind, body, ofTask, repeat } = answer;
    const call = passed.get(answer.call);
    if (!call) return toClient(message);
    const { signature, place, open } = call;
    const output =
      kind === 'text' && signature.output ? asPlainText(signature.output) : signature.output;
    const guarded = this.#adapter.call({ ...signature, output }, place);
    if (kind === 'error') {
      if (!repeat) guarded.failure(body);
      return toClient(message);
    }
    return andThen(guarded.result(body, { record: !repeat, call: open }), (violation) => {
      if (!violation) return toClient(message);
      const refusal = this.#refusal(message.id, call, violation, INTERNAL_ERROR);
      return toClient(ofTask && call.isStateless ? withTaskOutcome(message, refusal) : refusal);
    });
  }

  /** Lets go of the requests that wait for a list or an answer which will not come. A task goes on. */
  close(): void {
    for (const id of this.#decoder.openIds()) this.giveUp(id, 'the connection closed first');
    this.#lister.close();
  }

  /** Records why a request will have no answer, if it is a call that waits for one. */
  giveUp(id: unknown, why: unknown): void {
    const open = this.#decoder.giveUp(id);
    const call = open && passed.get(open);
    if (call) this.#adapter.call(call.signature, call.place).failure(why);
  }

  /** A tool's error, which a model can read and correct itself from, where the protocol allows one. */
  #refusal(id: unknown, manner: Manner, violation: ContractViolation, code: number): RpcMessage {
    const { message, findings } = violation;
    if (this.#throws || manner.isTask) {
      return { jsonrpc: '2.0', id, error: { code, message, data: { findings } } };
    }
    const result = { content: [{ type: 'text', text: message }], isError: true };
    return {
      jsonrpc: '2.0',
      id,
      result: { ...result, ...(manner.isStateless && { resultType: 'complete' }) },
    };
  }
}
