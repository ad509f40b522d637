import { setTimeout as sleep } from 'node:timers/promises';
import manifest from '../../../../package.json' with { type: 'json' };
import { asList, asName, asObject, errorText } from '../../../protocols/fields.ts';
import { type ResultKind, resultFault } from '../../../protocols/mcp-conformance.ts';
import { requestHeaders } from '../../../protocols/mcp-headers.ts';
import { listAllTools, type McpTool } from '../../../protocols/mcp-tools.ts';
import { HANDSHAKE_VERSIONS, STATELESS_VERSION, VERSION_KEY } from '../../../protocols/mcp.ts';
import { valueAt } from '../../../support/pointer.ts';
import type { RpcRequest, RpcResponse } from '../senders/json-rpc.ts';
import { SenderFault } from '../senders/sender.ts';
import { TurnedAway } from '../senders/turned-away.ts';
import type { McpChannel } from './channel.ts';
import { HttpChannel, SessionEnded } from './http-channel.ts';
import { taskIn, taskResponse } from '../../../protocols/mcp-results.ts';
import { BrokenProtocol, type ProtocolLog } from './rpc-exchange.ts';

const CLIENT = { name: manifest.name, version: manifest.version };
const TASKS = 'io.modelcontextprotocol/tasks';
const CAPABILITIES = { extensions: { [TASKS]: {} } };
const DEFAULT_POLL_MS = 250;
const CANCEL_MS = 2000;
/** The server wants a capability that the client lacks, or wants the user to open a page. */
const WANTS_MORE: unknown[] = [-32021, -32042];
/** How the SDKs, and our own answer to a server's request, say the same from within a tool. */
const LACKS_CAPABILITY =
  /A verifier offers nothing|client (does not support|did not declare|has not declared)/i;

type Params = Record<string, unknown>;

const needsInput = (): TurnedAway =>
  new TurnedAway(
    "the tool wants input from its client's user or model, and a verifier has neither.",
    'Give an example for which it asks nothing, or leave it out of --call.',
  );

/** Throws if the tool has failed for what its client lacks. */
function refuseIfClientIsLacking({ result, error }: RpcResponse, isStateless: boolean): void {
  const { isError, content } = asObject(result);
  const failure = JSON.stringify(isError === true ? content : error) ?? '';
  if (!isStateless && failure.includes(TASKS)) {
    const why = `the tool runs as a task, which its server offers only in MCP ${STATELESS_VERSION}.`;
    throw new TurnedAway(why, `Pass --mcp-version ${STATELESS_VERSION}.`);
  }
  if (WANTS_MORE.includes(asObject(error).code) || LACKS_CAPABILITY.test(failure))
    throw needsInput();
}

/**
 * As much of an MCP client as verifying needs. An SDK's client would refuse a faulty tool list or
 * result before it could be diagnosed, and would have to be installed.
 */
export class McpClient {
  readonly #channel: McpChannel;
  readonly #protocolLog: ProtocolLog;
  readonly #wanted: string | undefined;
  #requests = 0;
  /** Set in the generation in which every request names its version. */
  #version: string | undefined;
  #runsTasks = false;
  #session: Promise<void> | undefined;

  /** Without `version`, it tries the handshake, and takes a refusal for the newer generation. */
  constructor(channel: McpChannel, protocolLog: ProtocolLog, version?: string) {
    this.#channel = channel;
    this.#protocolLog = protocolLog;
    this.#wanted = version;
  }

  get isStateless(): boolean {
    return this.#version !== undefined;
  }

  async listTools(signal: AbortSignal): Promise<unknown[]> {
    const ask = async (params: Params): Promise<RpcResponse> =>
      this.#checked('tool list', await this.#ask('tools/list', params, signal));
    return (await listAllTools(ask, (reason) => new SenderFault(reason))).tools;
  }

  /** Gives the tool's final response, however the server puts it off. */
  async callTool(tool: McpTool, input: unknown, signal: AbortSignal): Promise<RpcResponse> {
    const asTask = tool.needsTask && this.#runsTasks && { task: {} };
    const params = { name: tool.name, arguments: input, ...asTask };
    let response = await this.#ask('tools/call', params, signal, tool);
    while (asObject(response.result).resultType === 'input_required') {
      // With only a state to echo, the server has asked for nothing but a later try.
      const { inputRequests, requestState } = asObject(response.result);
      if (requestState === undefined || Object.keys(asObject(inputRequests)).length > 0)
        throw needsInput();
      await sleep(DEFAULT_POLL_MS, undefined, { signal });
      response = await this.#ask('tools/call', { ...params, requestState }, signal, tool);
    }
    const task = (asTask || this.isStateless) && taskIn(response.result);
    if (task) response = await this.#awaitTask(task, signal);
    else if (this.isStateless && response.result && !asObject(response.result).resultType)
      this.#protocolLog.note('in its result, /resultType is missing.');
    refuseIfClientIsLacking(response, this.isStateless);
    return this.#checked('result', response);
  }

  async #awaitTask(created: Params, signal: AbortSignal): Promise<RpcResponse> {
    const { taskId } = created;
    this.#checked('new task', { result: created });
    try {
      for (;;) {
        const response = this.#checked('task', await this.#ask('tasks/get', { taskId }, signal));
        if (response.error !== undefined) return response;
        const task = asObject(response.result);
        if (task.status !== 'working') return await this.#outcomeOf(task, signal);
        const wait = Number(task.pollInterval ?? task.pollIntervalMs ?? DEFAULT_POLL_MS);
        await sleep(wait, undefined, { signal });
      }
    } catch (error) {
      this.#cancel('tasks/cancel', { taskId });
      throw error;
    }
  }

  /** The tool's response, from a task that is no longer at work. */
  async #outcomeOf(task: Params, signal: AbortSignal): Promise<RpcResponse> {
    const own = taskResponse(task);
    if (this.isStateless) {
      if (task.status === 'input_required') throw needsInput();
      if (!own) throw new BrokenProtocol(this.#protocolLog.takeFault());
      return own;
    }
    const fetched = await this.#ask('tasks/result', { taskId: task.taskId }, signal);
    if (!own?.error || asObject(fetched.result).isError === true) return fetched;
    // Of a task that has failed, the SDK's `tasks/result` may only say that there is no result.
    return task.statusMessage || !fetched.error ? own : fetched;
  }

  /** Work that nobody waits for must not go on having effects. The server need not heed this. */
  #cancel(method: string, params: Params): void {
    this.#send(method, params, AbortSignal.timeout(CANCEL_MS)).catch(() => {});
  }

  async #connect(signal: AbortSignal): Promise<void> {
    const wanted = this.#wanted;
    if (wanted !== undefined && wanted >= STATELESS_VERSION) return this.#discover(wanted, signal);
    const protocolVersion = wanted ?? HANDSHAKE_VERSIONS[0];
    const params = { protocolVersion, capabilities: {}, clientInfo: CLIENT };
    const response = this.#checked('greeting', await this.#send('initialize', params, signal));
    const { result, error } = response;
    if (error !== undefined) {
      if (wanted !== undefined) throw new SenderFault(errorText(error));
      return this.#discover(STATELESS_VERSION, signal, error);
    }
    const offered = asName(asObject(result).protocolVersion) ?? protocolVersion;
    if (wanted !== undefined && offered !== wanted) {
      throw new SenderFault(`it does not speak MCP ${wanted}, and offers ${offered}.`);
    }
    this.#runsTasks = valueAt(result, '/capabilities/tasks/requests/tools/call') !== undefined;
    this.#channel.useVersion?.(offered);
    await this.#send('notifications/initialized', {}, signal);
    await this.#channel.listen?.();
  }

  /** `refusal` is what the server said to the handshake, if that was tried. */
  async #discover(version: string, signal: AbortSignal, refusal?: unknown): Promise<void> {
    this.#version = version;
    const { result, error } = this.#checked(
      'greeting',
      await this.#send('server/discover', {}, signal),
    );
    if (asList(asObject(result).supportedVersions).includes(version)) return;
    const first =
      refusal === undefined ? '' : `it refused the handshake (${errorText(refusal)}), and `;
    const why = error === undefined ? 'does not name it' : `got: ${errorText(error)}`;
    throw new SenderFault(`${first}it does not speak MCP ${version}: server/discover ${why}`);
  }

  #checked(kind: ResultKind, response: RpcResponse): RpcResponse {
    const generation = this.isStateless ? 'stateless' : 'handshake';
    if (response.error === undefined)
      this.#protocolLog.note(resultFault(generation, kind, response.result));
    return response;
  }

  /** Sends a request within a session, and once more within a new one if the server has ended that. */
  async #ask(
    method: string,
    params: Params,
    signal: AbortSignal,
    tool?: McpTool,
  ): Promise<RpcResponse> {
    for (let isRetry = false; ; isRetry = true) {
      const session = (this.#session ??= this.#connect(signal));
      await session.catch((error: unknown) => {
        this.#session = undefined;
        throw error;
      });
      try {
        return await this.#send(method, params, signal, tool);
      } catch (error) {
        if (isRetry || !(error instanceof SessionEnded)) throw error;
        if (this.#session === session) this.#session = undefined;
      }
    }
  }

  #send(method: string, params: Params, signal: AbortSignal, tool?: McpTool): Promise<RpcResponse> {
    const id = method.startsWith('notifications/') ? undefined : ++this.#requests;
    const message = { jsonrpc: '2.0' as const, ...(id !== undefined && { id }), method, params };
    const cancel = (): void => this.#cancel('notifications/cancelled', { requestId: id });
    // A call as a task is cancelled by `tasks/cancel` and, since 2026-07-28, one over HTTP by closing it.
    const isClosed = this.isStateless && this.#channel instanceof HttpChannel;
    if (tool && !params.task && !isClosed) signal.addEventListener('abort', cancel);
    return this.#exchange(message, signal, tool).finally(() =>
      signal.removeEventListener('abort', cancel),
    );
  }

  #exchange(message: RpcRequest, signal: AbortSignal, tool?: McpTool): Promise<RpcResponse> {
    const version = this.#version;
    if (version === undefined) return this.#channel.exchange(message, signal);
    const { method, params = {} } = message;
    const _meta = {
      [VERSION_KEY]: version,
      'io.modelcontextprotocol/clientInfo': CLIENT,
      'io.modelcontextprotocol/clientCapabilities': CAPABILITIES,
    };
    return this.#channel.exchange({ ...message, params: { ...params, _meta } }, signal, {
      'mcp-protocol-version': version,
      ...requestHeaders(method, params, tool?.inputSchema),
    });
  }
}
