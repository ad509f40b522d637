import { InputError } from '../../support/input-error.ts';
import { sum } from '../../support/lists.ts';
import type { Recording } from '../../traffic/sources/list-recordings.ts';
import type { ByteRange } from '../../traffic/sources/read-chunks.ts';

/** Small enough that threads finish together, large enough that handing one out costs nothing. */
const PART_BYTES = 4 * 2 ** 20;

/** Share `index` of `count`, from 1. */
export interface Shard {
  index: number;
  count: number;
}

/** A recording, or a range of its bytes, that one thread reads from start to end. */
export interface RecordingSlice {
  recording: Recording;
  /** The position of the recording among all of them. */
  order: number;
  range?: ByteRange;
}

export function bytesOf({ recording, range }: RecordingSlice): number {
  return range ? range.end - range.start : (recording.size ?? 0);
}

/**
 * The slices of one shard, in order. The recordings lie end to end and each shard takes an equal
 * stretch of their bytes. A compressed file cannot be cut, and goes to the shard with its middle.
 */
export function slicesOf(recordings: readonly Recording[], shard?: Shard): RecordingSlice[] {
  const { index, count } = shard ?? { index: 1, count: 1 };
  const piped = recordings.find(({ size }) => size === undefined);
  if (piped && count > 1) {
    throw new InputError(`${piped.file}: a pipe cannot be split into shards. Give files instead.`);
  }
  const total = sum(recordings, ({ size = 0 }) => size);
  const border = (shards: number): number => Math.floor((total * shards) / count);
  let offset = 0;
  return recordings.flatMap((recording, order): RecordingSlice[] => {
    const { size = 0, isSeekable } = recording;
    const [from, to] = [border(index - 1) - offset, border(index) - offset];
    offset += size;
    if (!isSeekable) {
      // A file that cannot be read has no middle.
      const isOwn = size === 0 ? index === 1 : from <= size / 2 && size / 2 < to;
      return isOwn ? [{ recording, order }] : [];
    }
    const slices: RecordingSlice[] = [];
    const end = Math.min(to, size);
    for (let start = Math.max(from, 0); start < end; start += PART_BYTES) {
      slices.push({ recording, order, range: { start, end: Math.min(start + PART_BYTES, end) } });
    }
    return slices;
  });
}
