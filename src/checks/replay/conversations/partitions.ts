import { sum } from '../../../support/lists.ts';
import { viewOf } from '../../conversation/hash.ts';
import { bytes as memory, MEMORY_BYTES, view as memoryView } from '../scan/memory.ts';
import { HEADER_BYTES, keyAt, StoredTurn, type RecordReading, sizeAt } from './records.ts';
import { type Block, readBlock } from './spool.ts';

/** How much of a partition is in memory at a time, and so the most that can belong together. */
const MAX_SET_BYTES = MEMORY_BYTES;
const TOO_LARGE = -1;
const NONE = -1;

export interface SetVisitor {
  reading: RecordReading;
  /** All records with one key. They are valid during the call. */
  onSet(turns: StoredTurn[]): void;
  /** One record of a set that is too large. */
  onPastLimit(turn: StoredTurn): void;
}

/** Reads partitions into the scanner's memory, where the fields of their bodies can be picked. */
export class PartitionReader {
  #lasts = new Int32Array();
  #earlier = new Int32Array();

  read(blocks: readonly Block[], visitor: SetVisitor): void {
    if (sum(blocks, ({ length }) => length) > MAX_SET_BYTES)
      return this.#readInPasses(blocks, visitor);
    let length = 0;
    for (const block of blocks) {
      readBlock(block, memory, length);
      length += block.length;
    }
    this.#visitSets(length, visitor);
  }

  /** Chains the records of each key through a hash table of numbers, which makes no garbage. */
  #visitSets(length: number, visitor: SetVisitor): void {
    // No two records start within the length of a header, so that numbers them.
    const most = Math.ceil(length / HEADER_BYTES);
    const mask = 2 ** (33 - Math.clz32(most)) - 1;
    if (this.#lasts.length <= mask)
      [this.#lasts, this.#earlier] = [new Int32Array(mask + 1), new Int32Array(mask + 1)];
    const [lasts, earlier] = [this.#lasts.fill(NONE, 0, mask + 1), this.#earlier];
    const slots: number[] = [];
    for (let at = 0; at < length; at += sizeAt(memoryView, at)) {
      const key = keyAt(memoryView, at);
      let slot = Math.imul(key | 0, 0x9e3779b1) >>> Math.clz32(mask);
      while (lasts[slot] !== NONE && keyAt(memoryView, lasts[slot] as number) !== key)
        slot = (slot + 1) & mask;
      if (lasts[slot] === NONE) slots.push(slot);
      earlier[(at / HEADER_BYTES) | 0] = lasts[slot] as number;
      lasts[slot] = at;
    }
    for (const slot of slots) {
      const turns: StoredTurn[] = [];
      for (
        let at = lasts[slot] as number;
        at !== NONE;
        at = earlier[(at / HEADER_BYTES) | 0] as number
      )
        turns.push(new StoredTurn(memory, memoryView, at, visitor.reading));
      visitor.onSet(turns.reverse());
    }
  }

  /** Each pass takes as many whole sets as fit. */
  #readInPasses(blocks: readonly Block[], visitor: SetVisitor): void {
    const passOf = new Map<number, number>();
    forEachRecord(blocks, (_, view, at) => {
      const key = keyAt(view, at);
      passOf.set(key, (passOf.get(key) ?? 0) + sizeAt(view, at));
    });
    let [lastPass, filled] = [0, 0];
    for (const [key, size] of passOf) {
      if (size <= MAX_SET_BYTES && (filled += size) > MAX_SET_BYTES)
        [lastPass, filled] = [lastPass + 1, size];
      passOf.set(key, size > MAX_SET_BYTES ? TOO_LARGE : lastPass);
    }
    for (let pass = 0; pass <= lastPass; pass++) {
      let length = 0;
      forEachRecord(blocks, (bytes, view, at) => {
        const own = passOf.get(keyAt(view, at));
        if (own === pass) length += bytes.copy(memory, length, at, at + sizeAt(view, at));
        else if (own === TOO_LARGE && pass === 0)
          visitor.onPastLimit(new StoredTurn(bytes, view, at, visitor.reading));
      });
      this.#visitSets(length, visitor);
    }
  }
}

export function forEachRecord(
  blocks: readonly Block[],
  visit: (bytes: Buffer, view: DataView, at: number) => void,
): void {
  let bytes = Buffer.alloc(0);
  for (const block of blocks) {
    if (bytes.length < block.length) bytes = Buffer.allocUnsafeSlow(block.length);
    readBlock(block, bytes, 0);
    const view = viewOf(bytes);
    for (let at = 0; at < block.length; at += sizeAt(view, at)) visit(bytes, view, at);
  }
}
