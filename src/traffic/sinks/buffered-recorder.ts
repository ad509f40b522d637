import { setImmediate as nextTurn } from 'node:timers/promises';
import { GapLog } from './gap-log.ts';
import { type Batch, LineBuffer } from './line-buffer.ts';
import type { TrafficMessage } from '../../model/message.ts';
import { Cache } from '../../support/cache.ts';
import { onShutdown } from '../../support/on-shutdown.ts';
import type { Recorder, RecorderStats } from './recorder.ts';
import { createRedactor, type RedactionOptions } from '../masking/redact.ts';
import { requirePositive, wrongOption } from '../../support/options.ts';
import { drawFor } from '../../support/draw.ts';

const DEFAULT_BUFFER_BYTES = 64 * 2 ** 20;
const FLUSH_AFTER_MS = 50;
const SLICE_MS = 2;
const GAPS_AFTER_MS = 1000;

export interface BufferOptions extends RedactionOptions {
  /** The share of messages to keep, from 0 to 1. A conversation, or else a call, is kept whole. */
  sample?: number | undefined;
  /** How much may wait in memory to be written. Messages beyond it are dropped. Default 64 MiB. */
  maxBufferBytes?: number | undefined;
  /** Told why messages were dropped. By default the first reason becomes a process warning. */
  onError?: ((error: Error) => void) | undefined;
}

export const BUFFER_OPTIONS = ['redact', 'keep', 'maskKey', 'sample', 'maxBufferBytes', 'onError'];

/** What became of some lines that a sink was given. With `error`, they are lost. */
export interface WriteResult {
  bytes: number;
  lines: number;
  error?: Error | undefined;
  /** With `error`: the lines themselves, so that a gap can tell their routes and times. */
  lost?: Uint8Array | undefined;
}

/** Where batches go. It reports an outcome for every line, and never throws. */
export interface Sink {
  /** The size at which a batch is handed over. */
  batchBytes: number;
  /** Takes a batch and returns at once. Outcomes come in the order of the batches. */
  write(batch: Batch): void;
  /** Settles all that it was given before it returns, because the process may end. */
  writeNow(): void;
  /** Keeps the process alive until `settled` resolves, if its own work does not. */
  hold?(settled: Promise<void>): void;
  close(): Promise<void>;
}

/** The part that all recorders share: sampling, masking, a bounded buffer and the counts. */
export function bufferedRecorder(
  options: BufferOptions,
  createSink: (report: (outcome: WriteResult) => void, gaps: GapLog) => Sink,
  defaultKey?: () => string,
): Recorder {
  const { sample = 1, maxBufferBytes = DEFAULT_BUFFER_BYTES, onError } = options;
  if (!(sample >= 0 && sample <= 1))
    throw wrongOption("The recorder's sample", sample, 'a number from 0 to 1');
  requirePositive("The recorder's maxBufferBytes", maxBufferBytes);
  const buffer = new LineBuffer(createRedactor(options, defaultKey), sample < 1);
  const stats: RecorderStats = { written: 0, dropped: 0, skipped: 0 };
  const flushes: { until: number; resolve: () => void }[] = [];
  const bufferFull = new Error(`the buffer of ${maxBufferBytes} bytes is full`);
  const gaps = new GapLog();
  const loneCalls = new Cache<string | undefined, true>();
  let gapTimer: NodeJS.Timeout | undefined;
  let handedBytes = 0;
  let settledBytes = 0;
  let timer: NodeJS.Timeout | undefined;
  let handing: Promise<void> | undefined;
  let closing: Promise<void> | undefined;
  let isExiting = false;
  let isSavingNow = false;
  let isRecording = false;
  let isReporting = false;
  let hasWarned = false;

  function warn({ message }: Error): void {
    const text = `agent-pact dropped a recording: ${message}`;
    // Node prints a process warning on its next tick, which a process that is ending never has.
    if (isSavingNow) console.error(`Warning: ${text}`);
    else process.emitWarning(text);
  }

  function drop(count: number, error: Error): void {
    stats.dropped += count;
    if (isReporting) return;
    isReporting = true;
    try {
      if (onError) onError(error);
      else if (!hasWarned) warn(error);
    } catch {
      // A fault in the user's callback must not reach the agent either.
    }
    hasWarned = true;
    isReporting = false;
  }

  function dropMessage(message: TrafficMessage, error: Error, reason = error.message): void {
    gaps.addMessage(message, reason);
    handOverGapsSoon();
    drop(1, error);
  }

  function dropUnwritable(cause: unknown, message: TrafficMessage): void {
    const reason = 'a message cannot be written as JSON';
    // The cause may quote the message, so it stays out of the recording.
    const detail = cause instanceof Error ? cause.message.split('\n')[0] : 'it threw';
    dropMessage(message, new Error(`${reason}: ${detail}`, { cause }), reason);
  }

  const sink = createSink(({ bytes, lines, error, lost }) => {
    settledBytes += bytes;
    if (error) {
      gaps.addLines(new TextDecoder().decode(lost), error.message);
      handOverGapsSoon();
      if (lines > 0) drop(lines, error);
    } else {
      stats.written += lines;
      handOverGaps();
    }
    while (flushes[0] && flushes[0].until <= settledBytes) flushes.shift()?.resolve();
  }, gaps);

  function write(batch: Batch): void {
    handedBytes += batch.bytes.length;
    sink.write(batch);
  }

  /** Masks one batch of the waiting messages, and gives it to the sink. */
  function handOver(): void {
    const batch = buffer.take(sink.batchBytes, dropUnwritable);
    if (batch.lines > 0) write(batch);
  }

  /** Gaps that the sink loses come back to the log, and are tried again. */
  function handOverGaps(): void {
    clearTimeout(gapTimer);
    gapTimer = undefined;
    if (!gaps.isEmpty) write({ bytes: gaps.take(), lines: 0 });
  }

  function handOverGapsSoon(): void {
    if (!closing) gapTimer ??= setTimeout(handOverGaps, GAPS_AFTER_MS).unref();
  }

  /** Hands over what waits now, in slices between which the agent's own work goes on. */
  async function handOverInSlices(): Promise<void> {
    for (const until = buffer.added; buffer.taken < until;) {
      await nextTurn();
      const end = performance.now() + SLICE_MS;
      // A short pause is better than lost messages, so a filling buffer makes the slice longer.
      const goesOn = (): boolean => performance.now() < end || buffer.bytes > maxBufferBytes / 2;
      while (buffer.taken < until && goesOn()) handOver();
    }
  }

  function handOverSoon(): void {
    clearTimeout(timer);
    timer = undefined;
    handing ??= handOverInSlices().then(() => {
      handing = undefined;
      if (buffer.bytes > 0) schedule();
    });
  }

  function schedule(): void {
    if (handing) return;
    if (buffer.bytes >= Math.min(sink.batchBytes, maxBufferBytes / 2)) handOverSoon();
    else timer ??= setTimeout(handOverSoon, FLUSH_AFTER_MS).unref();
  }

  function saveNow(isFinal: boolean): void {
    // A loss at exit may leave no gap, so it gets a warning even after an earlier one.
    if (!isExiting) hasWarned = false;
    [isExiting, isSavingNow] = [isFinal, true];
    while (buffer.bytes > 0) handOver();
    sink.writeNow();
    if (!gaps.isEmpty) {
      handOverGaps();
      sink.writeNow();
    }
    isSavingNow = isFinal;
  }
  const forgetShutdown = onShutdown(saveNow);

  /** A server may name the conversation only in its answer, which must stay with its call. */
  function sampledBy({ conversationId, callId }: TrafficMessage): string | undefined {
    if (conversationId && !loneCalls.get(callId)) return conversationId;
    if (callId) loneCalls.set(callId, true);
    return callId;
  }

  function add(message: TrafficMessage): void {
    if (sample < 1 && drawFor(sampledBy(message)) >= sample) {
      stats.skipped++;
      return;
    }
    if (closing) return drop(1, new Error('the recorder is closed'));
    const room = maxBufferBytes - (handedBytes - settledBytes) - buffer.bytes;
    if (!buffer.add(message, room)) return dropMessage(message, bufferFull);
    if (!isExiting) schedule();
  }

  async function settle(): Promise<void> {
    if (settledBytes === handedBytes) return;
    const settled = new Promise<void>((resolve) => flushes.push({ until: handedBytes, resolve }));
    sink.hold?.(settled);
    await settled;
  }

  async function flush(): Promise<void> {
    for (const until = buffer.added; buffer.taken < until;) {
      handOverSoon();
      await handing;
    }
    await settle();
    handOverGaps();
    await settle();
  }

  return {
    record(message) {
      if (isRecording)
        return dropMessage(message, new Error('a getter of one message recorded another'));
      isRecording = true;
      try {
        add(message);
      } catch (cause) {
        dropUnwritable(cause, message);
      }
      if (isExiting) saveNow(true);
      isRecording = false;
    },
    flush,
    close() {
      clearTimeout(timer);
      return (closing ??= flush()
        .then(() => sink.close())
        .then(forgetShutdown));
    },
    stats: () => ({ ...stats }),
  };
}
