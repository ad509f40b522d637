// Ids and bodies are compared by their hashes, so that a message can be kept as a few numbers.

const SPACE = 0x20;
const [COMMA, QUOTE, BACKSLASH, OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] =
  Buffer.from(',"\\{}[]');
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

const extended = (hash: number, value: number): number => Math.imul(hash ^ value, 0x01000193);

/** The position after the object whose members were hashed last. */
let afterMembers = 0;

/** Adds up the hashes of an object's members, so that their order does not count. */
function hashMembers(view: DataView, start: number, end: number): number {
  let [total, member, openLists, at] = [0, 0, 0, start];
  for (let isText = false; at < end;) {
    const byte = view.getUint8(at++);
    if (isText || byte === QUOTE) {
      member = extended(member, byte);
      if (byte === QUOTE) isText = !isText;
      else if (byte === BACKSLASH) member = extended(member, view.getUint8(at++));
    } else if (byte === CLOSE_BRACE) break;
    else if (byte === OPEN_BRACE) {
      member = extended(member, mixed(hashMembers(view, at, end) + 1));
      at = afterMembers;
    } else if (byte === COMMA && openLists === 0) {
      total = (total + mixed(member)) | 0;
      member = 0;
    } else if (byte > SPACE) {
      member = extended(member, byte);
      if (byte === OPEN_BRACKET) openLists++;
      else if (byte === CLOSE_BRACKET) openLists--;
    }
  }
  afterMembers = at;
  return (total + mixed(member)) | 0;
}

/** A hash of a body's JSON text, never 0. In a short body, layout and the order of keys do not count. */
export const digestOf = (view: DataView, start: number, end: number): number =>
  (end - start > LONG_BODY ? hashBytes(view, start, end) : hashMembers(view, start, end)) | 1;
