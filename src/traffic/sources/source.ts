import type { Eventually } from '../../support/eventually.ts';
import type { Unreadable } from './parse-line.ts';

/** Whole lines, valid until the next chunk is asked for; or one line that cannot be had. */
export type Chunk = Buffer | Unreadable;

export interface LinePosition {
  /** Where `file` comes in its source. */
  order: number;
  /** A path, or what else the source calls a run of lines. */
  file: string;
  line: number;
  /** The time of its message, once that has been read. */
  time?: number | undefined;
}

/** Whoever takes a source's lines: replay's engine, or the parser behind infer and evidence. */
export interface LineReader {
  /** Takes lines, the first of which is at `first`, and gives their number. One call at a time. */
  feed(chunk: Chunk, first: LinePosition): Eventually<number>;
  /** A source that may run long calls it now and then, so that what was found so far can be shown. */
  checkpoint?(): void;
}

/** Where traffic comes from. A source gives lines of a recording, whatever it reads them from. */
export interface TrafficSource {
  /** Feeds each line once, in order. A source that is followed goes on until it is stopped. */
  read(reader: LineReader): Promise<void>;
}

/** A source, or the paths of files and folders, with `-` for standard input. */
export type Traffic = TrafficSource | string | readonly string[];
