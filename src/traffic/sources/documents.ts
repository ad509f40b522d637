// Messages that stand in a JSON array, or are indented, are put on one line each.

import { DamagedData, peek } from './decompress.ts';
import { NEWLINE } from '../../support/lines.ts';

/** How much of a file's start tells what it is. */
export const HEAD_BYTES = 256;

const SPACE = 0x20;
const [QUOTE, BACKSLASH, COMMA, OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] =
  Buffer.from('"\\,{}[]');
const BYTE_ORDER_MARK = Buffer.from('\uFEFF');

/** Whether it starts as an array of objects or as an indented object does. */
export function isDocument(head: Buffer): boolean {
  return /^\s*(?:\[\s*(?:\{|\]\s*$)|\{[ \t\r]*\n)/.test(head.toString('utf8', 0, HEAD_BYTES));
}

/** Follows strings and brackets only. Whether a line is JSON is for the parser to say. */
class Splitter {
  /** An array that holds the messages is open. */
  #isInArray = false;
  /** Within the current message. */
  #depth = 0;
  #isInString = false;
  #isEscaped = false;
  /** The lines read, less those written. Blank lines make them up, so that a message keeps its line. */
  #owedLines = 0;
  #isLineBegun = false;

  *split(block: Buffer): Generator<Buffer> {
    let [output, length] = [Buffer.allocUnsafe(2 * block.length), 0];
    for (const byte of block) {
      if (byte === NEWLINE) this.#owedLines++;
      if (this.#depth === 0 && !this.#isInString) {
        if (this.#isBetweenMessages(byte)) continue;
        if (this.#owedLines > 0 && !this.#isLineBegun) {
          yield output.subarray(0, length);
          yield Buffer.alloc(this.#owedLines, NEWLINE);
          [output, length, this.#owedLines] = [output.subarray(length), 0, 0];
        }
      }
      // A line break within a string is no JSON, and must not become so.
      output[length++] = byte !== NEWLINE ? byte : this.#isInString ? 0 : SPACE;
      this.#isLineBegun = !this.#endsMessage(byte);
      if (this.#isLineBegun) continue;
      output[length++] = NEWLINE;
      this.#owedLines--;
    }
    yield output.subarray(0, length);
  }

  /** A message that breaks off is an unreadable line already. */
  get isWhole(): boolean {
    return !this.#isInArray || this.#isLineBegun;
  }

  #isBetweenMessages(byte: number): boolean {
    if (byte !== (this.#isInArray ? CLOSE_BRACKET : OPEN_BRACKET)) {
      return byte <= SPACE || byte === COMMA;
    }
    this.#isInArray = !this.#isInArray;
    return true;
  }

  #endsMessage(byte: number): boolean {
    if (this.#isEscaped) this.#isEscaped = false;
    else if (byte === QUOTE) this.#isInString = !this.#isInString;
    else if (this.#isInString) this.#isEscaped = byte === BACKSLASH;
    else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) this.#depth++;
    else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) {
      this.#depth = Math.max(0, this.#depth - 1);
      return this.#depth === 0;
    }
    return false;
  }
}

/** JSON Lines as they are, and a document with each of its messages on one line. */
export async function* asLines(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const { head, blocks } = await peek(source, HEAD_BYTES);
  if (!isDocument(head)) return yield* blocks;
  const splitter = new Splitter();
  const hasMark = head.subarray(0, BYTE_ORDER_MARK.length).equals(BYTE_ORDER_MARK);
  for await (const block of blocks) {
    yield* splitter.split(
      block === head && hasMark ? head.subarray(BYTE_ORDER_MARK.length) : block,
    );
  }
  if (!splitter.isWhole) throw new DamagedData('JSON', new Error('its array is never closed'));
}
