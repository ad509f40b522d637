// Finds the blocks and checksums of a Zstandard stream, by the layout in RFC 8878.

const SKIP_STEP_BYTES = 1024 * 1024;
const REPEATED_BYTE_BLOCK = 1;

/** How many bytes of a frame's header follow its descriptor. */
function restOfHeader(descriptor: number): number {
  const isOneSegment = (descriptor & 0x20) !== 0;
  const window = isOneSegment ? 0 : 1;
  const dictionaryId = [0, 1, 2, 4][descriptor & 3]!;
  const contentSize = [isOneSegment ? 1 : 0, 2, 4, 8][descriptor >> 6]!;
  return window + dictionaryId + contentSize;
}

/**
 * Yields each block of a frame, the first with the frame's header, and then the frame's end. That
 * is its checksum, or empty if it has none. One block expands to at most 128 KiB.
 */
export async function* zstdParts(
  input: AsyncIterable<Buffer>,
): AsyncGenerator<{ bytes: Buffer; isFrameEnd: boolean }> {
  const source = input[Symbol.asyncIterator]();
  let waiting = Buffer.alloc(0);
  async function has(length: number): Promise<boolean> {
    for (let next; waiting.length < length && !(next = await source.next()).done;) {
      waiting = Buffer.concat([waiting, next.value]);
    }
    return waiting.length >= length;
  }
  async function take(length: number): Promise<Buffer> {
    if (!(await has(length))) throw new Error('unexpected end of file');
    const bytes = waiting.subarray(0, length);
    waiting = waiting.subarray(length);
    return bytes;
  }

  try {
    while (await has(1)) {
      const magic = await take(4);
      const isSkippable = magic.readUInt32LE() >>> 4 === 0x184d2a5;
      if (isSkippable) {
        for (let left = (await take(4)).readUInt32LE(); left > 0; left -= SKIP_STEP_BYTES) {
          await take(Math.min(left, SKIP_STEP_BYTES));
        }
        continue;
      }
      const descriptor = (await take(1))[0]!;
      const header = [magic, Buffer.of(descriptor), await take(restOfHeader(descriptor))];
      for (let isLast = false; !isLast;) {
        const blockHeader = await take(3);
        const bits = blockHeader.readUIntLE(0, 3);
        isLast = (bits & 1) === 1;
        const content = await take(((bits >> 1) & 3) === REPEATED_BYTE_BLOCK ? 1 : bits >> 3);
        const bytes = Buffer.concat([...header.splice(0), blockHeader, content]);
        yield { bytes, isFrameEnd: false };
      }
      const hasChecksum = (descriptor & 4) !== 0;
      yield { bytes: await take(hasChecksum ? 4 : 0), isFrameEnd: true };
    }
  } finally {
    await source.return?.();
  }
}
