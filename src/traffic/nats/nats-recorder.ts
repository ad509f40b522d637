import {
  MessageChannel,
  type MessagePort,
  receiveMessageOnPort,
  Worker,
} from 'node:worker_threads';
import { refuseUnknownOptions, requirePositive } from '../../support/options.ts';
import {
  BUFFER_OPTIONS,
  bufferedRecorder,
  type BufferOptions,
  type WriteResult,
  type Sink,
} from '../sinks/buffered-recorder.ts';
import type { Batch } from '../sinks/line-buffer.ts';
import type { Recorder } from '../sinks/recorder.ts';
import { type NatsOptions, parseServers } from './connect.ts';
import type { StreamTarget } from './stream-writer.ts';
import { requireStreamName } from './streams.ts';
import { workerFile } from '../../support/on-demand.cjs';

const DEFAULT_STREAM_BYTES = 2 ** 30;
const MAX_WAIT_AT_EXIT_MS = 5000;
const TOO_SLOW_AT_EXIT = 'NATS had not taken them 5 s after the process began to exit';

export interface NatsRecorderOptions extends BufferOptions, NatsOptions {
  /** The JetStream stream. It is created if it does not exist. Default `TRAFFIC`. */
  stream?: string | undefined;
  /** The size of a stream that the recorder creates; the oldest messages go. Default 1 GiB. */
  maxStreamBytes?: number | undefined;
}

export interface WriterData {
  target: StreamTarget;
  /** Takes a Batch, and answers each with its list of WriteResult. */
  port: MessagePort;
  /** Counts the answers, so that a thread which cannot run its event loop can wait for one. */
  answers: Int32Array;
  /** So many batches, from the first, are no longer to be sent. */
  givenUp: Int32Array;
}

/**
 * The connection lives in a thread of its own. So it does not keep the agent's process alive, and
 * it can still publish while that process is exiting.
 */
class NatsSink implements Sink {
  readonly batchBytes = 256 * 1024;
  readonly #report: (outcome: WriteResult) => void;
  readonly #port: MessagePort;
  readonly #worker: Worker;
  readonly #answers = new Int32Array(new SharedArrayBuffer(4));
  readonly #givenUp = new Int32Array(new SharedArrayBuffer(4));
  readonly #unanswered: Batch[] = [];
  #posted = 0;
  #answered = 0;
  #failure: Error | undefined;
  #holds = 0;

  constructor(target: StreamTarget, report: (outcome: WriteResult) => void) {
    const { port1, port2: port } = new MessageChannel();
    const workerData: WriterData = { target, port, answers: this.#answers, givenUp: this.#givenUp };
    const file = workerFile('nats-writer');
    this.#report = report;
    this.#port = port1.on('message', (outcomes: WriteResult[]) => this.#settle(outcomes));
    this.#worker = new Worker(file, { workerData, transferList: [port], execArgv: [] });
    this.#worker.on('error', (error) => this.#fail(error)).unref();
    this.#port.unref();
  }

  write(batch: Batch): void {
    this.#unanswered.push(batch);
    if (this.#failure) return this.#fail(this.#failure);
    this.#posted++;
    this.#port.postMessage(batch);
  }

  writeNow(): void {
    const deadline = performance.now() + MAX_WAIT_AT_EXIT_MS;
    while (this.#unanswered.length > 0 && performance.now() < deadline) {
      const seen = Atomics.load(this.#answers, 0);
      const answer = receiveMessageOnPort(this.#port);
      if (answer) this.#settle(answer.message as WriteResult[]);
      else Atomics.wait(this.#answers, 0, seen, deadline - performance.now());
    }
    // The thread skips what is left, so that the gap which tells of the loss is sent next.
    Atomics.store(this.#givenUp, 0, this.#posted);
    this.#loseUnanswered(new Error(TOO_SLOW_AT_EXIT));
  }

  hold(settled: Promise<void>): void {
    if (this.#holds++ === 0) this.#worker.ref();
    void settled.then(() => --this.#holds === 0 && this.#worker.unref());
  }

  async close(): Promise<void> {
    await this.#worker.terminate();
    this.#port.close();
  }

  #settle(outcomes: WriteResult[]): void {
    const isGivenUp = ++this.#answered <= Atomics.load(this.#givenUp, 0);
    if (!isGivenUp && this.#unanswered.shift())
      for (const outcome of outcomes) this.#report(outcome);
  }

  #fail(error: Error): void {
    this.#failure = error;
    this.#loseUnanswered(error);
  }

  #loseUnanswered(error: Error): void {
    for (const { bytes: lost, lines } of this.#unanswered.splice(0)) {
      this.#report({ bytes: lost.length, lines, error, lost });
    }
  }
}

/** A recorder that writes to a NATS JetStream stream. While NATS is away, it counts drops. */
export function createNatsRecorder(options: NatsRecorderOptions = {}): Recorder {
  const { url, credsFile, caFile, stream = 'TRAFFIC' } = options;
  const { maxStreamBytes = DEFAULT_STREAM_BYTES } = options;
  parseServers(url);
  requireStreamName(stream);
  requirePositive("The recorder's maxStreamBytes", maxStreamBytes);
  const target = { url, credsFile, caFile, stream, maxStreamBytes };
  refuseUnknownOptions('createNatsRecorder', options, [...Object.keys(target), ...BUFFER_OPTIONS]);
  return bufferedRecorder(options, (report) => new NatsSink(target, report));
}
