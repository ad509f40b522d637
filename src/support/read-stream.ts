import type { Readable } from 'node:stream';

/**
 * All that a stream gives, or `undefined` as soon as that passes `maxMiB`. The stream is then left
 * open, so that a server can still answer on its socket; a client destroys it.
 */
export function readWithin(stream: Readable, maxMiB: number): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    function take(chunk: Buffer): void {
      size += chunk.length;
      if (size <= maxMiB * 2 ** 20) return void chunks.push(chunk);
      stream.off('data', take);
      chunks.length = 0;
      resolve(undefined);
    }
    stream
      .on('data', take)
      .on('end', () => resolve(Buffer.concat(chunks)))
      .on('error', reject);
  });
}
