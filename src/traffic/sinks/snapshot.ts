import { types } from 'node:util';
import { MAX_NESTING } from '../../support/json.ts';
import { withNotesOf } from '../../support/numerals.ts';

/** JSON spells each byte as a number, and in a Uint8Array under a key of its own too. */
const MAX_BINARY_BYTES = 64 * 1024;
const JSON_BYTES_PER_BYTE = 12;
/** What a value takes besides its text. */
const VALUE_BYTES = 8;

/** Stands for binary data that is too large to record. */
export class LeftOut {
  readonly note: string;

  constructor(bytes: number) {
    this.note = `[${bytes} bytes left out]`;
  }
}

/**
 * Copies a value's lists and objects, so that it can be masked and written later. Strings cannot
 * change, so they are shared. The copy has the same JSON as the value had, apart from `LeftOut`.
 */
export class Snapshot {
  /** Roughly the size of its JSON. */
  bytes = 0;
  /** Incomplete if `bytes` is above the `room` that it was given. */
  readonly value: unknown;
  readonly #room: number;

  /** Throws where `JSON.stringify` would, and where no reader would take the result. */
  constructor(value: unknown, room: number) {
    this.#room = room;
    this.value = this.#copy(value, '', 1) ?? null;
  }

  #copy(given: unknown, key: string | number, depth: number): unknown {
    this.bytes += typeof given === 'string' ? given.length + VALUE_BYTES : VALUE_BYTES;
    if (given === null || given === undefined || isPlain(given)) return given;
    if (this.bytes > this.#room) return undefined;
    if (ArrayBuffer.isView(given) && types.isTypedArray(given)) return this.#copyBinary(given);
    const { toJSON } = given as { toJSON?: unknown };
    const value: unknown = typeof toJSON === 'function' ? toJSON.call(given, String(key)) : given;
    if (typeof value === 'bigint') throw new TypeError('it holds a bigint');
    if (typeof value !== 'object' || value === null) {
      return value === null || isPlain(value) ? this.#copy(value, key, depth) : undefined;
    }
    if (depth > MAX_NESTING) {
      throw new TypeError(`it is circular, or nests deeper than ${MAX_NESTING} levels`);
    }
    if (Array.isArray(value)) return this.#copyList(value, depth + 1);
    const isBoxed = value.constructor !== Object && types.isBoxedPrimitive(value);
    return isBoxed ? this.#copy(value.valueOf(), key, depth) : this.#copyObject(value, depth + 1);
  }

  #copyList(list: unknown[], depth: number): unknown[] {
    const copy = [];
    for (let index = 0; index < list.length && this.bytes <= this.#room; index++) {
      copy.push(this.#copy(list[index], index, depth) ?? null);
    }
    return withNotesOf(list, copy);
  }

  #copyObject(object: object, depth: number): object {
    const copy: Record<string, unknown> = { ...object };
    for (const key in copy) {
      const member = copy[key];
      this.bytes += key.length;
      if (typeof member === 'string') this.bytes += member.length + VALUE_BYTES;
      else if (typeof member === 'number') this.bytes += VALUE_BYTES;
      else copy[key] = this.#copy(member, key, depth);
    }
    return withNotesOf(object, copy);
  }

  #copyBinary(array: NodeJS.TypedArray): unknown {
    if (array.byteLength > MAX_BINARY_BYTES) return new LeftOut(array.byteLength);
    this.bytes += array.byteLength * JSON_BYTES_PER_BYTE;
    // A Buffer's own `slice` shares its memory.
    return Uint8Array.prototype.slice.call(array);
  }
}

const isPlain = (value: unknown): boolean =>
  typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
