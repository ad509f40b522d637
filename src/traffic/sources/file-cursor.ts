// Keeps the place in a file that grows, and finds it again in a copy.

import { createHash, type Hash } from 'node:crypto';
import { readSync } from 'node:fs';
import { NEWLINE } from '../../support/lines.ts';
import type { Recording } from './list-recordings.ts';
import { readMessageLines } from './read-chunks.ts';

const BLOCK_BYTES = 256 * 1024;
/** So much of what was read last must still be in its place, or the file was overwritten. */
const TAIL_BYTES = 256;

/** How far the lines of one file have been fed. */
export class Cursor {
  lines = 0;
  bytes = 0;
  tail = Buffer.alloc(0);
  readonly hash: Hash = createHash('sha256');

  pass(block: Buffer): void {
    this.bytes += block.length;
    this.hash.update(block);
    this.tail = Buffer.concat([this.tail, block.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
  }
}

export function readAt(descriptor: number, position: number, length: number): Buffer {
  const block = Buffer.allocUnsafe(length);
  return block.subarray(0, readSync(descriptor, block, 0, length, position));
}

/** Where the last whole line after `start` ends. */
export function endOfLines(descriptor: number, start: number, size: number): number {
  for (let end = size; end > start; end -= BLOCK_BYTES) {
    const from = Math.max(start, end - BLOCK_BYTES);
    const newline = readAt(descriptor, from, end - from).lastIndexOf(NEWLINE);
    if (newline >= 0) return from + newline + 1;
  }
  return start;
}

export async function* blocksUpTo(
  descriptor: number,
  cursor: Cursor,
  end: number,
): AsyncGenerator<Buffer> {
  while (cursor.bytes < end) {
    const block = readAt(descriptor, cursor.bytes, Math.min(BLOCK_BYTES, end - cursor.bytes));
    if (block.length === 0) return;
    cursor.pass(block);
    yield block;
  }
}

/** The furthest of these cursors whose lines are the very ones that the recording begins with. */
export async function cursorContinuedBy(
  recording: Recording,
  cursors: readonly Cursor[],
): Promise<Cursor | undefined> {
  const waiting = cursors.toSorted((a, b) => a.bytes - b.bytes);
  if (waiting.length === 0) return undefined;
  const read = new Cursor();
  let found: Cursor | undefined;
  for await (let chunk of readMessageLines(recording)) {
    if ('reason' in chunk) continue;
    while (waiting[0] && waiting[0].bytes <= read.bytes + chunk.length) {
      const cursor = waiting.shift()!;
      const length = cursor.bytes - read.bytes;
      read.pass(chunk.subarray(0, length));
      chunk = chunk.subarray(length);
      if (read.hash.copy().digest().equals(cursor.hash.copy().digest())) found = cursor;
    }
    if (waiting.length === 0) break;
    read.pass(chunk);
  }
  return found;
}
