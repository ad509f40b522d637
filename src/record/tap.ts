import { messageOf } from '../finding/input-error.ts';
import { jsonOrText } from '../finding/json.ts';
import type { Recorder } from '../traffic/recorder.ts';
import { MAX_LINE_BYTES } from '../traffic/read/parse-line.ts';
import { asObject } from '../wire/fields.ts';
import type { McpDecoder } from '../wire/mcp.ts';
import { type Parties, routeOf, type WireMessage } from '../wire/message.ts';

/** What is larger could not be replayed. It is forwarded, and not recorded. */
export const MAX_MESSAGE_BYTES = MAX_LINE_BYTES;
export const TOO_LARGE = `it is larger than the limit of ${MAX_MESSAGE_BYTES / 2 ** 20} MiB`;

/** Where a go-between puts what it sees. */
export interface Tap {
  recorder: Recorder;
  /** The caller's name. It wins over any that the protocol gives. */
  from?: string | undefined;
  /** The callee's name. It wins over any that the protocol gives. */
  to?: string | undefined;
  /** Told why something passed by unrecorded. */
  onMissed(reason: string): void;
}

/** Whatever goes wrong in reading a body, it is still forwarded. */
export function safely(tap: Tap, read: () => void): boolean {
  try {
    read();
    return true;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    tap.onMissed(code === 'ERR_BUFFER_TOO_LARGE' ? TOO_LARGE : messageOf(error));
    return false;
  }
}

/** Records a message between the two parties, as far as the protocol has named them. */
export function recordWire(tap: Tap, message: WireMessage, named: Partial<Parties>): void {
  const caller = tap.from ?? named.caller ?? 'client';
  const callee = tap.to ?? named.callee ?? 'server';
  const { from, to, type } = routeOf(message, { caller, callee });
  const { body, id, callId } = message;
  tap.recorder.record({ from, to, type, body, id, callId, side: 'proxy' });
}

/** Records the tool calls or results in a JSON-RPC message, or in a batch of them. */
export function recordMcp(
  tap: Tap,
  decoder: McpDecoder,
  direction: 'fromClient' | 'fromServer',
  received: unknown,
): void {
  for (const each of Array.isArray(received) ? received : [received]) {
    const message = decoder[direction](each);
    if (message?.kind === 'result' || (message?.kind === 'request' && !message.repeat)) {
      recordWire(tap, message, { caller: decoder.client?.name, callee: decoder.server?.name });
    }
  }
}

export function isJsonRpc(body: unknown): boolean {
  return asObject(Array.isArray(body) ? body[0] : body).jsonrpc === '2.0';
}

const utf8 = new TextDecoder();

/** A body that is no JSON stays text, for replay to report. */
export function bodyOf(bytes: Uint8Array): unknown {
  const body = jsonOrText(utf8.decode(bytes));
  // Redaction would not find a credential among the zeros of UTF-16.
  return typeof body === 'string' && bytes.includes(0) ? '[not UTF-8 text]' : body;
}
