/** Deflate expands at most a thousandfold, so this bounds what one step can hold in memory. */
const STEP_BYTES = 32 * 1024;
const OUTPUT_BYTES = 128 * 1024;

export class DamagedGzip extends Error {}

export function isGzip(head: Uint8Array): boolean {
  return head[0] === 0x1f && head[1] === 0x8b;
}

/**
 * Yields all that can be decompressed before it throws DamagedGzip. A piped stream would discard
 * what it had buffered, and a recording that was cut off must lose nothing but its end.
 */
async function* gunzip(blocks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const { createGunzip } = await import('node:zlib');
  const stream = createGunzip({ chunkSize: OUTPUT_BYTES });
  const output: Buffer[] = [];
  let fed = 0;
  let endStep = (): void => {};
  stream.on('data', (block: Buffer) => output.push(block)).on('error', () => endStep());
  const closed = new Promise((resolve) => stream.on('close', resolve).on('close', () => endStep()));
  try {
    for await (const block of blocks) {
      fed += block.length;
      for (let start = 0; start < block.length && !stream.destroyed; start += STEP_BYTES) {
        // The next step is inflated on another thread while the caller works on this one.
        const ready = output.splice(0);
        const step = new Promise<void>((resolve) => {
          endStep = resolve;
          stream.write(block.subarray(start, start + STEP_BYTES), () => resolve());
        });
        yield* ready;
        await step;
      }
      if (stream.destroyed) break;
    }
    stream.end();
    await closed;
    yield* output;
    if (stream.errored) throw new DamagedGzip(stream.errored.message);
    // zlib stops without a word at a zero byte, such as a crash leaves before what is appended later.
    if (stream.bytesWritten < fed) throw new DamagedGzip('other bytes follow its end');
  } finally {
    stream.destroy();
  }
}

/** The blocks as they are, or decompressed if they start as gzip does. */
export async function* decompressed(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const blocks = source[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < 2) {
    const next = await blocks.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* all(): AsyncGenerator<Buffer> {
    yield head;
    yield* { [Symbol.asyncIterator]: () => blocks };
  }
  yield* isGzip(head) ? gunzip(all()) : all();
}
