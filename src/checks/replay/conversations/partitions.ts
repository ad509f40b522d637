import { sum } from '../../../support/lists.ts';
import { viewOf } from '../../conversation/hash.ts';
import { keyAt, NotedTurn, type RecordReading, sizeAt } from './records.ts';
import { type Block, readBlock } from './spool.ts';

/** How much of a partition is in memory at a time, and so the most that can belong together. */
export const MAX_SET_BYTES = 24 * 2 ** 20;
const TOO_LARGE = -1;

export interface SetVisitor {
  /** All records with one key. They are valid during the call. */
  onSet(turns: NotedTurn[]): void;
  /** One record of a set that is too large. */
  onPastLimit(turn: NotedTurn): void;
}

/** Reads partitions, and keeps its memory for the next. */
export class PartitionReader {
  readonly #reading: RecordReading;
  #bytes = Buffer.alloc(0);

  constructor(reading: RecordReading) {
    this.#reading = reading;
  }

  read(blocks: readonly Block[], visitor: SetVisitor): void {
    const size = sum(blocks, ({ length }) => length);
    if (this.#bytes.length < Math.min(size, MAX_SET_BYTES))
      this.#bytes = Buffer.allocUnsafeSlow(Math.min(2 * size, MAX_SET_BYTES));
    if (size > MAX_SET_BYTES) return this.#readInPasses(blocks, visitor);
    let length = 0;
    for (const block of blocks) {
      readBlock(block, this.#bytes, length);
      length += block.length;
    }
    this.#visitSets(length, visitor);
  }

  #visitSets(length: number, visitor: SetVisitor): void {
    const [bytes, view] = [this.#bytes, viewOf(this.#bytes)];
    const sets = new Map<number, number[]>();
    let [lastKey, starts] = [0, [] as number[] | undefined];
    for (let at = 0; at < length; at += sizeAt(view, at)) {
      const key = keyAt(view, at);
      if (key !== lastKey) starts = sets.get((lastKey = key));
      if (starts) starts.push(at);
      else sets.set(key, (starts = [at]));
    }
    for (const set of sets.values())
      visitor.onSet(set.map((at) => new NotedTurn(bytes, view, at, this.#reading)));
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
        if (own === pass) length += bytes.copy(this.#bytes, length, at, at + sizeAt(view, at));
        else if (own === TOO_LARGE && pass === 0)
          visitor.onPastLimit(new NotedTurn(bytes, view, at, this.#reading));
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
