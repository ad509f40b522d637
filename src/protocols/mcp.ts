import { asList, asName, asObject, errorText } from './fields.ts';
import { errorType, newCallId, type WireError, type WireMessage } from './message.ts';
import { resultType } from '../model/route.ts';
import { Cache } from '../support/cache.ts';
import { toolOutcome, taskIn, taskFailure } from './mcp-results.ts';

/** The revisions that begin with `initialize`, newest first. */
export const HANDSHAKE_VERSIONS = [
  '2025-11-25',
  '2025-06-18',
  '2025-03-26',
  '2024-11-05',
  '2024-10-07',
] as const;
/** The first revision in which every request names its version, under `VERSION_KEY`. */
export const STATELESS_VERSION = '2026-07-28';
export const VERSION_KEY = 'io.modelcontextprotocol/protocolVersion';

export const isStateless = (params: unknown): boolean =>
  VERSION_KEY in asObject(asObject(params)._meta);

export interface McpRequest extends WireMessage {
  kind: 'request';
  /** The client sends the call again with input that the server asked for: check it, count it once. */
  repeat: boolean;
}

/** The tool succeeded, and its result has no `structuredContent`. Its body is what it has. */
interface McpText extends Omit<WireError, 'kind'> {
  kind: 'text';
}

/** One page of the answer to `tools/list`. */
interface McpTools {
  kind: 'tools';
  page: unknown;
}

type McpAnswer = ((WireMessage & { kind: 'result' }) | WireError | McpText) & {
  /** It is the outcome of a task, which can be fetched any number of times. */
  ofTask?: true;
  /** That task has given this kind of answer before: check it, count it once. */
  repeat?: boolean;
};

interface McpParty {
  name: string;
  version: string | undefined;
}

export interface McpCall {
  /** The tool's name. */
  type: string;
  callId: string;
}

/** A call that the server has turned into a task. */
interface McpTask {
  call: McpCall;
  /** The type of the last answer that it gave. */
  told?: string;
}

/** What a request waits for. With a `method`, it asks after a task. */
type Awaited = 'tools' | 'greeting' | { call: McpCall } | { task: McpTask; method: string };

function partyOf(info: unknown): McpParty | undefined {
  const { name, version } = asObject(info);
  return typeof name === 'string' && name !== '' ? { name, version: asName(version) } : undefined;
}

/** What a JSON-RPC response to a call says. */
export function answerOf(
  { type, callId }: McpCall,
  { result, error }: Record<string, unknown>,
): McpAnswer {
  if (error !== undefined && error !== null) {
    return { kind: 'error', type: errorType(type), callId, body: error, text: errorText(error) };
  }
  const { kind, body } = toolOutcome(result);
  if (kind === 'result') return { kind, type: resultType(type), callId, body };
  const text = asList(asObject(result).content)
    .flatMap((block) => asName(asObject(block).text) ?? [])
    .join('\n');
  return { kind, type: kind === 'error' ? errorType(type) : resultType(type), callId, body, text };
}

/** `outcome` is the response to `tasks/result`, or a task, which since 2026-07-28 holds its own. */
function taskAnswer(task: McpTask, outcome: Record<string, unknown>): McpAnswer | undefined {
  const isFinished = outcome.result !== undefined || outcome.error !== undefined;
  // Clients ask for no result of a task that has failed.
  const failure = isFinished ? undefined : taskFailure(outcome);
  if (!isFinished && failure === undefined) return undefined;
  const answer = answerOf(task.call, isFinished ? outcome : { error: { message: failure } });
  // An error after the result only says that the task has expired.
  const repeat = task.told === answer.type || task.told === resultType(task.call.type);
  if (!repeat) task.told = answer.type;
  return { ...answer, ofTask: true, repeat };
}

/**
 * Follows one MCP connection, in either generation of the protocol. A call's type is the tool's
 * name and its body the arguments; the result is `<name>.result`, with `structuredContent` as body.
 * Give it each JSON-RPC message, and those of a batch one by one.
 */
export class McpDecoder {
  /** The names that the two ends gave in `initialize`, or in a message's `_meta`. */
  client: McpParty | undefined;
  server: McpParty | undefined;
  /** Set by whoever knows the connection's session. */
  conversationId: string | undefined;

  readonly #awaited = new Cache<unknown, Awaited>();
  readonly #tasks: Cache<unknown, McpTask>;
  /** Calls for which the server wants more input, by their tool and the state to be echoed. */
  readonly #unfinished: Cache<string, McpCall>;

  /** A `sibling` follows another connection to the same server, where a call may have begun. */
  constructor(sibling?: McpDecoder) {
    this.#tasks = sibling ? sibling.#tasks : new Cache();
    this.#unfinished = sibling ? sibling.#unfinished : new Cache();
  }

  fromClient(message: unknown): McpRequest | undefined {
    const { id, method, params } = asObject(message);
    const { _meta, clientInfo, taskId } = asObject(params);
    this.client = partyOf(asObject(_meta)['io.modelcontextprotocol/clientInfo']) ?? this.client;
    if (method === 'tools/call') return this.#call(id, asObject(params));
    if (method === 'tools/list') this.#awaited.set(id, 'tools');
    if (method === 'initialize') {
      this.client = partyOf(clientInfo);
      this.#awaited.set(id, 'greeting');
    }
    if (method === 'tasks/get' || method === 'tasks/result' || method === 'tasks/cancel') {
      const task = this.#tasks.get(taskId);
      if (task) this.#awaited.set(id, { task, method });
    }
    return undefined;
  }

  fromServer(message: unknown): McpAnswer | McpTools | undefined {
    const response = asObject(message);
    if (response.method === 'notifications/tasks') {
      const params = asObject(response.params);
      const task = this.#tasks.get(params.taskId);
      return task && taskAnswer(task, params);
    }
    // The server numbers its own requests, so their ids can equal the client's.
    if (response.method !== undefined) return undefined;
    const result = asObject(response.result);
    const named = asObject(result._meta)['io.modelcontextprotocol/serverInfo'];
    this.server = partyOf(named) ?? this.server;
    // The SDK's clients take the id "1" for an answer to the request 1.
    const isLoose = typeof response.id === 'string' && !this.#awaited.get(response.id);
    const id = isLoose ? Number(response.id) : response.id;
    const awaited = this.#awaited.get(id);
    if (awaited === undefined) return undefined;
    this.#awaited.delete(id);
    if (awaited === 'tools') return { kind: 'tools', page: result };
    if (awaited === 'greeting') {
      this.server = partyOf(result.serverInfo);
      return undefined;
    }
    if ('task' in awaited)
      return taskAnswer(awaited.task, awaited.method === 'tasks/result' ? response : result);
    return this.#postpones(awaited.call, result) ? undefined : answerOf(awaited.call, response);
  }

  /** The ids of the requests that wait for a tool's answer. */
  openIds(): unknown[] {
    return this.#awaited.keys().filter((id) => this.#callOf(id));
  }

  /** Stops waiting for the answer to a request. Gives its call, if it was one and was still open. */
  giveUp(id: unknown): McpCall | undefined {
    const call = this.#callOf(id);
    if (call) this.#awaited.delete(id);
    return call;
  }

  #callOf(id: unknown): McpCall | undefined {
    const awaited = this.#awaited.get(id);
    return typeof awaited === 'object' && 'call' in awaited ? awaited.call : undefined;
  }

  #call(id: unknown, params: Record<string, unknown>): McpRequest | undefined {
    const type = asName(params.name);
    if (type === undefined) return undefined;
    const { inputResponses, requestState } = params;
    const resumes = inputResponses !== undefined || requestState !== undefined;
    const earlier = resumes ? this.#resume(type, requestState) : undefined;
    const call = earlier ?? { type, callId: newCallId() };
    if (id !== undefined) this.#awaited.set(id, { call });
    const body = params.arguments ?? {};
    return { kind: 'request', type, body, callId: call.callId, repeat: resumes };
  }

  #resume(type: string, state: unknown): McpCall | undefined {
    const key = JSON.stringify([type, state]);
    const call = this.#unfinished.get(key);
    this.#unfinished.delete(key);
    return call;
  }

  #postpones(call: McpCall, result: Record<string, unknown>): boolean {
    if (result.structuredContent !== undefined) return false;
    if (result.resultType === 'input_required') {
      this.#unfinished.set(JSON.stringify([call.type, result.requestState]), call);
      return true;
    }
    const task = taskIn(result);
    if (task) this.#tasks.set(task.taskId, { call });
    return task !== undefined;
  }
}
