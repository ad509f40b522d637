import { messageOf } from '../../support/input-error.ts';
import { zstdParts } from './zstd-parts.ts';

/** Deflate expands at most a thousandfold, so this bounds what one step can hold in memory. */
const STEP_BYTES = 32 * 1024;
const OUTPUT_BYTES = 128 * 1024;

type Blocks = AsyncIterable<Buffer>;

/** Its message reads on from the place where the data ends. */
export class DamagedData extends Error {
  constructor(format: string, cause: unknown) {
    super(`is where the ${format} data breaks off (${messageOf(cause)})`);
  }
}

/**
 * Yields all that can be decompressed before it throws DamagedData. A piped stream would discard
 * what it had buffered, and a recording that was cut off must lose nothing but its end.
 */
async function* gunzip(blocks: Blocks): AsyncGenerator<Buffer> {
  const { createGunzip } = process.getBuiltinModule('node:zlib');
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
    if (stream.errored) throw new DamagedData('gzip', stream.errored);
    // zlib stops without a word at a zero byte, such as a crash leaves before what is appended later.
    if (stream.bytesWritten < fed)
      throw new DamagedData('gzip', new Error('other bytes follow its end'));
  } finally {
    stream.destroy();
  }
}

/** The decoder ignores checksums, so they are compared here. */
async function* unzstd(blocks: Blocks): AsyncGenerator<Buffer> {
  const { Decompress } = await import('fzstd');
  const xxhash = await (await import('xxhash-wasm')).default();
  const output: Buffer[] = [];
  let hash = xxhash.create64();
  const stream = new Decompress((block) => {
    hash.update(block);
    output.push(Buffer.from(block));
  });
  try {
    for await (const { bytes, isFrameEnd } of zstdParts(blocks)) {
      stream.push(bytes, isFrameEnd);
      yield* output.splice(0);
      if (!isFrameEnd) continue;
      if (bytes.length > 0 && bytes.readUInt32LE() !== Number(hash.digest() & 0xffffffffn))
        throw new Error('its checksum is wrong');
      hash = xxhash.create64();
    }
  } catch (error) {
    throw new DamagedData('Zstandard', error);
  }
}

async function* unxz(blocks: Blocks): AsyncGenerator<Buffer> {
  const { XzReadableStream } = (await import('xz-decompress')).default;
  async function* copies(): AsyncGenerator<Uint8Array> {
    for await (const block of blocks) if (block.length > 0) yield new Uint8Array(block);
  }
  const input = copies();
  try {
    for await (const block of new XzReadableStream(ReadableStream.from(input)))
      yield Buffer.from(block);
  } catch (error) {
    throw new DamagedData('xz', error);
  } finally {
    await input.return(undefined);
  }
}

/** By their first bytes, in hex. A Zstandard file may begin with a frame that is to be skipped. */
const DECODERS: [start: RegExp, decode: (blocks: Blocks) => Blocks][] = [
  [/^1f8b/, gunzip],
  [/^(?:28b52ffd|5.2a4d18)/, unzstd],
  [/^fd377a585a00/, unxz],
];
const SIGNATURE_BYTES = 6;

export function decoderFor(head: Buffer): ((blocks: Blocks) => Blocks) | undefined {
  const signature = head.toString('hex', 0, SIGNATURE_BYTES);
  return DECODERS.find(([start]) => start.test(signature))?.[1];
}

/** Reads ahead until the head is long enough, and gives it with all the blocks from the start. */
export async function peek(
  source: Blocks,
  length: number,
): Promise<{ head: Buffer; blocks: Blocks }> {
  const rest = source[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  let failure: { error: unknown } | undefined;
  try {
    for (let next; head.length < length && !(next = await rest.next()).done;) {
      head = Buffer.concat([head, next.value]);
    }
  } catch (error) {
    // What came before the failure is still handed on.
    failure = { error };
  }
  async function* blocks(): AsyncGenerator<Buffer> {
    try {
      yield head;
      if (failure) throw failure.error;
      yield* { [Symbol.asyncIterator]: () => rest };
    } finally {
      await rest.return?.();
    }
  }
  return { head, blocks: blocks() };
}

/** The blocks as they are, or decompressed if they start as gzip, Zstandard or xz do. */
export async function* decompressed(source: Blocks): AsyncGenerator<Buffer> {
  const { head, blocks } = await peek(source, SIGNATURE_BYTES);
  yield* decoderFor(head)?.(blocks) ?? blocks;
}
