import { childPointer } from '../finding/pointer.ts';
import type { PointerTree } from '../schema/pointer-tree.ts';
import {
  isCredentialName,
  isSignAt,
  mayHoldCredentials,
  nextTrigram,
  REDACTED,
  SIGN_STARTS,
  withoutCredentials,
} from './credentials.ts';
import { copyOrdinary, loadText, trigramBefore } from './long-text.ts';
import { mayBeContainer, type Redactor } from './redact.ts';

/** In place of a position: the value needs `JSON.stringify` or redaction, or does not fit. */
export const DECLINED = -1;

const MAX_DEPTH = 64;
const MAX_CACHED_KEYS = 10_000;
const MAX_KEY_LENGTH = 256;

const QUOTE = 0x22;
const COMMA = 0x2c;
const OPEN_LIST = 0x5b;
const CLOSE_LIST = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

/** How JSON spells each ASCII character. */
const ESCAPES = Array.from({ length: 128 }, (_, code) =>
  JSON.stringify(String.fromCharCode(code)).slice(1, -1),
);

const IS_ESCAPED = Uint8Array.from(ESCAPES, ({ length }) => (length > 1 ? 1 : 0));

/** Text that is written again and again, encoded so that it can be copied four bytes at a time. */
export interface Fragment {
  words: Int32Array;
  length: number;
}

export function fragmentOf(text: string): Fragment {
  const bytes = Buffer.from(`${text}   `);
  const length = bytes.length - 3;
  const words = new Int32Array(Math.ceil(length / 4)).map((_, i) => bytes.readInt32LE(i * 4));
  return { words, length };
}

const hasToJson = (value: unknown): boolean =>
  (value as { toJSON?: unknown } | null | undefined)?.toJSON !== undefined;

interface Key {
  /** `"key":` */
  label: Fragment;
  isCredential: boolean;
  /** The user has named it as a place to redact. */
  isAsked: boolean;
}

/**
 * Writes plain data as the bytes that the redactor and `JSON.stringify` would give, in one pass
 * that takes less time than serialising alone does otherwise. Whatever is unusual, it declines.
 * Methods take the position to write at and give the next one. Bytes past the end are lost, so
 * callers check where they ended.
 */
export class PlainJsonWriter {
  /** Pointers to what was redacted, from the value that was written last. The caller empties it. */
  readonly redacted: string[] = [];
  readonly #bytes: Buffer;
  readonly #view: DataView;
  readonly #redactor: Redactor;
  readonly #signs: readonly string[];
  readonly #keys = new Map<string, Key>();

  constructor(bytes: Buffer, redactor: Redactor) {
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#redactor = redactor;
    this.#signs = redactor.signs;
  }

  copy({ words, length }: Fragment, at: number): number {
    const view = this.#view;
    if (at + length + 3 > this.#bytes.length) return this.#bytes.length + 1;
    for (let i = 0; i < words.length; i++) view.setInt32(at + i * 4, words[i] as number, true);
    return at + length;
  }

  /** Writes what `JSON.stringify` gives, without looking at it. */
  stringified(value: unknown, at: number): number {
    const json = JSON.stringify(value);
    const fits = at + 3 * json.length <= this.#bytes.length;
    return fits ? at + this.#bytes.write(json, at) : this.#bytes.length + 1;
  }

  /** `asked` are the pointers to redact, as seen from the value. */
  value(value: unknown, at: number, asked?: PointerTree, depth = 0): number {
    if (asked?.isNamed) return this.#hide(value, at);
    if (typeof value === 'string') return this.#string(value, at);
    if (typeof value === 'number')
      return this.#ascii(Number.isFinite(value) ? `${value}` : 'null', at);
    if (typeof value === 'boolean' || value === null) return this.#ascii(`${value}`, at);
    if (typeof value !== 'object' || depth > MAX_DEPTH || at > this.#bytes.length) return DECLINED;
    const prototype: unknown = Object.getPrototypeOf(value);
    if (prototype === Date.prototype)
      return this.value((value as Date).toJSON(), at, asked, depth + 1);
    if (hasToJson(value)) return DECLINED;
    if (prototype === Array.prototype) return this.#list(value as unknown[], at, asked, depth + 1);
    if (prototype !== Object.prototype && prototype !== null) return DECLINED;
    return this.#object(value as Record<string, unknown>, at, asked, depth + 1);
  }

  #ascii(text: string, at: number): number {
    const bytes = this.#bytes;
    for (let i = 0; i < text.length; i++) bytes[at++] = text.charCodeAt(i);
    return at;
  }

  #hasPlace(text: string): boolean {
    return this.#signs.some((sign) => text.includes(sign)) && mayBeContainer(text);
  }

  #string(text: string, start: number): number {
    const bytes = this.#bytes;
    const { length } = text;
    if (start + length > bytes.length) return DECLINED;
    if (this.#signs.length > 0 && this.#hasPlace(text)) return DECLINED;
    const starts = SIGN_STARTS;
    const isEscaped = IS_ESCAPED;
    const next = nextTrigram;
    const loaded = loadText(text);
    let at = start;
    bytes[at++] = QUOTE;
    for (let i = 0, trigram = 0, code = 0; i < length; i++) {
      if (i < loaded) {
        const copied = copyOrdinary(i, Math.min(loaded, i + bytes.length - at), this.#view, at);
        at += copied;
        trigram = trigramBefore((i += copied));
      }
      // Ordinary characters have a loop of their own, which makes no call and compiles far better.
      for (; i < length; i++) {
        code = text.charCodeAt(i);
        trigram = next(trigram, code);
        if (code >= 0x80 || starts[trigram] !== 0 || isEscaped[code] !== 0) break;
        bytes[at++] = code;
      }
      if (i === length) break;
      if (starts[trigram] !== 0 && isSignAt(text, i)) return this.#suspect(text, start);
      if (code < 0x80) {
        at = this.#ascii(ESCAPES[code] as string, at);
        continue;
      }
      const point = text.codePointAt(i) as number;
      if (point >= 0xd800 && point <= 0xdfff) return DECLINED;
      if (point > 0xffff) i++;
      at = this.#utf8(point, at);
    }
    bytes[at++] = QUOTE;
    return at;
  }

  #suspect(text: string, at: number): number {
    // A credential's name can be the label of its neighbour, as in a list of headers.
    if (isCredentialName(text)) return DECLINED;
    const { body, redacted } = this.#redactor(text);
    this.redacted.push(...redacted);
    return this.stringified(body, at);
  }

  #hide(value: unknown, at: number): number {
    // JSON leaves these out, and so may an object's own toJSON.
    const mayBeLeftOut =
      typeof value === 'function' || typeof value === 'symbol' || hasToJson(value);
    // It may also be the label of a neighbour, which `#suspect` would then never see.
    if (mayBeLeftOut || (typeof value === 'string' && isCredentialName(value))) return DECLINED;
    this.redacted.push('');
    return this.#ascii(`"${REDACTED}"`, at);
  }

  #member(
    key: Key,
    value: unknown,
    at: number,
    asked: PointerTree | undefined,
    depth: number,
  ): number {
    if (key.isAsked) return this.#hide(value, at);
    if (!key.isCredential) return this.value(value, at, asked, depth);
    return typeof value === 'string' && value !== '' ? this.#hide(value, at) : DECLINED;
  }

  /** Puts the pointers that were added after the first `known` under `key`. */
  #nest(key: string | number, known: number): void {
    const { redacted } = this;
    for (let i = known; i < redacted.length; i++) redacted[i] = childPointer('', key) + redacted[i];
  }

  #utf8(point: number, at: number): number {
    const bytes = this.#bytes;
    let following = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    bytes[at++] = (0xff80 >> following) | (point >> (6 * following));
    while (following-- > 0) bytes[at++] = 0x80 | ((point >> (6 * following)) & 0x3f);
    return at;
  }

  #list(list: unknown[], at: number, asked: PointerTree | undefined, depth: number): number {
    const bytes = this.#bytes;
    bytes[at++] = OPEN_LIST;
    for (let i = 0; i < list.length; i++) {
      if (i > 0) bytes[at++] = COMMA;
      const known = this.redacted.length;
      at = this.value(list[i], at, asked?.at(i), depth);
      if (at === DECLINED) return DECLINED;
      if (this.redacted.length > known) this.#nest(i, known);
    }
    bytes[at++] = CLOSE_LIST;
    return at;
  }

  #object(
    object: Record<string, unknown>,
    at: number,
    asked: PointerTree | undefined,
    depth: number,
  ): number {
    const bytes = this.#bytes;
    bytes[at++] = OPEN_OBJECT;
    const start = at;
    for (const key in object) {
      const value = object[key];
      // Inside for-in, the engine knows this form of the test and makes it free.
      if (value === undefined || !Object.prototype.hasOwnProperty.call(object, key)) continue;
      const learnt = this.#keys.get(key) ?? this.#learn(key);
      if (learnt === undefined) return DECLINED;
      if (at > start) bytes[at++] = COMMA;
      at = this.copy(learnt.label, at);
      const known = this.redacted.length;
      at = this.#member(learnt, value, at, asked?.at(key), depth);
      if (at === DECLINED) return DECLINED;
      if (this.redacted.length > known) this.#nest(key, known);
    }
    bytes[at++] = CLOSE_OBJECT;
    return at;
  }

  #learn(key: string): Key | undefined {
    const { asked, kept } = this.#redactor;
    if (key.length > MAX_KEY_LENGTH || kept.signs.includes(key)) return undefined;
    const isSuspect = mayHoldCredentials(key);
    if (isSuspect && withoutCredentials(key) !== key) return undefined;
    if (this.#keys.size >= MAX_CACHED_KEYS) this.#keys.clear();
    const label = fragmentOf(`${JSON.stringify(key)}:`);
    const isCredential = isSuspect && isCredentialName(key);
    const learnt = { label, isCredential, isAsked: asked.names.has(key) };
    this.#keys.set(key, learnt);
    return learnt;
  }
}
