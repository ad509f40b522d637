export const NEWLINE = 0x0a;

/** How many lines end in these bytes. */
export function countLines(bytes: Buffer): number {
  let lines = 0;
  for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) lines++;
  return lines;
}

/**
 * Returns a function that takes bytes, cut anywhere, with one message on each line. A line that
 * passes `maxBytes` is told of at once, and skipped.
 */
export function createLineReader(
  onLine: (line: Buffer) => void,
  maxBytes: number,
  onTooLong: () => void,
): (chunk: Buffer) => void {
  let begun: Buffer[] = [];
  let length = 0;
  return (chunk) => {
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline < 0 ? chunk.length : newline + 1;
      const piece = end - start === chunk.length ? chunk : chunk.subarray(start, end);
      start = end;
      length += piece.length;
      if (length <= maxBytes) begun.push(piece);
      else if (length - piece.length <= maxBytes) onTooLong();
      if (newline < 0) return;
      if (length <= maxBytes) onLine(begun.length === 1 ? piece : Buffer.concat(begun));
      begun = [];
      length = 0;
    }
  };
}

export const MAX_LINE_BYTES = 16 * 2 ** 20;
