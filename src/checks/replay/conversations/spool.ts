// The messages of a conversation may lie anywhere in the traffic. So each is stored as a record in
// the partition that its key picks, and the partitions are judged one at a time afterwards.

import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError, messageOf } from '../../../support/input-error.ts';
import { viewOf } from '../../conversation/hash.ts';

/** For each of the two rounds. The same in every run, since the first ones serve as a sample. */
export const PARTITIONS = 128;
const [FIRST_BLOCK_BYTES, BLOCK_BYTES] = [1024, 32 * 1024];
/** What a thread keeps in memory before it turns to a temporary file. */
const KEPT_BYTES = 4 * 2 ** 20;

/** Whole records. All threads can read a descriptor, as long as the one that opened it runs. */
export type Block = Uint8Array | { descriptor: number; position: number; length: number };

/** Records are appended to it in place. */
export interface OpenBlock {
  bytes: Buffer;
  view: DataView;
  length: number;
}

function openBlock(size: number): OpenBlock {
  const bytes = Buffer.allocUnsafeSlow(size);
  return { bytes, view: viewOf(bytes), length: 0 };
}

export class Spool {
  readonly #open: (OpenBlock | undefined)[] = Array.from({ length: 2 * PARTITIONS });
  #blocks: Block[][] = [];
  #keptBytes = 0;
  #file: { descriptor: number; length: number } | undefined;

  /** A block with room for `size` more bytes. */
  roomIn(partition: number, size: number): OpenBlock {
    const open = this.#open[partition];
    if (open && open.length + size <= open.bytes.length) return open;
    if (open) this.#close(partition, open);
    const wanted = Math.max(size, open ? BLOCK_BYTES : FIRST_BLOCK_BYTES);
    return (this.#open[partition] = open?.bytes.length === wanted ? open : openBlock(wanted));
  }

  /** The blocks of each partition, since the last call. */
  take(): Block[][] {
    for (const [partition, open] of this.#open.entries()) if (open) this.#close(partition, open);
    // Once there is a file, the memory is better spent on reading it.
    if (this.#file) this.#open.fill(undefined);
    const blocks = this.#file
      ? this.#blocks.map((own) =>
          own.map((block) => (block instanceof Uint8Array ? this.#write(block) : block)),
        )
      : this.#blocks;
    [this.#blocks, this.#keptBytes] = [[], 0];
    return blocks;
  }

  /** Gives up its file, if it has one. */
  close(): void {
    if (this.#file) closeSync(this.#file.descriptor);
    this.#file = undefined;
  }

  #close(partition: number, open: OpenBlock): void {
    if (open.length === 0) return;
    const records = open.bytes.subarray(0, open.length);
    this.#keptBytes += open.length;
    const block = this.#keptBytes > KEPT_BYTES ? this.#write(records) : new Uint8Array(records);
    (this.#blocks[partition] ??= []).push(block);
    open.length = 0;
  }

  #write(records: Uint8Array): Block {
    try {
      if (!this.#file) {
        // It may hold bodies, so it loses its name at once, and is gone however the process ends.
        const path = join(tmpdir(), `agent-pact-${crypto.randomUUID()}`);
        this.#file = { descriptor: openSync(path, 'wx+', 0o600), length: 0 };
        unlinkSync(path);
      }
      const { descriptor, length: position } = this.#file;
      writeFileSync(descriptor, records);
      this.#file.length += records.length;
      return { descriptor, position, length: records.length };
    } catch (cause) {
      throw new InputError(
        `The conversations of so much traffic need room in ${tmpdir()}: ${messageOf(cause)}. Set TMPDIR to another folder.`,
        { cause },
      );
    }
  }
}

export function readBlock(block: Block, into: Buffer, at: number): void {
  if (block instanceof Uint8Array) into.set(block, at);
  else readSync(block.descriptor, into, at, block.length, block.position);
}
