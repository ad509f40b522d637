import { isUtf8 } from 'node:buffer';
import { createLineReader } from '../../../support/lines.ts';
import type { RpcRequest, RpcResponse } from '../senders/json-rpc.ts';
import { MAX_MESSAGE_BYTES } from '../senders/read-body.ts';
import { SenderFault } from '../senders/sender.ts';
import { openShell } from '../senders/shell.ts';
import type { McpTransport } from './transport.ts';
import { excerpt, type ProtocolLog, RpcExchange } from './rpc-exchange.ts';
import { stringifyAsRead } from '../../../support/numerals.ts';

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

const GRACE_MS = 1000;

export async function stdioChannel(
  { command, cwd }: { command: string; cwd?: string },
  protocolLog: ProtocolLog,
): Promise<McpChannel> {
  const shell = await openShell(command, cwd);
  const { stdin, stdout, ended, stop } = shell.run();
  const rpc = new RpcExchange(
    (message) => stdin.write(`${stringifyAsRead(message)}\n`),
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
