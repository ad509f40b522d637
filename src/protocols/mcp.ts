import { hash } from 'node:crypto';
import { asList, asName, asObject, errorText } from './fields.ts';
import { newCallId } from './message.ts';
import { Cache } from '../support/cache.ts';
import { toolOutcome, type ToolOutcome, taskIn, taskResponse } from './mcp-results.ts';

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

export const INVALID_PARAMS = -32602;
/** The failure of a call whose answer is no longer wanted. */
export const CANCELLED = 'the caller cancelled the call';
/** How many equal calls are kept that wait for input. A client need never come back to one. */
const MAX_EQUAL_CALLS = 100;

/** One object for all the messages of a call, however many requests and connections it takes. */
export interface McpCall {
  /** The tool's name. */
  type: string;
  callId: string;
  conversationId: string | undefined;
}

interface McpRequest {
  kind: 'request';
  call: McpCall;
  body: unknown;
  /** The client sends the call again with input that the server asked for: check it, count it once. */
  repeat: boolean;
}

export interface McpAnswer extends ToolOutcome {
  call: McpCall;
  /** It is the outcome of a task, which can be fetched any number of times. */
  ofTask?: true;
  /** That task has given this kind of answer before: check it, count it once. */
  repeat?: boolean;
}

/** One page of the answer to `tools/list`, or the result of a task whose call went by unseen. */
type McpNews = { kind: 'tools'; page: unknown } | { kind: 'unpaired' };

interface McpParty {
  name: string;
  version: string | undefined;
}

interface McpTask {
  /** Undefined when the task began out of sight. */
  call: McpCall | undefined;
  /** The last kind of answer that it gave. */
  told?: 'result' | 'error';
}

type Fields = Record<string, unknown>;

/** What a request waits for. With a `method`, it asks after a task. */
type Awaited =
  | 'tools'
  | 'greeting'
  | { call: McpCall; params: Fields }
  | { task: McpTask; method: string };

function partyOf(info: unknown): McpParty | undefined {
  const { name, version } = asObject(info);
  return typeof name === 'string' && name !== '' ? { name, version: asName(version) } : undefined;
}

/** What a JSON-RPC response to a call says. */
export const outcomeOf = ({ result, error }: Fields): ToolOutcome =>
  error === undefined || error === null ? toolOutcome(result) : { kind: 'error', body: error };

/** The server's own words in the response to a call that failed. */
export function failureText({ result, error }: Fields): string {
  if (error !== undefined && error !== null) return errorText(error);
  return asList(asObject(result).content)
    .flatMap((block) => asName(asObject(block).text) ?? [])
    .join('\n');
}

/** The response to a call that the response to a request about its task stands for. */
function responseBehind(method: string, response: Fields): Fields | undefined {
  const { result, error } = response;
  if (method === 'tasks/result') return response;
  // The task has expired.
  if (method === 'tasks/get' && asObject(error).code === INVALID_PARAMS) return response;
  // Since 2026-07-28 a cancellation is only acknowledged, and a client need not ask again.
  const isCancelled = method === 'tasks/cancel' && result !== undefined;
  return taskResponse({ ...(isCancelled && { status: 'cancelled' }), ...asObject(result) });
}

function taskAnswer(task: McpTask, response?: Fields): McpAnswer | McpNews | undefined {
  if (!response) return undefined;
  const outcome = outcomeOf(response);
  const told = outcome.kind === 'error' ? 'error' : 'result';
  // An error after the result only says that the task has expired.
  const repeat = task.told === told || task.told === 'result';
  if (!repeat) task.told = told;
  if (task.call) return { ...outcome, call: task.call, ofTask: true, repeat };
  return repeat || told === 'error' ? undefined : { kind: 'unpaired' };
}

/** A call that is sent again has a new id, and a state only if the server gave one. */
const retryKey = ({ name, arguments: input }: Fields, state: unknown): string =>
  hash('sha1', JSON.stringify([name, input, state]), 'base64');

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
  /** Its own go first, since two servers may number their tasks alike. */
  readonly #tasks = new Cache<unknown, McpTask>();
  readonly #allTasks: Cache<unknown, McpTask>;
  /** Calls for which the server wants more input, by `retryKey`. */
  readonly #unfinished: Cache<string, McpCall[]>;

  /** A `sibling` follows other connections, on which a call may have begun. */
  constructor(sibling?: McpDecoder) {
    this.#allTasks = sibling ? sibling.#allTasks : this.#tasks;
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
    if (method === 'tasks/get' || method === 'tasks/result' || method === 'tasks/cancel')
      this.#awaited.set(id, { task: this.#taskOf(taskId), method });
    return undefined;
  }

  fromServer(message: unknown): McpAnswer | McpNews | undefined {
    const response = asObject(message);
    if (
      response.method === 'notifications/tasks' ||
      response.method === 'notifications/tasks/status'
    ) {
      const params = asObject(response.params);
      return taskAnswer(this.#taskOf(params.taskId), taskResponse(params));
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
    return 'task' in awaited
      ? taskAnswer(awaited.task, responseBehind(awaited.method, response))
      : this.#answer(awaited.call, awaited.params, response);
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

  #call(id: unknown, params: Fields): McpRequest | undefined {
    const type = asName(params.name);
    if (type === undefined) return undefined;
    const { inputResponses, requestState } = params;
    const repeat = inputResponses !== undefined || requestState !== undefined;
    const earlier = repeat
      ? this.#unfinished.get(retryKey(params, requestState))?.pop()
      : undefined;
    const call = earlier ?? { type, callId: newCallId(), conversationId: this.conversationId };
    if (id !== undefined) this.#awaited.set(id, { call, params });
    return { kind: 'request', call, body: params.arguments ?? {}, repeat };
  }

  #answer(call: McpCall, params: Fields, response: Fields): McpAnswer | McpNews | undefined {
    const result = asObject(response.result);
    // A client that expects nothing but a result reads it, whatever stands beside it.
    const mayWait =
      isStateless(params) || params.task !== undefined || result.structuredContent === undefined;
    if (mayWait && result.resultType === 'input_required') {
      const key = retryKey(params, result.requestState);
      const equal = this.#unfinished.get(key) ?? [];
      this.#unfinished.set(key, [...equal.slice(-MAX_EQUAL_CALLS), call]);
      return undefined;
    }
    const handle = mayWait && taskIn(result);
    if (!handle) return { call, ...outcomeOf(response) };
    return taskAnswer(this.#keep(handle.taskId, { call }), taskResponse(handle));
  }

  #taskOf(id: unknown): McpTask {
    return this.#tasks.get(id) ?? this.#allTasks.get(id) ?? this.#keep(id, { call: undefined });
  }

  #keep(id: unknown, task: McpTask): McpTask {
    for (const tasks of [this.#tasks, this.#allTasks]) tasks.set(id, task);
    return task;
  }
}
