import type { Readable } from 'node:stream';
import { SenderFault } from './sender.ts';

const MAX_MESSAGE_MIB = 64;
export const MAX_MESSAGE_BYTES = MAX_MESSAGE_MIB * 2 ** 20;

/** All that a sender writes, unless that passes the limit. */
export async function readBody(stream: Readable): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_MESSAGE_BYTES) {
      throw new SenderFault(`it is larger than the limit of ${MAX_MESSAGE_MIB} MiB.`);
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
