// A record is a header of numbers, then the body's JSON where a check needs it, then its marks.

import type { Marks } from '../../../traffic/masking/masked-body.ts';
import { digestOf } from '../../conversation/hash.ts';
import type { RouteTraits } from '../../conversation/route-traits.ts';
import type { Turn } from '../../conversation/turn.ts';
import type { FieldReader } from '../scan/fields.ts';
import { byteAt, bytes as memory, OPEN_BRACE } from '../scan/memory.ts';
import type { RouteSide } from '../tally/rows.ts';
import type { OpenBlock } from './spool.ts';
import { parseExactly } from '../../../support/numerals.ts';

const [SIZE, FLAGS, LINE, DIGEST, BODY_LENGTH, CONVERSATION] = [0, 4, 8, 12, 16, 20];
const [KEY, CALL, TRAITS, TIME, ORDER] = [24, 32, 40, 48, 56];
export const HEADER_BYTES = 64;

export const FLAG = {
  filtered: 1,
  /** It lies in another shard's part, which reports on it. */
  foreign: 2,
  /** A reply that is counted and checked only once its call is known. */
  deferred: 4,
  /** The scanner has found that it meets its schemas. */
  accepted: 8,
  /** Its line number counts from the start of its file. Without this flag, from that of its task. */
  placed: 16,
} as const;
/** Above the flags: 1 + the index of the clause whose key it has. */
export const CLAUSE_SHIFT = 5;

/** Few digests are ever compared, so that of a body which is stored is left until it is asked for. */
export const DIGEST_OF_BODY = 2;

/** A route's traits, and what replay keeps of its messages. */
export interface StoredTraits extends RouteTraits {
  routeSide: RouteSide;
  keepsBody: boolean;
  /** Each record of it whose digest may be compared has the body. */
  defersDigest: boolean;
  readFields: FieldReader;
}

/** Ids are hashes, and 0 for none. */
export interface Header {
  flags: number;
  time: number;
  order: number;
  line: number;
  conversation: number;
  call: number;
  digest: number;
  marks: Marks | undefined;
}

/** Bytes that lie in a buffer. */
export interface Span {
  bytes: Buffer;
  view: DataView;
  start: number;
  end: number;
}

const SHORT_COPY = 256;

/** A loop beats the call into Node for the usual short body. */
function copy({ bytes, view, start, end }: Span, into: OpenBlock, at: number): void {
  if (end - start > SHORT_COPY) return void bytes.copy(into.bytes, at, start, end);
  const [target, shift] = [into.view, at - start];
  let from = start;
  // No eight bytes of UTF-8 make a NaN, whose bits might not be kept.
  for (; from + 8 <= end; from += 8)
    target.setFloat64(from + shift, view.getFloat64(from, true), true);
  for (; from < end; from++) target.setUint8(from + shift, view.getUint8(from));
}

export function writeRecord(
  block: OpenBlock,
  size: number,
  key: number,
  traits: StoredTraits,
  header: Header,
  body?: Span,
  marks?: Buffer,
): void {
  const { view, length: at } = block;
  const bodyLength = body ? body.end - body.start : 0;
  view.setInt32(at + SIZE, size, true);
  view.setInt32(at + FLAGS, header.flags, true);
  view.setInt32(at + LINE, header.line, true);
  view.setInt32(at + DIGEST, header.digest, true);
  view.setInt32(at + BODY_LENGTH, bodyLength, true);
  view.setInt32(at + CONVERSATION, header.conversation && header.conversation | 1, true);
  view.setFloat64(at + KEY, key, true);
  view.setFloat64(at + CALL, header.call, true);
  view.setFloat64(at + TRAITS, traits.id, true);
  view.setFloat64(at + TIME, header.time, true);
  view.setInt32(at + ORDER, header.order, true);
  if (body) copy(body, block, at + HEADER_BYTES);
  marks?.copy(block.bytes, at + HEADER_BYTES + bodyLength);
  block.length += size;
}

export const sizeAt = (view: DataView, at: number): number => view.getInt32(at + SIZE, true);
export const keyAt = (view: DataView, at: number): number => view.getFloat64(at + KEY, true);

/** Where a task's lines lie: its file's place among the others, and the lines before them. */
export interface TaskPlace {
  order: number;
  linesBefore: number;
}

export interface RecordReading {
  traitsOf(id: number): StoredTraits;
  /** Absent where records have their final positions. */
  places?: readonly TaskPlace[] | undefined;
}

const NO_BYTES = Buffer.alloc(0);
const NO_VIEW = new DataView(new ArrayBuffer(0));

/** A record that is read. It is valid as long as its buffer is, unless it is detached. */
export class StoredTurn implements Turn, Header, Span {
  readonly traits: StoredTraits;
  readonly flags: number;
  readonly time: number;
  readonly order: number;
  readonly line: number;
  readonly conversation: number;
  readonly call: number;
  readonly marks: Marks | undefined;
  partner: Turn | undefined = undefined;
  previousWithId: Turn | undefined = undefined;
  bytes: Buffer;
  view: DataView;
  readonly start: number;
  readonly end: number;
  #digest: number;
  #text: string | undefined = undefined;
  #fields: unknown = undefined;

  constructor(bytes: Buffer, view: DataView, at: number, reading: RecordReading) {
    const order = view.getInt32(at + ORDER, true);
    this.flags = view.getInt32(at + FLAGS, true);
    const place = this.flags & FLAG.placed ? undefined : reading.places?.[order];
    this.traits = reading.traitsOf(view.getFloat64(at + TRAITS, true));
    this.time = view.getFloat64(at + TIME, true);
    this.order = place ? place.order : order;
    this.line = view.getInt32(at + LINE, true) + (place ? place.linesBefore : 0);
    this.conversation = view.getInt32(at + CONVERSATION, true);
    this.call = view.getFloat64(at + CALL, true);
    this.#digest = view.getInt32(at + DIGEST, true);
    this.bytes = bytes;
    this.view = view;
    this.start = at + HEADER_BYTES;
    this.end = this.start + view.getInt32(at + BODY_LENGTH, true);
    const end = at + sizeAt(view, at);
    this.marks =
      end > this.end ? (JSON.parse(bytes.toString('utf8', this.end, end)) as Marks) : undefined;
  }

  get isFiltered(): boolean {
    return (this.flags & FLAG.filtered) !== 0;
  }

  get digest(): number {
    if (this.#digest === DIGEST_OF_BODY) this.#digest = digestOf(this.view, this.start, this.end);
    return this.#digest;
  }

  text(): string {
    return this.#text ?? this.bytes.toString('utf8', this.start, this.end);
  }

  fields(): unknown {
    if (this.bytes !== memory || byteAt(this.start) !== OPEN_BRACE)
      return parseExactly(this.text());
    return (this.#fields ??= this.traits.readFields(this.start));
  }

  /** Lets go of the buffer. */
  detach(): this {
    [this.#text, this.#digest] = [this.text(), this.digest];
    [this.bytes, this.view] = [NO_BYTES, NO_VIEW];
    return this;
  }
}
