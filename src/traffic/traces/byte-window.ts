import { countLines } from '../../support/lines.ts';

const FIRST_BYTES = 2 ** 20;

/** The bytes of a stream that have been read and not yet used. */
export class ByteWindow {
  /** Valid until the next `readMore`. */
  bytes: Buffer = Buffer.alloc(0);
  hasEnded = false;
  /** Why the stream ended early. What came before that is still to be used. */
  failure: unknown;
  #memory: Buffer = Buffer.allocUnsafeSlow(FIRST_BYTES);
  #start = 0;
  /** The lines that ended before `#memory` starts, and in it before `#counted`. */
  #lines = 0;
  #counted = 0;
  readonly #blocks: AsyncIterator<Buffer>;
  readonly #isText: boolean;

  constructor(blocks: AsyncIterable<Buffer>, isText: boolean) {
    this.#blocks = blocks[Symbol.asyncIterator]();
    this.#isText = isText;
  }

  /** The line on which `bytes` start. */
  get line(): number {
    this.#countLines();
    return this.#lines + 1;
  }

  #countLines(): void {
    if (this.#isText) this.#lines += countLines(this.#memory.subarray(this.#counted, this.#start));
    this.#counted = this.#start;
  }

  drop(length: number): void {
    if (length === 0) return;
    this.#start += length;
    this.bytes = this.bytes.subarray(length);
  }

  /** False if the stream has ended. */
  async readMore(): Promise<boolean> {
    if (this.hasEnded) return false;
    const next = await this.#blocks.next().catch((error: unknown) => void (this.failure = error));
    if (!next || next.done) {
      this.hasEnded = true;
      return false;
    }
    const length = this.bytes.length + next.value.length;
    if (this.#start + length > this.#memory.length) {
      this.#countLines();
      if (2 * length > this.#memory.length) this.#memory = Buffer.allocUnsafeSlow(2 * length);
      this.bytes.copy(this.#memory);
      this.#start = this.#counted = 0;
    }
    next.value.copy(this.#memory, this.#start + this.bytes.length);
    this.bytes = this.#memory.subarray(this.#start, this.#start + length);
    return true;
  }

  /** Reads until `bytes` are so long, if the stream is. */
  async fill(length: number): Promise<void> {
    while (this.bytes.length < length && (await this.readMore()));
  }

  /** Where `text` comes next, or -1 if not within `limit` bytes. */
  async find(text: string, limit: number): Promise<number> {
    for (let from = 0; ;) {
      const at = this.bytes.subarray(0, limit).indexOf(text, from);
      from = Math.max(0, this.bytes.length - text.length);
      if (at >= 0 || this.bytes.length >= limit || !(await this.readMore())) return at;
    }
  }

  async close(): Promise<void> {
    await this.#blocks.return?.();
  }
}
