import type { Readable } from 'node:stream';
import { readWithin } from '../../../support/read-stream.ts';
import { SenderFault } from './sender.ts';

const MAX_MESSAGE_MIB = 64;
export const MAX_MESSAGE_BYTES = MAX_MESSAGE_MIB * 2 ** 20;

/** All that a sender writes, unless that passes the limit. */
export async function readBody(stream: Readable): Promise<Buffer> {
  const bytes = await readWithin(stream, MAX_MESSAGE_MIB).catch((cause: Error) => {
    throw new SenderFault(`it was cut off: ${cause.message}`, { cause });
  });
  if (bytes) return bytes;
  stream.destroy();
  throw new SenderFault(`it is larger than the limit of ${MAX_MESSAGE_MIB} MiB.`);
}
