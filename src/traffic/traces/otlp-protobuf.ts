// OTLP as protobuf. The field numbers are those of opentelemetry/proto/trace/v1/trace.proto.

import { PbfReader } from 'pbf';
import { asName } from '../../protocols/fields.ts';
import { messageOf } from '../../support/input-error.ts';
import { MAX_NESTING, TOO_DEEP } from '../../support/json.ts';
import { Attributes, EncodedText } from './attributes.ts';
import type { TraceSpan } from './span.ts';

const MAX_SPAN_MIB = 64;
const [VARINT, DELIMITED] = [0, 2];
const DAMAGED = 'is not valid OTLP protobuf';
/** A field's key and its length take no more. */
const HEADER_BYTES = 10;
const NS_PER_MS = 1e6;

/** Decodes one message that is in memory. pbf by itself trusts every length and wire type. */
class Decoder {
  readonly #bytes: Buffer;
  readonly #pbf: PbfReader;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
    this.#pbf = new PbfReader(bytes);
  }

  /** The number of the next field before `end`, or 0. */
  #next(end: number): number {
    const field = this.#pbf.nextField(end);
    if (field === 0 && this.#pbf.pos !== end) throw new Error(DAMAGED);
    return field;
  }

  /** Enters a field that has a length, and gives its end. */
  #enter(): number {
    const end = this.#pbf.readVarint() + this.#pbf.pos;
    if (this.#pbf.type !== DELIMITED || !(end <= this.#bytes.length)) throw new Error(DAMAGED);
    return end;
  }

  /** Passes a field that has a length, and gives its start. */
  #pass(): number {
    const end = this.#enter();
    const start = this.#pbf.pos;
    this.#pbf.pos = end;
    return start;
  }

  #text(encoding?: BufferEncoding): string {
    return this.#bytes.toString(encoding, this.#pass(), this.#pbf.pos);
  }

  /** A text that is likely to be `expected`. Comparing its bytes costs less than decoding them. */
  #likelyText(expected = ''): string {
    const bytes = this.#bytes;
    const start = this.#pass();
    const end = this.#pbf.pos;
    let at = start;
    if (end - start === expected.length)
      while (at < end && bytes[at] === expected.charCodeAt(at - start) && bytes[at]! < 0x80) at++;
    return at === end && at > start ? expected : bytes.toString(undefined, start, end);
  }

  /** Nanoseconds exceed what a number holds exactly, so each half is divided by itself. */
  #time(): number | undefined {
    const low = this.#pbf.readFixed32();
    const high = this.#pbf.readFixed32();
    const rest = high * (2 ** 32 % NS_PER_MS) + low;
    return high * Math.floor(2 ** 32 / NS_PER_MS) + Math.floor(rest / NS_PER_MS) || undefined;
  }

  #value(depth: number): unknown {
    if (depth > MAX_NESTING) throw new Error(TOO_DEEP);
    let value: unknown = null;
    for (let end = this.#enter(), field; (field = this.#next(end));) {
      if (field === 1)
        value =
          depth > 0 ? this.#text() : new EncodedText(this.#bytes, this.#pass(), this.#pbf.pos);
      else if (field === 2) value = this.#pbf.readBoolean();
      else if (field === 3) value = this.#pbf.readVarint(true);
      else if (field === 4) value = this.#pbf.readDouble();
      else if (field === 5) value = this.#list(depth + 1);
      else if (field === 6) value = this.#pairs(this.#enter(), depth + 1).toObject();
      else if (field === 7) value = this.#text('base64');
    }
    return value;
  }

  #list(depth: number): unknown[] {
    const list = [];
    for (let end = this.#enter(), field; (field = this.#next(end));) {
      if (field === 1) list.push(this.#value(depth));
    }
    return list;
  }

  #pair(attributes: Attributes, depth: number): void {
    let key = '';
    let value: unknown = null;
    for (let end = this.#enter(), field; (field = this.#next(end));) {
      if (field === 1) key = this.#likelyText(attributes.names.likelyNext?.last);
      else if (field === 2) value = this.#value(depth);
    }
    attributes.add(key, value);
  }

  #pairs(end: number, depth: number): Attributes {
    const attributes = new Attributes();
    for (let field; (field = this.#next(end));) if (field === 1) this.#pair(attributes, depth);
    return attributes;
  }

  #event(): TraceSpan['events'][number] {
    const event = { name: '', attributes: new Attributes() };
    for (let end = this.#enter(), field; (field = this.#next(end));) {
      if (field === 2) event.name = this.#text();
      else if (field === 3) this.#pair(event.attributes, 0);
    }
    return event;
  }

  #error(): string | undefined {
    let [message, code] = ['', 0];
    for (let end = this.#enter(), field; (field = this.#next(end));) {
      if (field === 2) message = this.#text();
      else if (field === 3) code = this.#pbf.readVarint();
    }
    return code === 2 ? message : undefined;
  }

  service(start: number, end: number): string | undefined {
    this.#pbf.pos = start;
    return asName(this.#pairs(end, 0).get('service.name'));
  }

  span(start: number, end: number, service: string | undefined): TraceSpan {
    const attributes = new Attributes();
    const span: TraceSpan = {
      traceId: '',
      spanId: '',
      parentId: undefined,
      name: '',
      start: undefined,
      end: undefined,
      service,
      attributes,
      events: [],
      error: undefined,
      hasDropped: false,
    };
    this.#pbf.pos = start;
    for (let field; (field = this.#next(end));) {
      if (field === 9) this.#pair(attributes, 0);
      else if (field === 1) span.traceId = this.#text('hex');
      else if (field === 2) span.spanId = this.#text('hex');
      else if (field === 4) span.parentId = this.#text('hex') || undefined;
      else if (field === 5) span.name = this.#text();
      else if (field === 7) span.start = this.#time();
      else if (field === 8) span.end = this.#time();
      else if (field === 10) span.hasDropped = this.#pbf.readVarint() > 0;
      else if (field === 11) span.events.push(this.#event());
      else if (field === 15) span.error = this.#error();
    }
    // Logs and metrics have the same outer fields.
    if (span.spanId === '') throw new Error('is no span: it has no id');
    return span;
  }
}

/**
 * Walks down to the spans of requests that follow one another, with or without the four bytes of
 * length that the Collector puts before each. Only one span need be in memory at a time.
 */
export class OtlpProtobufReader {
  /** The bytes used so far. */
  offset = 0;
  /** Where the open ResourceSpans and ScopeSpans end. */
  readonly #ends: number[] = [];
  #service: string | undefined;
  readonly #onSpan: (span: TraceSpan) => void;
  readonly #onFault: (reason: string, offset: number) => void;

  /** A span is valid as long as its bytes are. `onFault` is told of a span that cannot be read. The next one can. */
  constructor(
    onSpan: (span: TraceSpan) => void,
    onFault: (reason: string, offset: number) => void,
  ) {
    this.#onSpan = onSpan;
    this.#onFault = onFault;
  }

  /** Takes the bytes from `offset` on, and uses what is whole. Throws if the rest is lost. */
  read(bytes: Buffer, isLast: boolean): void {
    const [pbf, decoder, base] = [new PbfReader(bytes), new Decoder(bytes), this.offset];
    const ends = this.#ends;
    for (; ; this.offset = base + pbf.pos) {
      while (ends.at(-1) === this.offset) ends.pop();
      const left = bytes.length - pbf.pos;
      if (left < (isLast ? 1 : HEADER_BYTES)) break;
      if (ends.length === 0 && bytes[pbf.pos] !== 0x0a) {
        if (left < 4) break;
        const isPrefix = bytes.readUInt32BE(pbf.pos) === 0 || bytes[pbf.pos + 4] === 0x0a;
        if (!isPrefix) throw new Error(DAMAGED);
        pbf.pos += 4;
        continue;
      }
      const key = pbf.readVarint();
      const length = pbf.readVarint();
      if ((key & 7) === VARINT && key > 0) continue;
      const [field, start, end] = [key >> 3, pbf.pos, pbf.pos + length];
      if ((key & 7) !== DELIMITED || base + end > (ends.at(-1) ?? Infinity)) {
        throw new Error(DAMAGED);
      }
      // 1000 held the scopes before they had that name.
      if (ends.length === 0 || (ends.length === 1 && (field === 2 || field === 1000))) {
        if (ends.push(base + end) === 1) this.#service = undefined;
        continue;
      }
      if (length > MAX_SPAN_MIB * 2 ** 20) {
        throw new Error(`is larger than the limit of ${MAX_SPAN_MIB} MiB for a span`);
      }
      if (end > bytes.length) break;
      pbf.pos = end;
      let span: TraceSpan | undefined;
      try {
        if (ends.length === 1 && field === 1) this.#service = decoder.service(start, end);
        else if (ends.length === 2 && field === 2) span = decoder.span(start, end, this.#service);
      } catch (error) {
        this.#onFault(
          /^(is|nests) /.test(messageOf(error)) ? messageOf(error) : DAMAGED,
          this.offset,
        );
      }
      if (span) this.#onSpan(span);
    }
    if (isLast && (ends.length > 0 || this.offset < base + bytes.length)) {
      throw new Error(`${DAMAGED}: it breaks off before its end`);
    }
  }
}

/** The spans of one export request. Throws, with a reason that reads on from its name, if it is damaged. */
export function spansOfOtlpProtobuf(bytes: Uint8Array): TraceSpan[] {
  const spans: TraceSpan[] = [];
  new OtlpProtobufReader(
    (span) => spans.push(span),
    (reason) => {
      throw new Error(reason);
    },
  ).read(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), true);
  return spans;
}
