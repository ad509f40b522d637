import { listRecordings } from './list-recordings.ts';
import { readMessageLines, readTraces, tracesAmong } from './read-chunks.ts';
import type { Chunk, LinePosition, LineReader, TrafficSource } from './source.ts';

/** Feeds the chunks of one file, numbering its lines from 1, and gives their number. */
export async function feedFile(
  reader: LineReader,
  chunks: AsyncIterable<Chunk> | Iterable<Chunk>,
  { order, file }: Omit<LinePosition, 'line'>,
): Promise<number> {
  let lines = 0;
  for await (const chunk of chunks) {
    lines += await reader.feed(chunk, { order, file, line: lines + 1 });
  }
  return lines;
}

/** Files, the recordings in and below folders, and `-` for standard input. */
export function fileSource(paths: readonly string[], isMapped = false): TrafficSource {
  return {
    async read(reader) {
      const recordings = listRecordings(paths, undefined, isMapped);
      const traces = await tracesAmong(recordings);
      const next = new Map<string, LinePosition>();
      for (const [order, recording] of recordings.entries()) {
        const { file } = recording;
        if (traces.has(recording)) next.set(file, { order, file, line: 1 });
        else await feedFile(reader, readMessageLines(recording), { order, file });
      }
      for await (const [file, chunk] of readTraces([...traces])) {
        const position = next.get(file)!;
        position.line += await reader.feed(chunk, { ...position });
      }
    },
  };
}
