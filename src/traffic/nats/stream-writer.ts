import { messageOf } from '../../support/input-error.ts';
import type { WriteResult } from '../sinks/buffered-recorder.ts';
import type { Batch } from '../sinks/line-buffer.ts';
import { countLines, NEWLINE } from '../../support/lines.ts';
import { connectJetStream, type NatsOptions, type JetStreamSession } from './connect.ts';
import { ensureStream, OWN_SUBJECTS } from './streams.ts';

const PUBLISH_TIMEOUT_MS = 2000;
const PAUSE_AFTER_FAILURE_MS = 1000;
/** What the headers of a publication take, besides the stream's name. They count towards the limits. */
const HEADER_BYTES = 100;

const TOO_LARGE =
  "a message is larger than the NATS server's max_payload or the stream's max_msg_size";

export interface StreamTarget extends NatsOptions {
  stream: string;
  maxStreamBytes: number;
}

/** A batch on its way. What lies before `done` has its outcome, and is not sent again. */
interface Delivery extends Batch {
  /** JetStream drops a repeat with the same id, so a second try cannot record anything twice. */
  id: string;
  done: number;
  outcomes: WriteResult[];
}

function settle(delivery: Delivery, end: number, error?: Error): void {
  const part = delivery.bytes.subarray(delivery.done, end);
  // A batch of no messages holds gaps.
  const lines = delivery.lines && countLines(part);
  delivery.outcomes.push({ bytes: part.length, lines, error, lost: error && part });
  delivery.done = end;
}

/** Publishes batches of lines to a stream, one at a time. */
export class StreamWriter {
  readonly #target: StreamTarget;
  readonly #subject: string;
  #link: { session: JetStreamSession; maxBytes: number } | undefined;
  #failure: { error: Error; until: number; wasSlow: boolean } | undefined;

  constructor(target: StreamTarget) {
    this.#target = target;
    this.#subject = `${OWN_SUBJECTS}traffic.${target.stream}`;
  }

  /** Never rejects. While NATS is away, batches fail at once rather than pile up. */
  async write(batch: Batch): Promise<WriteResult[]> {
    const delivery: Delivery = { ...batch, id: crypto.randomUUID(), done: 0, outcomes: [] };
    const began = performance.now();
    const { until = 0, wasSlow } = this.#failure ?? {};
    // For gaps it may be the last chance, so they are tried unless that would hold up the process.
    if (began >= until || (batch.lines === 0 && !wasSlow)) {
      try {
        await this.#publish(delivery).catch(() => this.#publish(delivery));
        this.#failure = undefined;
      } catch (cause) {
        const error = new Error(`stream ${this.#target.stream}: ${messageOf(cause)}`);
        const now = performance.now();
        const wasSlow = now - began > PAUSE_AFTER_FAILURE_MS;
        this.#failure = { error, until: now + PAUSE_AFTER_FAILURE_MS, wasSlow };
      }
    }
    if (this.#failure) settle(delivery, batch.bytes.length, this.#failure.error);
    return delivery.outcomes;
  }

  async #connect(): Promise<{ session: JetStreamSession; maxBytes: number }> {
    const { stream: name, maxStreamBytes } = this.#target;
    const session = await connectJetStream(this.#target, false);
    try {
      const wanted = { name, subjects: [this.#subject], max_bytes: maxStreamBytes };
      const { config } = await ensureStream(session, wanted);
      // A limit that is not set is -1.
      const limits = [session.connection.info?.max_payload ?? -1, config.max_msg_size];
      const maxBytes =
        Math.min(...limits.filter((limit) => limit > 0)) - HEADER_BYTES - name.length;
      return { session, maxBytes };
    } catch (error) {
      await session.connection.close();
      throw error;
    }
  }

  /** Sends as many whole lines at a time as the server and the stream take. */
  async #publish(delivery: Delivery): Promise<void> {
    const { session, maxBytes } = (this.#link ??= await this.#connect());
    const { bytes, id } = delivery;
    const options = { expect: { streamName: this.#target.stream }, timeout: PUBLISH_TIMEOUT_MS };
    try {
      while (delivery.done < bytes.length) {
        const start = delivery.done;
        const end = bytes.lastIndexOf(NEWLINE, Math.max(0, start + maxBytes - 1)) + 1;
        if (end > start) {
          const part = bytes.subarray(start, end);
          await session.client.publish(this.#subject, part, {
            ...options,
            msgID: `${id}-${start}`,
          });
          settle(delivery, end);
        } else settle(delivery, bytes.indexOf(NEWLINE, start) + 1, new Error(TOO_LARGE));
      }
    } catch (error) {
      this.#link = undefined;
      await session.connection.close();
      throw error;
    }
  }
}
