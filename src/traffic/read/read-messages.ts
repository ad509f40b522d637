import { listRecordings } from './list-recordings.ts';
import type { LogMapping } from './log-mapping.ts';
import { parseLine, type RecordedMessage, type Unreadable } from './parse-line.ts';
import { linesOf, readChunks } from './read-chunks.ts';

export type ReadLine = (RecordedMessage | Unreadable) & { file: string; line: number };

/** Streams every message of these files and folders, and every line that is none, with its place. */
export async function* readMessages(
  paths: readonly string[],
  mapping?: LogMapping,
): AsyncGenerator<ReadLine> {
  for (const recording of listRecordings(paths)) {
    const { file } = recording;
    let line = 0;
    for await (const chunk of readChunks(recording)) {
      if ('reason' in chunk) {
        yield { ...chunk, file, line: ++line };
        continue;
      }
      for (const bytes of linesOf(chunk)) {
        const read = parseLine(bytes, mapping);
        line++;
        if (read) yield { ...read, file, line };
      }
    }
  }
}
