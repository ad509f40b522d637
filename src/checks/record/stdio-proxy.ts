import { constants } from 'node:os';
import { finished } from 'node:stream/promises';
import { loadProgramStarter } from '../../support/child-process.ts';
import { STOP_SIGNALS } from '../../support/on-shutdown.ts';
import { createLineReader } from '../../support/lines.ts';
import { McpDecoder } from '../../protocols/mcp.ts';
import { recordMcp, recordUnanswered } from './mcp-tap.ts';
import {
  bodyOf,
  MAX_MESSAGE_BYTES,
  safely,
  type Tap,
  TOO_LARGE,
  Unread,
} from '../../traffic/sinks/tap.ts';

/** Stands in for an MCP server on this process's standard streams. Gives the server's exit status. */
export async function proxyStdio(
  command: string,
  args: string[],
  tap: Tap,
  conversationId?: string,
): Promise<number> {
  const start = await loadProgramStarter();
  const server = start(command, args, { standsIn: true });
  const forward = (signal: NodeJS.Signals): void => server.kill(signal);
  for (const signal of STOP_SIGNALS) process.on(signal, forward);

  const decoder = new McpDecoder();
  decoder.conversationId = conversationId;
  /** The calls that were open when an answer passed that was too long to tell whose it is. */
  const maybeAnswered = new Set<unknown>();
  function watcher(direction: 'fromClient' | 'fromServer'): (chunk: Buffer) => void {
    return createLineReader(
      (line) => safely(tap, () => recordMcp(tap, decoder, direction, bodyOf(line))),
      MAX_MESSAGE_BYTES,
      () => {
        tap.onMissed(TOO_LARGE);
        if (direction === 'fromServer') for (const id of decoder.openIds()) maybeAnswered.add(id);
      },
    );
  }
  // Piped first, so that a chunk is read while the other end already works on it.
  process.stdin.pipe(server.stdin);
  server.stdout.pipe(process.stdout);
  process.stdin.on('data', watcher('fromClient'));
  server.stdout.on('data', watcher('fromServer'));
  // When either end goes away, the other learns of it as it would without the proxy.
  server.stdin.on('error', () => process.stdin.destroy());
  process.stdout.on('error', () => server.stdout.destroy());

  try {
    const { status, signal } = await server.exited;
    await finished(server.stdout).catch(() => {});
    const unread = { kind: 'result', body: new Unread(TOO_LARGE) } as const;
    // Each has been counted already.
    recordUnanswered({ ...tap, onMissed() {} }, decoder, [...maybeAnswered], unread);
    const body = 'the server exited without an answer';
    recordUnanswered(tap, decoder, decoder.openIds(), { kind: 'error', body });
    return status ?? 128 + constants.signals[signal as NodeJS.Signals];
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, forward);
    process.stdin.destroy();
    server.kill();
  }
}
