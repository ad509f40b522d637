import { setTimeout as sleep } from 'node:timers/promises';
import type { StreamInfo, StreamState } from '@nats-io/jetstream';
import { InputError, messageOf } from '../../support/input-error.ts';
import type { TrafficSource } from '../sources/source.ts';
import { connectJetStream, type JetStreamSession, type NatsOptions } from './connect.ts';
import { rangeFrom, rangeSource, type SequenceSpan, streamInfo } from './ranges.ts';

const POLL_MS = 500;
const MAX_ATTEMPTS = 3;

export interface StreamSourceOptions extends NatsOptions {
  stream: string;
  /** By default, the stream's first and last message when the reading begins. */
  firstSequence?: number | undefined;
  lastSequence?: number | undefined;
  /** Goes on with new messages until this aborts. */
  followUntil?: AbortSignal | undefined;
  /** Told how many of the stream's messages nobody has begun. */
  onBacklog?(messages: number): void;
  /** Told of a failure that is tried again. */
  onTrouble?(reason: string): void;
}

/** Connects for as long as `read` runs, and gives it the messages that the options ask for. */
export async function withStream(
  options: StreamSourceOptions,
  read: (session: JetStreamSession, span: SequenceSpan, info: StreamInfo) => Promise<void>,
): Promise<void> {
  const { stream, followUntil } = options;
  const session = await connectJetStream(options);
  try {
    const info = await streamInfo(session, stream);
    const { first_seq, last_seq } = info.state;
    const { firstSequence: first = Math.max(first_seq, 1), lastSequence = last_seq } = options;
    if (lastSequence > last_seq) {
      throw new InputError(`The stream ${stream} ends at ${last_seq}, before ${lastSequence}.`);
    }
    await read(session, { first, last: followUntil ? undefined : lastSequence }, info);
  } catch (cause) {
    if (cause instanceof InputError) throw cause;
    throw new InputError(`Cannot read the stream ${stream}: ${messageOf(cause)}`, { cause });
  } finally {
    await session.connection.close();
  }
}

/** Repeats `step` until it says that nothing is left or, for a follower, until that is stopped. */
export async function keepReading(
  session: JetStreamSession,
  options: StreamSourceOptions,
  step: (state: StreamState) => Promise<boolean>,
): Promise<void> {
  const { stream, followUntil } = options;
  for (let failures = 0; ;) {
    const isLastRound = followUntil?.aborted ?? true;
    try {
      const isBusy = await step((await streamInfo(session, stream)).state);
      failures = 0;
      if (followUntil ? isLastRound : !isBusy) return;
      if (isBusy) continue;
    } catch (error) {
      // A follower outlasts the server's restart.
      const isHopeless = error instanceof InputError || session.connection.isClosed();
      if (isHopeless || (isLastRound && ++failures >= MAX_ATTEMPTS)) throw error;
      options.onTrouble?.(messageOf(error));
    }
    await sleep(POLL_MS);
  }
}

/** A JetStream stream whose messages hold lines of a recording. Reading it writes nothing to NATS. */
export function streamSource(options: StreamSourceOptions): TrafficSource {
  return {
    read: (reader) =>
      withStream(options, (session, span) => {
        let next = span.first;
        let unfinished: TrafficSource | undefined;
        return keepReading(session, options, async (state) => {
          options.onBacklog?.(Math.max(0, (span.last ?? state.last_seq) - next + 1));
          if (!unfinished) {
            const range = rangeFrom(next, span, state);
            if (!range) return false;
            unfinished = rangeSource(session, options.stream, range);
            next = range.last + 1;
          }
          await unfinished.read(reader);
          unfinished = undefined;
          reader.checkpoint?.();
          return true;
        });
      }),
  };
}
