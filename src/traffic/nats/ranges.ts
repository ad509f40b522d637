import type { StreamInfo, StreamState } from '@nats-io/jetstream';
import { InputError, messageOf } from '../../support/input-error.ts';
import type { JetStreamSession } from './connect.ts';
import { REFUSED, requireStreamName, unless } from './streams.ts';
import { NEWLINE } from '../../support/lines.ts';
import type { Chunk, LineReader, TrafficSource } from '../sources/source.ts';

const RANGE_BYTES = 4 * 2 ** 20;
const MAX_RANGE_MESSAGES = 10_000;
/** Even a small stream is cut into this many ranges, so that every worker gets some. */
const MIN_RANGES = 32;
const FETCH_TIMEOUT_MS = 10_000;

export const nanoseconds = (milliseconds: number): number => milliseconds * 1e6;

/** Messages of a stream, by their sequence numbers. Both ends belong to it. */
export interface SequenceRange {
  first: number;
  last: number;
}

/** All the messages that are to be read. It has no end when the stream is followed. */
export interface SequenceSpan {
  first: number;
  last?: number | undefined;
}

export async function streamInfo({ manager }: JetStreamSession, name: string): Promise<StreamInfo> {
  const info = await unless(REFUSED.noStream, manager.streams.info(requireStreamName(name)));
  if (!info) throw new InputError(`NATS has no stream named ${name}.`);
  if (info.config.retention === 'limits') return info;
  throw new InputError(
    `The stream ${name} deletes what has been read. Tap its subjects with "record nats" instead.`,
  );
}

/** The range that begins at `first`, or undefined if the stream has no more of `span`. */
export function rangeFrom(
  first: number,
  span: SequenceSpan,
  state: StreamState,
): SequenceRange | undefined {
  const limit = Math.min(span.last ?? Infinity, state.last_seq);
  if (first > limit) return undefined;
  const bySize = (RANGE_BYTES * state.messages) / state.bytes || 1;
  const length = Math.ceil(Math.min(bySize, state.messages / MIN_RANGES, MAX_RANGE_MESSAGES)) || 1;
  // What the stream has already deleted is no work, and goes into one range.
  return { first, last: Math.min(limit, Math.max(first, state.first_seq) + length - 1) };
}

function asLines(data: Uint8Array): Buffer {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
  return bytes.at(-1) === NEWLINE ? bytes : Buffer.concat([bytes, Buffer.of(NEWLINE)]);
}

async function* messagesIn(
  { client, manager }: JetStreamSession,
  stream: string,
  { first, last }: SequenceRange,
): AsyncGenerator<{ seq: number; data: Uint8Array }> {
  const info = await manager.consumers.add(stream, {
    deliver_policy: 'by_start_sequence',
    opt_start_seq: first,
    ack_policy: 'none',
    mem_storage: true,
    inactive_threshold: nanoseconds(3 * FETCH_TIMEOUT_MS),
  });
  const consumer = client.consumers.getConsumerFromInfo(info);
  try {
    // A consumer that starts past the stream's end has nothing pending.
    const wanted = Math.min(last - first + 1, info.num_pending, MAX_RANGE_MESSAGES);
    if (wanted === 0) return;
    let received = 0;
    const fetched = await consumer.fetch({ max_messages: wanted, expires: FETCH_TIMEOUT_MS });
    for await (const message of fetched) {
      if (message.info.deliverySequence !== ++received) break;
      if (message.seq <= last) yield message;
      if (message.seq >= last || message.info.pending === 0) return;
    }
    throw new Error(`the delivery of messages ${first} to ${last} broke off`);
  } finally {
    // The server removes it in any case, once it has been idle.
    await consumer.delete().catch(() => {});
  }
}

/**
 * One range of a stream. A line's position is its message, as `nats:STREAM/SEQUENCE`, and its line
 * in that. If the delivery breaks off, the next `read` goes on where this one stopped.
 */
export function rangeSource(
  session: JetStreamSession,
  stream: string,
  { first, last }: SequenceRange,
): TrafficSource {
  async function feed(reader: LineReader, chunk: Chunk, seq: number): Promise<void> {
    const file = `nats:${stream}/${seq}`;
    try {
      await reader.feed(chunk, { order: seq, file, line: 1 });
    } catch (cause) {
      // An InputError is not tried again, which would give the reader these lines twice.
      throw cause instanceof InputError
        ? cause
        : new InputError(`${file}: ${messageOf(cause)}`, { cause });
    }
  }
  let next = first;
  let missing = last - first + 1;
  return {
    async read(reader) {
      for await (const { seq, data } of messagesIn(session, stream, { first: next, last })) {
        await feed(reader, asLines(data), seq);
        next = seq + 1;
        missing--;
      }
      // A gap in the middle was deleted on purpose. At the start, the stream's limits overtook us.
      if (missing > 0 && (await streamInfo(session, stream)).state.first_seq > first) {
        const reason = `begins ${missing} of the stream's messages that expired before they were checked`;
        await feed(reader, { reason }, first);
      }
    },
  };
}
