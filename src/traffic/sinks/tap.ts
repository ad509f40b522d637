import { isUtf8 } from 'node:buffer';
import { messageOf } from '../../support/input-error.ts';
import { jsonOrText } from '../../support/json.ts';
import type { Recorder } from './recorder.ts';
import { asObject } from '../../protocols/fields.ts';
import { type Parties, routeOf, type WireLine } from '../../protocols/message.ts';
import { MAX_LINE_BYTES } from '../../support/lines.ts';
import { stringifyAsRead } from '../../support/numerals.ts';

/** What is larger could not be replayed. It is forwarded, and left Unread. */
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

/** Stands for a body that passed and could not be read. Its line says so, and is never checked. */
export class Unread {
  readonly reason: string;

  constructor(reason: string) {
    this.reason = reason;
  }
}

/** An answer outside its protocol is kept as text, so that bare JSON cannot pass for a result. */
export const asStray = (body: unknown): unknown =>
  typeof body === 'string' || body instanceof Unread ? body : stringifyAsRead(body);

export const reasonOf = (error: unknown): string =>
  (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE' ? TOO_LARGE : messageOf(error);

/** Whatever goes wrong in reading a body, it is still forwarded. */
export function safely(tap: Tap, read: () => void): void {
  try {
    read();
  } catch (error) {
    tap.onMissed(reasonOf(error));
  }
}

/** Records a message between the two parties, as far as the protocol has named them. */
export function recordWire(tap: Tap, message: WireLine, named: Partial<Parties>): void {
  const caller = tap.from ?? named.caller ?? 'client';
  const callee = tap.to ?? named.callee ?? 'server';
  const { from, to, type } = routeOf(message, { caller, callee });
  const { body, id, callId, conversationId } = message;
  const line = { from, to, type, body, id, callId, conversationId, side: 'proxy' } as const;
  if (!(body instanceof Unread)) return tap.recorder.record(line);
  tap.onMissed(body.reason);
  tap.recorder.record({ ...line, body: `[unread: ${body.reason}]`, redacted: [''] });
}

export function isJsonRpc(body: unknown): boolean {
  return asObject(Array.isArray(body) ? body[0] : body).jsonrpc === '2.0';
}

const utf8 = new TextDecoder();

/** A body that is no JSON stays text, for replay to report. */
export function bodyOf(bytes: Uint8Array): unknown {
  const body = jsonOrText(utf8.decode(bytes));
  // Masking would not find a credential among the zeros of UTF-16, or in compressed bytes.
  return typeof body === 'string' && (bytes.includes(0) || !isUtf8(bytes))
    ? '[not UTF-8 text]'
    : body;
}
