import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { fileError } from '../files/read-document.ts';
import { STOP_SIGNALS } from '../traffic/on-shutdown.ts';
import { NEWLINE } from '../traffic/read/parse-line.ts';
import { McpDecoder } from '../wire/mcp.ts';
import { bodyOf, MAX_MESSAGE_BYTES, recordMcp, safely, type Tap, TOO_LARGE } from './tap.ts';

/** Returns a listener for one direction's bytes, which hold a JSON-RPC message on each line. */
function lineWatcher(tap: Tap, onMessage: (message: unknown) => void): (chunk: Buffer) => void {
  let begun: Buffer[] = [];
  let length = 0;
  return (chunk) => {
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline < 0 ? chunk.length : newline + 1;
      const piece = end - start === chunk.length ? chunk : chunk.subarray(start, end);
      start = end;
      length += piece.length;
      if (length <= MAX_MESSAGE_BYTES) begun.push(piece);
      if (newline < 0) return;
      if (length > MAX_MESSAGE_BYTES) tap.onMissed(TOO_LARGE);
      else safely(tap, () => onMessage(bodyOf(begun.length === 1 ? piece : Buffer.concat(begun))));
      begun = [];
      length = 0;
    }
  };
}

/** Stands in for an MCP server on this process's standard streams. Gives the server's exit status. */
export async function proxyStdio(command: string, args: string[], tap: Tap): Promise<number> {
  const server = spawn(command, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  await once(server, 'spawn').catch((error: unknown) => {
    throw fileError(command, error);
  });
  const forward = (signal: NodeJS.Signals): void => void server.kill(signal);
  for (const signal of STOP_SIGNALS) process.on(signal, forward);

  const decoder = new McpDecoder();
  function watcher(direction: 'fromClient' | 'fromServer'): (chunk: Buffer) => void {
    const read = lineWatcher(tap, (message) => recordMcp(tap, decoder, direction, message));
    return (chunk) => tap.backlog.add(chunk.length, () => read(chunk));
  }
  process.stdin.pipe(server.stdin);
  server.stdout.pipe(process.stdout);
  process.stdin.on('data', watcher('fromClient'));
  server.stdout.on('data', watcher('fromServer'));
  // When either end goes away, the other learns of it as it would without the proxy.
  server.stdin.on('error', () => process.stdin.destroy());
  process.stdout.on('error', () => server.stdout.destroy());

  const [status, signal] = (await once(server, 'close')) as [number | null, NodeJS.Signals];
  for (const each of STOP_SIGNALS) process.off(each, forward);
  process.stdin.destroy();
  return status ?? 128 + constants.signals[signal];
}
