import type { StreamInfo, StreamState } from '@nats-io/jetstream';
import { InputError } from '../../../support/input-error.ts';
import type { JetStreamSession } from '../../../traffic/nats/connect.ts';
import { REFUSED, requireStreamName, unless } from '../../../traffic/nats/streams.ts';
import { NEWLINE } from '../../../traffic/sources/parse-line.ts';
import type { ReplayEngine } from '../engine.ts';
import type { LinePosition } from '../tally/rows.ts';
import type { Tally } from '../tally/tally.ts';

const RANGE_BYTES = 4 * 2 ** 20;
const MAX_RANGE_MESSAGES = 10_000;
/** Even a small stream is cut into this many ranges, so that every worker gets some. */
const MIN_RANGES = 32;
const FETCH_TIMEOUT_MS = 10_000;

export const nanoseconds = (milliseconds: number): number => milliseconds * 1e6;

/** Messages of a stream, by their sequence numbers. Both ends belong to it. */
export interface Range {
  first: number;
  last: number;
}

/** A range, and what its lines came to. */
export interface Checked extends Range {
  lines: number;
  tally: Tally;
}

export async function streamInfo({ manager }: JetStreamSession, name: string): Promise<StreamInfo> {
  const info = await unless(REFUSED.noStream, manager.streams.info(requireStreamName(name)));
  if (!info) throw new InputError(`NATS has no stream named ${name}.`);
  if (info.config.retention === 'limits') return info;
  throw new InputError(
    `The stream ${name} deletes what has been read. Tap its subjects with "record nats" instead.`,
  );
}

/** The range that begins at `first`, or undefined if the stream has nothing there up to `end`. */
export function rangeFrom(first: number, end: number, state: StreamState): Range | undefined {
  const limit = Math.min(end, state.last_seq);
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
  { first, last }: Range,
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

/** Checks a range. A line's place is its message, as `nats:STREAM/SEQUENCE`, and its line in that. */
export async function checkRange(
  streams: JetStreamSession,
  stream: string,
  range: Range,
  engine: ReplayEngine,
): Promise<Checked> {
  const placeOf = (seq: number): LinePosition => ({
    order: seq,
    file: `nats:${stream}/${seq}`,
    line: 1,
  });
  // Nothing of an attempt that broke off may count.
  engine.takeTally();
  let [lines, messages] = [0, 0];
  for await (const { seq, data } of messagesIn(streams, stream, range)) {
    lines += await engine.feed(asLines(data), placeOf(seq));
    messages++;
  }
  const missing = range.last - range.first + 1 - messages;
  // A gap in the middle was deleted on purpose. At the start, the stream's limits overtook us.
  if (missing > 0 && (await streamInfo(streams, stream)).state.first_seq > range.first) {
    const reason = `begins ${missing} of the stream's messages that expired before they were checked`;
    await engine.feed({ reason }, placeOf(range.first));
  }
  return { ...range, lines, tally: engine.takeTally() };
}
