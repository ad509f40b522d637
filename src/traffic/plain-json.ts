import { isSignAt, mayHoldCredentials, nextTrigram, SIGN_STARTS } from './credentials.ts';

/** In place of a position: the value needs `JSON.stringify` or redaction, or does not fit. */
export const DECLINED = -1;

const MAX_DEPTH = 64;
const MAX_CACHED_KEYS = 10_000;
const MAX_KEY_LENGTH = 256;

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Array.from(
  Buffer.from('"\\,[]{}'),
) as [number, number, number, number, number, number, number];

/** How JSON spells each ASCII character that it escapes. */
const ESCAPES = Array.from({ length: 128 }, (_, code) =>
  JSON.stringify(String.fromCharCode(code)).slice(1, -1),
);

/**
 * Writes plain data as the bytes that `JSON.stringify` would give, and looks for signs of secrets
 * on the way. One pass does this in less time than serialising alone takes otherwise. It only ever
 * accepts: whatever is unusual or may need redacting, it declines. Methods take the position to
 * write at and give the next one. Bytes past the end are lost, so callers check where they ended.
 */
export class PlainJsonWriter {
  readonly #bytes: Buffer;
  readonly #signs: readonly string[];
  /** `"key":` for each harmless key that was seen. */
  readonly #keys = new Map<string, Uint8Array>();

  /** `signs` are texts that mark a key, or JSON text, as one that may need redacting. */
  constructor(bytes: Buffer, signs: readonly string[]) {
    this.#bytes = bytes;
    this.#signs = signs;
  }

  copy(source: Uint8Array, at: number): number {
    const bytes = this.#bytes;
    for (let i = 0; i < source.length; i++) bytes[at++] = source[i] as number;
    return at;
  }

  value(value: unknown, at: number, depth = 0): number {
    if (typeof value === 'string') return this.#string(value, at);
    if (typeof value === 'number')
      return this.#ascii(Number.isFinite(value) ? `${value}` : 'null', at);
    if (typeof value === 'boolean' || value === null) return this.#ascii(`${value}`, at);
    if (typeof value !== 'object' || depth > MAX_DEPTH || at > this.#bytes.length) return DECLINED;
    const prototype: unknown = Object.getPrototypeOf(value);
    if (prototype === Date.prototype) return this.value((value as Date).toJSON(), at, depth + 1);
    if (prototype === Array.prototype) return this.#list(value as unknown[], at, depth + 1);
    if (prototype !== Object.prototype && prototype !== null) return DECLINED;
    return this.#object(value as Record<string, unknown>, at, depth + 1);
  }

  #ascii(text: string, at: number): number {
    const bytes = this.#bytes;
    for (let i = 0; i < text.length; i++) bytes[at++] = text.charCodeAt(i);
    return at;
  }

  #hasSign(text: string): boolean {
    return this.#signs.some((sign) => text.includes(sign));
  }

  #string(text: string, at: number): number {
    const bytes = this.#bytes;
    const { length } = text;
    if (at + length > bytes.length) return DECLINED;
    if (this.#signs.length > 0 && this.#hasSign(text)) return DECLINED;
    bytes[at++] = QUOTE;
    for (let i = 0, trigram = 0; i < length; i++) {
      const code = text.charCodeAt(i);
      trigram = nextTrigram(trigram, code);
      if (SIGN_STARTS[trigram] === 1 && isSignAt(text, i)) return DECLINED;
      if (code < 0x80) {
        if (code >= 0x20 && code !== QUOTE && code !== BACKSLASH) bytes[at++] = code;
        else at = this.#ascii(ESCAPES[code] as string, at);
      } else {
        const point = text.codePointAt(i) as number;
        if (point >= 0xd800 && point <= 0xdfff) return DECLINED;
        if (point > 0xffff) i++;
        at = this.#utf8(point, at);
      }
    }
    bytes[at++] = QUOTE;
    return at;
  }

  #utf8(point: number, at: number): number {
    const bytes = this.#bytes;
    let following = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    bytes[at++] = (0xff80 >> following) | (point >> (6 * following));
    while (following-- > 0) bytes[at++] = 0x80 | ((point >> (6 * following)) & 0x3f);
    return at;
  }

  #list(list: unknown[], at: number, depth: number): number {
    const bytes = this.#bytes;
    if ('toJSON' in list) return DECLINED;
    bytes[at++] = OPEN_LIST;
    for (let i = 0; i < list.length; i++) {
      if (i > 0) bytes[at++] = COMMA;
      at = this.value(list[i], at, depth);
      if (at === DECLINED) return DECLINED;
    }
    bytes[at++] = CLOSE_LIST;
    return at;
  }

  #object(object: Record<string, unknown>, at: number, depth: number): number {
    const bytes = this.#bytes;
    bytes[at++] = OPEN_OBJECT;
    const start = at;
    for (const key in object) {
      const value = object[key];
      // Inside for-in, the engine knows this form of the test and makes it free.
      if (value === undefined || !Object.prototype.hasOwnProperty.call(object, key)) continue;
      const label = this.#keys.get(key) ?? this.#learn(key);
      if (label === null) return DECLINED;
      if (at > start) bytes[at++] = COMMA;
      at = this.value(value, this.copy(label, at), depth);
      if (at === DECLINED) return DECLINED;
    }
    bytes[at++] = CLOSE_OBJECT;
    return at;
  }

  #learn(key: string): Uint8Array | null {
    if (key.length > MAX_KEY_LENGTH || this.#hasSign(key) || mayHoldCredentials(key)) return null;
    if (this.#keys.size >= MAX_CACHED_KEYS) this.#keys.clear();
    const label = Buffer.from(`${JSON.stringify(key)}:`);
    this.#keys.set(key, label);
    return label;
  }
}
