import manifest from '../../../../package.json' with { type: 'json' };
import { asName, asObject, errorText } from '../../../protocols/fields.ts';
import { listAllTools } from '../../../protocols/mcp-tools.ts';
import { type McpAnswer, McpDecoder } from '../../../protocols/mcp.ts';
import type { RpcRequest, RpcResponse } from '../senders/json-rpc.ts';
import { SenderFault } from '../senders/sender.ts';
import type { McpChannel } from './channel.ts';
import { headerValue, parameterHeaders } from './http-channel.ts';

const LAST_WITH_HANDSHAKE = '2025-11-25';
const FIRST_WITHOUT_HANDSHAKE = '2026-07-28';
const CLIENT = { name: manifest.name, version: manifest.version };

/**
 * As much of an MCP client as verifying needs. An SDK's client would refuse a faulty tool list or
 * result before it could be diagnosed, and would have to be installed.
 */
export class McpClient {
  readonly #channel: McpChannel;
  #requests = 0;
  /** Set in the generation in which every request names its version. */
  #version: string | undefined;

  constructor(channel: McpChannel) {
    this.#channel = channel;
  }

  /** Without `version`, it tries the handshake, and takes a refusal for the newer generation. */
  async connect(signal: AbortSignal, version?: string): Promise<void> {
    if (version !== undefined && version >= FIRST_WITHOUT_HANDSHAKE) {
      this.#version = version;
      return;
    }
    const protocolVersion = version ?? LAST_WITH_HANDSHAKE;
    const params = { protocolVersion, capabilities: {}, clientInfo: CLIENT };
    const { result, error } = await this.#send(this.#request('initialize', params), signal);
    if (error !== undefined) {
      if (version !== undefined) throw new SenderFault(errorText(error));
      this.#version = FIRST_WITHOUT_HANDSHAKE;
      return;
    }
    const offered = asName(asObject(result).protocolVersion) ?? protocolVersion;
    if (version !== undefined && offered !== version) {
      throw new SenderFault(`it does not speak MCP ${version}, and offers ${offered}.`);
    }
    this.#channel.useVersion?.(offered);
    await this.#send({ jsonrpc: '2.0', method: 'notifications/initialized' }, signal);
  }

  listTools(signal: AbortSignal): Promise<unknown[]> {
    return listAllTools(
      (params) => this.#send(this.#request('tools/list', params), signal),
      (reason) => new SenderFault(reason),
    );
  }

  /** Undefined when the server puts the answer off, for more input or as a task. */
  async callTool(
    { name, inputSchema }: { name: string; inputSchema: unknown },
    input: unknown,
    signal: AbortSignal,
  ): Promise<McpAnswer | undefined> {
    const request = this.#request('tools/call', { name, arguments: input });
    const decoder = new McpDecoder();
    decoder.fromClient(request);
    const headers = [['mcp-name', headerValue(name)], ...parameterHeaders(inputSchema, input)];
    const response = await this.#send(request, signal, Object.fromEntries(headers));
    // An error that the server's HTTP layer raised has no id.
    return decoder.fromServer({ ...response, id: request.id });
  }

  #request(method: string, params: Record<string, unknown>): RpcRequest {
    const envelope = this.#version !== undefined && {
      _meta: {
        'io.modelcontextprotocol/protocolVersion': this.#version,
        'io.modelcontextprotocol/clientInfo': CLIENT,
        'io.modelcontextprotocol/clientCapabilities': {},
      },
    };
    return { jsonrpc: '2.0', id: ++this.#requests, method, params: { ...params, ...envelope } };
  }

  #send(message: RpcRequest, signal: AbortSignal, ofCall?: object): Promise<RpcResponse> {
    if (this.#version === undefined) return this.#channel.exchange(message, signal);
    const headers = { 'mcp-protocol-version': this.#version, 'mcp-method': message.method };
    return this.#channel.exchange(message, signal, { ...headers, ...ofCall });
  }
}
