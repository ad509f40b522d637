import type { TrafficMessage } from '../../model/message.ts';
import { resultType } from '../../model/route.ts';
import { errorType } from '../../protocols/message.ts';
import { Cache } from '../../support/cache.ts';
import type { Payload } from './payloads.ts';

/** Who called whom. A result goes the other way. */
export interface CallHeader {
  from: string;
  to: string;
  type: string;
  callId?: string | undefined;
  conversationId: string;
}

/** The caller, where a trace names neither an agent nor a service. */
export const UNNAMED_CALLER = 'client';

const WHOLE_BODY = Object.freeze(['']);
const MINUTE_MS = 60_000;
const LAST_TIME = Date.UTC(9999, 0);

let minute = { number: NaN, text: '' };

/** `toISOString` takes as long as parsing a message, so it is asked only for each new minute. */
function isoTime(time: number | undefined): string | undefined {
  if (!(time && time > 0 && time < LAST_TIME)) return undefined;
  const number = Math.floor(time / MINUTE_MS);
  if (number !== minute.number)
    minute = { number, text: new Date(time).toISOString().slice(0, 17) };
  const digits = String(Math.floor(time - number * MINUTE_MS)).padStart(5, '0');
  return `${minute.text}${digits.slice(0, 2)}.${digits.slice(2)}Z`;
}

/** Writes the messages that were found in traces, and counts them. */
export class MessageWriter {
  readonly counts = { toolCalls: 0, withoutPayload: 0, handoffs: 0, userTurns: 0 };
  /** Calls by id that were written without a result, which another trace or document may bring. */
  readonly unanswered = new Cache<string, CallHeader & { sentHash?: string }>();
  readonly #emit: (message: TrafficMessage) => void;

  constructor(emit: (message: TrafficMessage) => void) {
    this.#emit = emit;
  }

  send(
    { from, to, type, callId, conversationId }: CallHeader,
    { body, isUnknown }: Payload,
    time?: number,
    definition?: unknown,
  ): void {
    const redacted = isUnknown ? WHOLE_BODY : undefined;
    this.#emit({
      time: isoTime(time),
      from,
      to,
      type,
      body,
      callId,
      conversationId,
      side: 'sender',
      redacted,
      definition,
    });
  }

  answer(
    { from, to, type, callId, conversationId }: CallHeader,
    { body, isUnknown, isError }: Payload,
    time?: number,
  ): void {
    this.#emit({
      time: isoTime(time),
      from: to,
      to: from,
      type: isError ? errorType(type) : resultType(type),
      body,
      callId,
      conversationId,
      side: 'receiver',
      redacted: isUnknown ? WHOLE_BODY : undefined,
    });
  }

  /** Takes the call that waits under this id, if there is one. */
  claim(id: string | undefined): CallHeader | undefined {
    if (id === undefined) return undefined;
    const header = this.unanswered.get(id);
    if (header) this.unanswered.delete(id);
    return header;
  }

  userTurn(to: string, conversationId: string, text: string, time?: number): void {
    this.counts.userTurns++;
    this.send({ from: 'user', to, type: 'user.message', conversationId }, { body: text }, time);
  }
}
