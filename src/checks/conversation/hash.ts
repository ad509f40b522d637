// Ids and bodies are compared by their hashes, so that a message can be kept as a few numbers.

const [SPACE, COMMA, OPEN_BRACE, CLOSE_BRACE] = Buffer.from(' ,{}');
const LONG_BODY = 1024;

const mixed = (word: number): number => {
  const once = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
};

/** 53 bits, and never 0, which stands for no id. */
export function hashBytes(view: DataView, start: number, end: number): number {
  let low = 0x243f6a88 ^ (end - start);
  let high = 0x13198a2e;
  for (let at = start; at < end;) {
    const isWord = at + 4 <= end;
    const word = isWord ? view.getInt32(at, true) : view.getUint8(at);
    at += isWord ? 4 : 1;
    low = Math.imul(low ^ word, 0x9e3779b1);
    low ^= low >>> 15;
    high = Math.imul(high + word, 0x27d4eb2f);
    high ^= high >>> 13;
  }
  return (mixed(high + low) >>> 11) * 2 ** 32 + (mixed(low ^ mixed(high)) >>> 0) || 1;
}

export const viewOf = (bytes: Uint8Array): DataView =>
  new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

const scratch = Buffer.alloc(1024);
const scratchView = viewOf(scratch);

export function hashText(text: string | undefined): number {
  if (!text) return 0;
  if (3 * text.length <= scratch.length) return hashBytes(scratchView, 0, scratch.write(text));
  const bytes = Buffer.from(text);
  return hashBytes(viewOf(bytes), 0, bytes.length);
}

/** A hash of a body's JSON text, never 0. In a short body, spaces and the order of keys do not count. */
export function digestOf(view: DataView, start: number, end: number): number {
  if (end - start > LONG_BODY) return hashBytes(view, start, end) | 1;
  let [total, member] = [0, 0];
  for (let at = start; at < end; at++) {
    const byte = view.getUint8(at);
    if (byte === COMMA || byte === OPEN_BRACE || byte === CLOSE_BRACE) {
      total = (total + mixed(member)) | 0;
      member = 0;
    } else if (byte !== SPACE) member = Math.imul(member ^ byte, 0x01000193);
  }
  return (total + mixed(member)) | 1;
}
