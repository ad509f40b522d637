import { listRecordings } from './list-recordings.ts';
import type { LogMapping } from './log-mapping.ts';
import {
  type ParsedLine,
  parseLines,
  type RecordedMessage,
  type Unreadable,
} from './parse-line.ts';
import { readMessageLines } from './read-chunks.ts';

export interface UnreadableLines {
  count: number;
  /** The first few. */
  first: (Unreadable & { file: string; line: number })[];
}

const MAX_LISTED = 10;

/** Streams every message of these files and folders to `visit`, and returns the lines that were none. */
export async function forEachMessage(
  paths: readonly string[],
  mapping: LogMapping | undefined,
  visit: (message: RecordedMessage, file: string, line: number) => void,
): Promise<UnreadableLines> {
  const unreadable: UnreadableLines = { count: 0, first: [] };
  for (const recording of listRecordings(paths)) {
    const { file } = recording;
    let line = 0;
    const take = (read: ParsedLine): void => {
      line++;
      if (!read || 'gap' in read) return;
      if (!('reason' in read)) visit(read, file, line);
      else if (unreadable.count++ < MAX_LISTED) unreadable.first.push({ ...read, file, line });
    };
    for await (const chunk of readMessageLines(recording)) {
      if ('reason' in chunk) take(chunk);
      else parseLines(chunk, mapping, take);
    }
  }
  return unreadable;
}
