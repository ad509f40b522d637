import { asObject } from '../../../protocols/fields.ts';
import { createLineReader } from '../../../support/lines.ts';
import type { RpcRequest, RpcResponse } from '../senders/json-rpc.ts';
import { MAX_MESSAGE_BYTES } from '../senders/read-body.ts';
import { SenderFault } from '../senders/sender.ts';
import { openShell } from '../senders/shell.ts';
import type { McpTransport } from './transport.ts';

/** A connection to an MCP server. */
export interface McpChannel {
  /** Gives the response to a request, and an empty one for a notification. */
  exchange(
    message: RpcRequest,
    signal: AbortSignal,
    headers?: Record<string, string>,
  ): Promise<RpcResponse>;
  useVersion?(version: string): void;
  close(): Promise<void>;
}

const METHOD_NOT_FOUND = -32601;
const GRACE_MS = 1000;

/** Pairs responses with requests, on a connection that carries messages both ways. */
class RpcExchange {
  readonly #waiting = new Map<unknown, (outcome: RpcResponse | Error) => void>();
  readonly #write: (message: object) => unknown;
  #ending: Error | undefined;

  constructor(write: (message: object) => unknown) {
    this.#write = write;
  }

  async exchange(message: RpcRequest): Promise<RpcResponse> {
    if (this.#ending) throw this.#ending;
    const { id } = message;
    const answered = new Promise<RpcResponse | Error>((settle) => {
      if (id === undefined) settle({});
      else this.#waiting.set(id, settle);
    });
    await this.#write(message);
    const outcome = await answered;
    if (outcome instanceof Error) throw outcome;
    return outcome;
  }

  receive(received: unknown): void {
    const message = asObject(received);
    const { id, method } = message;
    if (method === undefined) {
      this.#waiting.get(id)?.(message);
      this.#waiting.delete(id);
    } else if (id !== undefined) {
      const error = { code: METHOD_NOT_FOUND, message: 'A verifier offers nothing.' };
      const answer = { jsonrpc: '2.0', id, ...(method === 'ping' ? { result: {} } : { error }) };
      Promise.resolve(this.#write(answer)).catch((failure: Error) => this.end(failure));
    }
  }

  end(reason: Error): void {
    this.#ending ??= reason;
    for (const settle of this.#waiting.values()) settle(this.#ending);
  }
}

export async function stdioChannel(command: string, cwd?: string): Promise<McpChannel> {
  const shell = await openShell(command, cwd);
  const { stdin, stdout, ended, stop } = shell.run();
  const talk = new RpcExchange((message) => stdin.write(`${JSON.stringify(message)}\n`));
  const gone = ended.then(
    () => talk.end(new SenderFault('the server exited.')),
    (error: Error) => talk.end(error),
  );
  function onLine(line: Buffer): void {
    try {
      talk.receive(JSON.parse(line.toString()));
    } catch {
      // Clients read past the log lines that some servers print here.
    }
  }
  function onTooLong(): void {
    talk.end(new SenderFault('the server wrote a line past the limit of one message.'));
    stop();
  }
  stdout.on('data', createLineReader(onLine, MAX_MESSAGE_BYTES, onTooLong));
  return {
    exchange: (message) => talk.exchange(message),
    async close() {
      stdin.end();
      const timer = setTimeout(stop, GRACE_MS);
      await gone;
      clearTimeout(timer);
      shell.close();
    },
  };
}

export async function transportChannel(transport: McpTransport): Promise<McpChannel> {
  const talk = new RpcExchange((message) => transport.send(message as never));
  transport.onmessage = (message) => talk.receive(message);
  transport.onclose = () => talk.end(new SenderFault('the server closed the connection.'));
  await transport.start();
  return {
    exchange: (message) => talk.exchange(message),
    useVersion: (version) => transport.setProtocolVersion?.(version),
    close: () => transport.close(),
  };
}
