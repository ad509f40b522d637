import type { Json } from '../../support/json.ts';
import type { TrafficMessage } from '../../model/message.ts';
import { Cache } from '../../support/cache.ts';
import { storableDefinition } from '../masking/definition.ts';
import { withEarlierMarks } from '../masking/masked-body.ts';
import type { Redactor } from '../masking/redact.ts';
import { Snapshot } from './snapshot.ts';
import { MAX_LINE_BYTES } from '../../support/lines.ts';
import { stringifyAsRead } from '../../support/numerals.ts';

/** What a line takes besides its body and its route's names. */
const ENVELOPE_BYTES = 100;
const MAX_KNOWN_CONVERSATIONS = 1000;

/** Whole lines, encoded. */
export interface Batch {
  bytes: Buffer;
  lines: number;
}

/** A message as it was when it was recorded, not yet masked. */
interface WaitingMessage extends TrafficMessage {
  recordedAt: number;
  /** Roughly the size of its line. */
  bytes: number;
}

/** Takes messages at little cost to the caller, and turns them into masked lines later. */
export class LineBuffer {
  /** Roughly the size of the messages that wait. */
  bytes = 0;
  /** The numbers of messages that have come in, and that have gone out again. */
  added = 0;
  taken = 0;
  #newer: WaitingMessage[] = [];
  /** The oldest is last. */
  #older: WaitingMessage[] = [];
  #clock = { at: 0, time: '' };
  readonly #redactor: Redactor;
  readonly #conversations = new Cache<string, string>(MAX_KNOWN_CONVERSATIONS);
  readonly #sampled: true | undefined;

  constructor(redactor: Redactor, isSampled = false) {
    this.#sampled = isSampled || undefined;
    this.#redactor = redactor;
  }

  /** Adds the message, unless it takes more than `room` bytes. Throws if it is no JSON. */
  add(message: TrafficMessage, room: number): boolean {
    const { time, from, to, type, id, callId, side, senderVersion, redacted, masked } = message;
    if (typeof from !== 'string' || typeof to !== 'string' || typeof type !== 'string') {
      throw new TypeError('its from, to and type must be strings');
    }
    const snapshot = new Snapshot(message.body, room);
    const definition = message.definition ? new Snapshot(message.definition, room) : undefined;
    const names = from.length + to.length + type.length;
    const bytes = snapshot.bytes + (definition?.bytes ?? 0) + names + ENVELOPE_BYTES;
    if (bytes > room) return false;
    this.#newer.push({
      time,
      from,
      to,
      type,
      body: snapshot.value,
      id,
      callId,
      conversationId: message.conversationId,
      definition: definition?.value,
      side,
      senderVersion,
      redacted: redacted && [...redacted],
      masked: masked && [...masked],
      recordedAt: Date.now(),
      bytes,
    });
    this.bytes += bytes;
    this.added++;
    return true;
  }

  /** The oldest messages, up to the one that fills `batchBytes`. `refuse` gets those without a line. */
  take(batchBytes: number, refuse: (cause: unknown, message: TrafficMessage) => void): Batch {
    if (this.#older.length === 0) [this.#older, this.#newer] = [this.#newer.toReversed(), []];
    let [text, lines] = ['', 0];
    for (let next; text.length < batchBytes && (next = this.#older.pop());) {
      this.bytes -= next.bytes;
      this.taken++;
      try {
        text += `${this.#format(next)}\n`;
        lines++;
      } catch (cause) {
        refuse(cause, next);
      }
    }
    return { bytes: Buffer.from(text), lines };
  }

  #format(message: WaitingMessage): string {
    const { from, to, type, id, callId, side, senderVersion } = message;
    const { time = this.#timeOf(message.recordedAt) } = message;
    const found = this.#redactor(message.body as Json, message.masked);
    const { body, redacted, masked } = withEarlierMarks(found, message);
    const conversationId = message.conversationId && this.#masked(message.conversationId);
    const definition =
      message.definition && storableDefinition(message.definition as Json, this.#redactor);
    const text = stringifyAsRead({
      time,
      from,
      to,
      type,
      body,
      id,
      callId,
      conversationId,
      side,
      senderVersion,
      redacted,
      masked,
      definition,
      sampled: this.#sampled,
    });
    // UTF-8 takes at most three bytes for each unit of a string.
    if (text.length * 3 < MAX_LINE_BYTES || Buffer.byteLength(text) < MAX_LINE_BYTES) return text;
    throw new RangeError(`its line is longer than the limit of ${MAX_LINE_BYTES / 2 ** 20} MiB`);
  }

  /** A conversation may be named after its user's address or telephone number. */
  #masked(conversationId: string): string {
    let mask = this.#conversations.get(conversationId);
    if (mask !== undefined) return mask;
    mask = this.#redactor(conversationId).body as string;
    this.#conversations.set(conversationId, mask);
    return mask;
  }

  /** Spelling out a time is slow, and many messages share their millisecond. */
  #timeOf(at: number): string {
    if (at !== this.#clock.at) this.#clock = { at, time: new Date(at).toISOString() };
    return this.#clock.time;
  }
}
