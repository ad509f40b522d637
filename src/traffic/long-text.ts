// Most of a long text needs neither escaping nor redaction, and is copied four characters at a time.

import { nextTrigram, SIGN_STARTS } from './credentials.ts';

/** A shorter text is written before it could be loaded. */
const MIN_LENGTH = 64;
/** Two empty characters stand before the text, so that its first has a trigram too. */
const START = 4;

const units = Buffer.from(new ArrayBuffer(2 ** 21));
const view = new DataView(units.buffer);

/** The character at `index` of the loaded text in the low half, and the next in the high half. */
const pairAt = (index: number): number => view.getInt32(START + 2 * index, true);

/** Gives the number of characters that were loaded. */
export function loadText(text: string): number {
  return text.length < MIN_LENGTH ? 0 : units.write(text, START, 'utf16le') / 2;
}

export function trigramBefore(index: number): number {
  const pair = pairAt(index - 2);
  return nextTrigram(nextTrigram(0, pair), pair >>> 16);
}

/** Whether one of four ASCII bytes is a control character, a quote or a backslash. */
function needsEscape(word: number): boolean {
  const quoteOrControl = (word ^ 0x02020202) - 0x21212121;
  const backslash = (word ^ 0x5c5c5c5c) - 0x01010101;
  return ((quoteOrControl | backslash) & 0x80808080) !== 0;
}

/** Copies loaded characters from `start` to `target` while they are ordinary. Gives how many. */
export function copyOrdinary(start: number, end: number, target: DataView, at: number): number {
  const starts = SIGN_STARTS;
  const next = nextTrigram;
  let index = start;
  for (let trigram = trigramBefore(start); index + 4 <= end; index += 4) {
    const low = pairAt(index);
    const high = pairAt(index + 2);
    const word = ((low | (low >>> 8)) & 0xffff) | ((high | (high >>> 8)) << 16);
    if (((low | high) & 0xff80ff80) !== 0 || needsEscape(word)) break;
    let signs = starts[(trigram = next(trigram, low))] as number;
    signs |= starts[(trigram = next(trigram, low >>> 16))] as number;
    signs |= starts[(trigram = next(trigram, high))] as number;
    signs |= starts[(trigram = next(trigram, high >>> 16))] as number;
    if (signs !== 0) break;
    target.setInt32(at + index - start, word, true);
  }
  return index - start;
}
