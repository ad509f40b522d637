import { asObject } from '../../../protocols/fields.ts';
import { messageFault } from '../../../protocols/mcp-conformance.ts';
import { isStateless, STATELESS_VERSION } from '../../../protocols/mcp.ts';
import { jsonOrText } from '../../../support/json.ts';
import { shareableText } from '../../../traffic/masking/shareable.ts';
import type { RpcRequest, RpcResponse } from '../senders/json-rpc.ts';
import { SenderFault } from '../senders/sender.ts';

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
