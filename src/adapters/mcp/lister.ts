import { TIMED_OUT, withTimeout } from '../../checks/verify/timeout.ts';
import { asObject } from '../../protocols/fields.ts';
import { listAllTools } from '../../protocols/mcp-tools.ts';
import type { McpDecoder } from '../../protocols/mcp.ts';
import { newCallId } from '../../protocols/message.ts';

export type RpcMessage = Record<string, unknown>;
export type Deliver = (message: RpcMessage) => unknown;

const PAGE_TIMEOUT_MS = 60_000;

const cannotGuard = (reason: string): Error =>
  new Error(`agent-pact cannot check the call, as the server did not list its tools: ${reason}`);

/** Asks a server for its tools on the guard's own behalf. The decoder sees what it answers. */
export class Lister {
  readonly #decoder: McpDecoder;
  readonly #waiting = new Map<unknown, (response: RpcMessage) => void>();
  /** Its own, since a guard at the other end asks too. */
  readonly #prefix = `agent-pact:${newCallId()}:`;
  #requests = 0;

  constructor(decoder: McpDecoder) {
    this.#decoder = decoder;
  }

  /** Speaks the generation of the protocol that the call with these parameters speaks. */
  list({ _meta }: RpcMessage, ask: Deliver): ReturnType<typeof listAllTools> {
    const envelope = Object.entries(asObject(_meta)).filter(([key]) =>
      /^io\.modelcontextprotocol\/(protocolVersion|client)/.test(key),
    );
    const common = envelope.length > 0 && { _meta: Object.fromEntries(envelope) };
    return listAllTools((page) => this.#request({ ...common, ...page }, ask), cannotGuard);
  }

  /** Whether this message answers a request of ours, and so is not for the client. */
  takes(message: RpcMessage): boolean {
    const { id, method } = message;
    if (method !== undefined || typeof id !== 'string' || !id.startsWith(this.#prefix))
      return false;
    this.#waiting.get(id)?.(message);
    return true;
  }

  close(): void {
    for (const settle of this.#waiting.values())
      settle({ error: { message: 'the connection closed' } });
  }

  async #request(params: RpcMessage, ask: Deliver): Promise<RpcMessage> {
    const id = this.#prefix + this.#requests++;
    const request = { jsonrpc: '2.0', id, method: 'tools/list', params };
    const answered = new Promise<RpcMessage>((settle) => this.#waiting.set(id, settle));
    this.#decoder.fromClient(request);
    try {
      const outcome = await withTimeout(PAGE_TIMEOUT_MS, () =>
        Promise.all([answered, ask(request)]),
      );
      if (outcome === TIMED_OUT) throw cannotGuard('no answer came in time');
      return outcome[0];
    } finally {
      this.#waiting.delete(id);
    }
  }
}
