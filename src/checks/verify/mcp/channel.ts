import { isUtf8 } from 'node:buffer';
import { asObject } from '../../../protocols/fields.ts';
import { messageFault } from '../../../protocols/mcp-conformance.ts';
import { isStateless, STATELESS_VERSION } from '../../../protocols/mcp.ts';
import { jsonOrText } from '../../../support/json.ts';
import { createLineReader } from '../../../support/lines.ts';
import { shareableText } from '../../../traffic/masking/shareable.ts';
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
  /** Begins to take the server's own requests, where they need a stream to come on. */
  listen?(): Promise<void>;
  close(): Promise<void>;
}

/** The server broke a rule of MCP in such a way that its answer cannot be had. */
export class BrokenProtocol extends SenderFault {}

/** The server's breaches of MCP's rules that did not stop the exchange. */
export class ProtocolLog {
  /** The first thing that clients refuse or complain of, since it was last taken. */
  #fault: string | undefined;
  /** Breaches that do a client no harm. */
  readonly notices = new Set<string>();

  note(fault: string | undefined): void {
    this.#fault ??= fault;
  }

  takeFault(): string | undefined {
    const fault = this.#fault;
    this.#fault = undefined;
    return fault;
  }
}

const METHOD_NOT_FOUND = -32601;
const GRACE_MS = 1000;
const SHOWN_CHARACTERS = 200;

export const excerpt = (text: string): string =>
  shareableText(text.trim().slice(0, 10 * SHOWN_CHARACTERS)).slice(0, SHOWN_CHARACTERS);

const ignore = (): void => {};

/** Pairs responses with requests, and answers the server's own requests. */
export class RpcExchange {
  readonly #waiting = new Map<string, (outcome: RpcResponse | Error) => void>();
  readonly #write: (message: object) => unknown;
  readonly #protocolLog: ProtocolLog;
  #ending: Error | undefined;
  #isStateless = false;

  constructor(write: (message: object) => unknown, protocolLog: ProtocolLog) {
    this.#write = write;
    this.#protocolLog = protocolLog;
  }

  async exchange(message: RpcRequest, send?: () => Promise<void>): Promise<RpcResponse> {
    if (this.#ending) throw this.#ending;
    const { id } = message;
    this.#isStateless = isStateless(message.params);
    const answered = new Promise<RpcResponse | Error>((settle) => {
      if (id === undefined) settle({});
      else this.#waiting.set(String(id), settle);
    });
    // A transport of the SDK first tells why it could not read the answer, and then throws.
    if (send) await send();
    else await Promise.race([this.#write(message), ...(id === undefined ? [] : [answered])]);
    const outcome = await answered;
    if (outcome instanceof Error) throw outcome;
    return outcome;
  }

  awaits(id: number | undefined): boolean {
    return (this.#waiting.get(String(id)) ?? ignore) !== ignore;
  }

  /** Takes a line of standard output or an event's data. `where` says which. */
  receiveText(text: string, where: string): void {
    const message = jsonOrText(text);
    if (typeof message === 'object' && message !== null) return this.receive(message);
    const fault = `${where} is no JSON-RPC message: ${excerpt(text) || 'it is empty.'}`;
    // Python writes NaN, which no client can parse.
    if (text.includes('"jsonrpc"')) this.lostAnswer(fault);
    else this.#protocolLog.note(fault);
  }

  /** `asked` is the request that this must answer, where the transport tells. */
  receive(received: unknown, asked?: number): void {
    this.#protocolLog.note(messageFault(received));
    const message = asObject(received);
    const { id, method } = message;
    if (method === undefined) return this.#settle(message, asked);
    if (id === undefined) return;
    // No client answers it, so the server would wait for ever.
    if (this.#isStateless) {
      const request = excerpt(JSON.stringify(method));
      return this.lostAnswer(`it sent the request ${request}, which ${STATELESS_VERSION} forbids.`);
    }
    const error = { code: METHOD_NOT_FOUND, message: 'A verifier offers nothing.' };
    const answer = { jsonrpc: '2.0', id, ...(method === 'ping' ? { result: {} } : { error }) };
    Promise.resolve(this.#write(answer)).catch((failure: Error) => this.#settleAll(failure));
  }

  /** What came may have been an answer, which would otherwise be waited for until the timeout. */
  lostAnswer(fault: string): void {
    const isAwaited = [...this.#waiting.values()].some((settle) => settle !== ignore);
    if (isAwaited) this.#settleAll(new BrokenProtocol(fault));
    else this.#protocolLog.note(fault);
  }

  end(reason: Error): void {
    this.#settleAll((this.#ending ??= reason));
  }

  #settle(response: RpcResponse, asked: number | undefined): void {
    const { id, error } = response;
    const key = String(asked ?? id);
    const settle = this.#waiting.get(key);
    const isAnonymous = error !== undefined && (id ?? null) === null;
    if (!isAnonymous && (!settle || id !== Number(key)))
      this.lostAnswer(`it answered with the id ${JSON.stringify(id)}, of no open request.`);
    this.#waiting.delete(key);
    settle?.(response);
  }

  /** The requests stay known, so that a late answer is not taken for a stray one. */
  #settleAll(reason: Error): void {
    for (const [key, settle] of this.#waiting) {
      settle(reason);
      this.#waiting.set(key, ignore);
    }
  }
}

export async function stdioChannel(
  { command, cwd }: { command: string; cwd?: string },
  protocolLog: ProtocolLog,
): Promise<McpChannel> {
  const shell = await openShell(command, cwd);
  const { stdin, stdout, ended, stop } = shell.run();
  const rpc = new RpcExchange(
    (message) => stdin.write(`${JSON.stringify(message)}\n`),
    protocolLog,
  );
  const gone = ended.then(
    () => rpc.end(new SenderFault('the server exited.')),
    (error: Error) => rpc.end(error),
  );
  function onLine(line: Buffer): void {
    if (!isUtf8(line)) protocolLog.note('a line on its standard output is not UTF-8.');
    rpc.receiveText(line.toString(), 'a line on its standard output, where no log belongs,');
  }
  function onTooLong(): void {
    rpc.end(new SenderFault('the server wrote a line past the limit of one message.'));
    stop();
  }
  stdout.on('data', createLineReader(onLine, MAX_MESSAGE_BYTES, onTooLong));
  return {
    exchange: (message) => rpc.exchange(message),
    async close() {
      stdin.end();
      const timer = setTimeout(stop, GRACE_MS);
      await gone;
      clearTimeout(timer);
      shell.close();
    },
  };
}

export async function transportChannel(
  transport: McpTransport,
  protocolLog: ProtocolLog,
): Promise<McpChannel> {
  const rpc = new RpcExchange((message) => transport.send(message as never), protocolLog);
  // In memory a message keeps what JSON would drop, such as fields that are undefined.
  transport.onmessage = (message) => rpc.receiveText(JSON.stringify(message), 'what it sent');
  transport.onerror = ({ name, message }) => {
    // The SDK's transports tell in this way of a message that they could not parse.
    if (name === 'SyntaxError' || name === 'ZodError')
      rpc.lostAnswer(`the transport could not read a message: ${excerpt(message)}`);
  };
  transport.onclose = () => rpc.end(new SenderFault('the server closed the connection.'));
  await transport.start();
  return {
    exchange: (message) => rpc.exchange(message),
    useVersion: (version) => transport.setProtocolVersion?.(version),
    close: () => transport.close(),
  };
}
