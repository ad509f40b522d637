import { fileSource } from './file-source.ts';
import type { LogMappings } from './log-mapping.ts';
import {
  type ParsedLine,
  parseLines,
  type RecordedMessage,
  type Unreadable,
} from './parse-line.ts';
import type { Traffic, TrafficSource } from './source.ts';

export interface UnreadableLines {
  count: number;
  /** The first few. */
  first: (Unreadable & { file: string; line: number })[];
}

const MAX_LISTED = 10;

const isSource = (traffic: Traffic): traffic is TrafficSource => 'read' in Object(traffic);

/** Streams every message to `visit`, and returns the lines that were none. */
export async function forEachMessage(
  traffic: Traffic,
  mapping: LogMappings | undefined,
  visit: (message: RecordedMessage, file: string, line: number) => void,
): Promise<UnreadableLines> {
  const unreadable: UnreadableLines = { count: 0, first: [] };
  const source = isSource(traffic) ? traffic : fileSource([traffic].flat(), !!mapping);
  await source.read({
    feed(chunk, { file, line: firstLine }) {
      function take(read: ParsedLine, index: number): void {
        if (!read || 'gap' in read) return;
        const line = firstLine + index;
        if (!('reason' in read)) visit(read, file, line);
        else if (!read.isSkipped && unreadable.count++ < MAX_LISTED)
          unreadable.first.push({ ...read, file, line });
      }
      // These readers describe traffic, so they need no number's last digits.
      if (!('reason' in chunk)) return parseLines(chunk, mapping, take, JSON.parse);
      take(chunk, 0);
      return 1;
    },
  });
  return unreadable;
}
