import type { Readable } from 'node:stream';
import { SenderFault } from './sender.ts';

const MAX_MESSAGE_MIB = 64;
export const MAX_MESSAGE_BYTES = MAX_MESSAGE_MIB * 2 ** 20;

/** All that a sender writes, unless that passes the limit. */
export function readBody(stream: Readable): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  return new Promise((resolve, reject) => {
    stream
      .on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size <= MAX_MESSAGE_BYTES) return void chunks.push(chunk);
        reject(new SenderFault(`it is larger than the limit of ${MAX_MESSAGE_MIB} MiB.`));
        stream.destroy();
      })
      .on('end', () => resolve(Buffer.concat(chunks)))
      .on('error', ({ message }) => reject(new SenderFault(`it was cut off: ${message}`)));
  });
}
