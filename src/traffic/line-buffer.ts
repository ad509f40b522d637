import type { Json } from '../finding/json.ts';
import type { TrafficMessage } from './line.ts';
import { DECLINED, type Fragment, fragmentOf, PlainJsonWriter } from './plain-json.ts';
import type { Redactor } from './redact.ts';

/** Room beyond a batch's size, so that the line which fills it is still written in place. */
const SPARE_BYTES = 2 ** 20;
const MAX_CACHED_NAMES = 10_000;

/** Whole lines, encoded. */
export interface Batch {
  bytes: Buffer;
  lines: number;
}

/** Encodes `before`, a name and `after`. The few names recur on every line, so they are kept. */
function nameEncoder(before: string, after = ''): (name: string) => Fragment {
  const known = new Map<string, Fragment>();
  return (name) => {
    let encoded = known.get(name);
    if (encoded === undefined) {
      if (known.size >= MAX_CACHED_NAMES) known.clear();
      known.set(name, (encoded = fragmentOf(before + JSON.stringify(name) + after)));
    }
    return encoded;
  };
}

const encodeFrom = nameEncoder(',"from":');
const encodeTo = nameEncoder(',"to":');
const encodeType = nameEncoder(',"type":', ',"body":');
const encodeSide = nameEncoder(',"side":');
const encodeSenderVersion = nameEncoder(',"senderVersion":');
const TIME = fragmentOf('{"time":');
const ID = fragmentOf(',"id":');
const CALL_ID = fragmentOf(',"callId":');
const REDACTED_PATHS = fragmentOf(',"redacted":');
const END = fragmentOf('}\n');

let lastMillisecond = 0;
let lastTime = fragmentOf('');

function encodeNow(): Fragment {
  const now = Date.now();
  if (now !== lastMillisecond) {
    lastMillisecond = now;
    lastTime = fragmentOf(JSON.stringify(new Date(now)));
  }
  return lastTime;
}

/** The places that the caller has redacted, and those that the recorder has. */
const allRedacted = ({ redacted }: TrafficMessage, found: string[]): string[] =>
  redacted ? [...new Set([...redacted, ...found])] : found;

/** The way that takes any message. Throws if its body cannot be written as JSON. */
function formatLine(message: TrafficMessage, redactor: Redactor): string {
  const { time = new Date(), from, to, type, id, callId, side, senderVersion } = message;
  const json = (JSON.stringify(message.body) as string | undefined) ?? 'null';
  const { body, redacted: found } = redactor(JSON.parse(json) as Json);
  const redacted = allRedacted(message, found);
  const line = { time, from, to, type, body, id, callId, side, senderVersion };
  return `${JSON.stringify(redacted.length > 0 ? { ...line, redacted } : line)}\n`;
}

/** Collects redacted lines as bytes. */
export class LineBuffer {
  length = 0;
  #lines = 0;
  /** A line that did not fit. It follows the others, and makes the buffer full. */
  #overflow: Buffer | undefined;
  readonly #bytes: Buffer;
  readonly #redactor: Redactor;
  readonly #writer: PlainJsonWriter | undefined;

  /** The owner calls `take` before it adds to `batchBytes` or more. */
  constructor(batchBytes: number, redactor: Redactor) {
    this.#bytes = Buffer.allocUnsafe(Math.ceil(batchBytes) + SPARE_BYTES);
    this.#redactor = redactor;
    if (!redactor.signs.includes('')) this.#writer = new PlainJsonWriter(this.#bytes, redactor);
  }

  /** Adds the message's line, unless that takes more than `room` bytes. Throws if it is no JSON. */
  add(message: TrafficMessage, room: number): boolean {
    const { from, to, type } = message;
    if (typeof from !== 'string' || typeof to !== 'string' || typeof type !== 'string') {
      throw new TypeError('its from, to and type must be strings');
    }
    let end = this.#writer ? this.#writePlain(this.#writer, message) : DECLINED;
    if (end === DECLINED || end > this.#bytes.length) {
      const line = Buffer.from(formatLine(message, this.#redactor));
      end = this.length + line.length;
      if (line.length > room) return false;
      if (end > this.#bytes.length) this.#overflow = line;
      else line.copy(this.#bytes, this.length);
    }
    if (end - this.length > room) return false;
    this.length = end;
    this.#lines++;
    return true;
  }

  take(): Batch {
    const overflow = this.#overflow ?? Buffer.alloc(0);
    const inPlace = this.#bytes.subarray(0, this.length - overflow.length);
    const batch = { bytes: Buffer.concat([inPlace, overflow]), lines: this.#lines };
    this.#overflow = undefined;
    this.length = this.#lines = 0;
    return batch;
  }

  #writePlain(writer: PlainJsonWriter, message: TrafficMessage): number {
    const { time, id, callId, side, senderVersion } = message;
    const { redacted } = writer;
    if (redacted.length > 0) redacted.length = 0;
    let at = writer.copy(TIME, this.length);
    at = time === undefined ? writer.copy(encodeNow(), at) : writer.value(time, at);
    if (at === DECLINED || redacted.length > 0) return DECLINED;
    at = writer.copy(encodeFrom(message.from), at);
    at = writer.copy(encodeTo(message.to), at);
    at = writer.value(
      message.body,
      writer.copy(encodeType(message.type), at),
      this.#redactor.asked.pointers,
    );
    const inBody = redacted.length;
    if (at !== DECLINED && id !== undefined) at = writer.value(id, writer.copy(ID, at));
    if (at !== DECLINED && callId !== undefined)
      at = writer.value(callId, writer.copy(CALL_ID, at));
    // Only the body is redacted.
    if (at === DECLINED || redacted.length > inBody) return DECLINED;
    if (side !== undefined) at = writer.copy(encodeSide(side), at);
    if (senderVersion !== undefined) at = writer.copy(encodeSenderVersion(senderVersion), at);
    const places = allRedacted(message, redacted);
    if (places.length > 0) at = writer.stringified(places, writer.copy(REDACTED_PATHS, at));
    return writer.copy(END, at);
  }
}
