import { messageOf } from '../../finding/input-error.ts';
import type { Outcome } from '../buffered-recorder.ts';
import type { Batch } from '../line-buffer.ts';
import { linesOf } from '../read/read-chunks.ts';
import { connectJetStream, type NatsOptions, type Streams } from './connect.ts';
import { ensureStream, OWN_SUBJECTS } from './streams.ts';

const PUBLISH_TIMEOUT_MS = 2000;
const PAUSE_AFTER_FAILURE_MS = 1000;
const HEADER_BYTES = 512;

export interface StreamTarget extends NatsOptions {
  stream: string;
  maxStreamBytes: number;
}

/** Publishes batches of lines to a stream, one at a time. */
export class StreamWriter {
  readonly #target: StreamTarget;
  readonly #subject: string;
  #streams: Streams | undefined;
  #failure: { error?: Error; until: number } = { until: 0 };

  constructor(target: StreamTarget) {
    this.#target = target;
    this.#subject = `${OWN_SUBJECTS}traffic.${target.stream}`;
  }

  /** Never rejects. While NATS is away, batches fail at once rather than pile up. */
  async write({ bytes, lines }: Batch): Promise<Outcome[]> {
    const lost = (): Outcome[] => [{ bytes: bytes.length, lines, error: this.#failure.error }];
    if (performance.now() < this.#failure.until) return lost();
    // JetStream drops a repeat with the same id, so a second try cannot record anything twice.
    const id = crypto.randomUUID();
    try {
      return await this.#publish(bytes, lines, id).catch(() => this.#publish(bytes, lines, id));
    } catch (cause) {
      const error = new Error(`stream ${this.#target.stream}: ${messageOf(cause)}`);
      this.#failure = { error, until: performance.now() + PAUSE_AFTER_FAILURE_MS };
      return lost();
    }
  }

  async #connect(): Promise<Streams> {
    if (this.#streams) return this.#streams;
    const { stream: name, maxStreamBytes } = this.#target;
    const streams = (this.#streams = await connectJetStream(this.#target, false));
    await ensureStream(streams, { name, subjects: [this.#subject], max_bytes: maxStreamBytes });
    return streams;
  }

  async #publish(bytes: Buffer, lines: number, id: string): Promise<Outcome[]> {
    try {
      const { connection, client } = await this.#connect();
      const limit = (connection.info?.max_payload ?? Infinity) - HEADER_BYTES;
      const parts = bytes.length <= limit ? [bytes] : [...linesOf(bytes)];
      const expect = { streamName: this.#target.stream };
      const fitting = parts.filter((part) => part.length <= limit);
      for (const [index, part] of fitting.entries()) {
        const msgID = `${id}-${index}`;
        await client.publish(this.#subject, part, { msgID, expect, timeout: PUBLISH_TIMEOUT_MS });
      }
      const tooLarge = parts.length - fitting.length;
      const written = { bytes: bytes.length, lines: lines - tooLarge };
      if (tooLarge === 0) return [written];
      const error = new Error("a message is larger than the NATS server's max_payload");
      return [{ bytes: 0, lines: tooLarge, error }, written];
    } catch (error) {
      await this.#streams?.connection.close();
      this.#streams = undefined;
      throw error;
    }
  }
}
