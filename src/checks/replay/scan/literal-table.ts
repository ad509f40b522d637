import { byteAt, MAX_LITERAL_BYTES, view } from './memory.ts';

const NO_BYTES: Uint8Array = Buffer.of();

/** A text in the form that is quickest to compare with the line, and what it stands for. */
export class Literal<Value> {
  length = 0;
  /** A text of under eight bytes, as its first four and its last four, each cut by `mask`. */
  head = 1;
  tail = 0;
  mask = 0;
  /** A longer one, eight bytes to a number. JSON text is never zero, and NaN equals nothing. */
  first = NaN;
  last = NaN;
  middle: number[] = [NaN];
  /** The one that followed it last time, and most likely will again. */
  likelyNext: Literal<Value> = this;
  value: Value;
  readonly text = NO_BYTES;

  /** Without a text it stands nowhere. */
  constructor(value: Value, text = NO_BYTES) {
    const { length } = text;
    this.value = value;
    if (length === 0) return;
    const padded = Buffer.concat([text], length + 8);
    this.text = padded.subarray(0, length);
    this.length = length;
    // Not itself: what opens an object may not stand inside it.
    this.likelyNext = NO_TEXT;
    this.mask = length < 4 ? (1 << (8 * length)) - 1 : -1;
    this.head = padded.readInt32LE(0);
    this.tail = padded.readInt32LE(Math.max(length - 4, 0));
    this.first = padded.readDoubleLE(0);
    this.last = padded.readDoubleLE(Math.max(length - 8, 0));
    for (let at = 8; at < length - 8; at += 8) this.middle[(at >> 3) - 1] = padded.readDoubleLE(at);
  }
}

const NO_TEXT = new Literal(undefined as never);

export const standsAt = <Value>(literal: Literal<Value>, at: number): boolean => {
  const { length } = literal;
  if (length < 8) {
    if ((view.getInt32(at, true) & literal.mask) !== literal.head) return false;
    return length <= 4 || view.getInt32(at + length - 4, true) === literal.tail;
  }
  if (view.getFloat64(at, true) !== literal.first) return false;
  for (let offset = 8; offset < length - 8; offset += 8) {
    if (view.getFloat64(at + offset, true) !== literal.middle[(offset >> 3) - 1]) return false;
  }
  return view.getFloat64(at + length - 8, true) === literal.last;
};

/** A fork is the place of a half byte, then where each of its sixteen values leads. */
const FORK_SIZE = 17;
const NOWHERE = 0;

const halfOf = (byte: number, nibble: number): number => (byte >> ((nibble & 1) << 2)) & 15;
const nibbleOf = (text: Uint8Array, nibble: number): number =>
  halfOf(text[nibble >> 1] ?? 0, nibble);

/**
 * Finds which of some texts stands at a position, without first finding where it ends: it reads
 * only the half bytes in which they differ, then compares once. No text may start another.
 */
export class LiteralTable<Value> {
  readonly literals: Literal<Value>[] = [];
  /** Slot 0 leads to the root. A slot holds the index of a fork, or `~index` of a literal. */
  readonly #slots: number[] = [NOWHERE];

  find(at: number): Literal<Value> | undefined {
    const slots = this.#slots;
    let target = slots[0] as number;
    while (target > 0) {
      const nibble = slots[target] as number;
      target = slots[target + 1 + halfOf(byteAt(at + (nibble >> 1)), nibble)] as number;
    }
    if (target === NOWHERE) return undefined;
    const literal = this.literals[~target] as Literal<Value>;
    return standsAt(literal, at) ? literal : undefined;
  }

  /** Ignores a text that is known or too long. */
  add(text: Uint8Array, value: Value): Literal<Value> | undefined {
    const slots = this.#slots;
    const other = this.#nearest(text);
    let nibble = 0;
    while (nibble < 2 * text.length && nibbleOf(text, nibble) === nibbleOf(other, nibble)) nibble++;
    if (nibble === 2 * text.length || text.length > MAX_LITERAL_BYTES) return undefined;

    let slot = 0;
    for (
      let fork = slots[0] ?? 0;
      fork > 0 && (slots[fork] ?? 0) <= nibble;
      fork = slots[slot] ?? 0
    ) {
      slot = fork + 1 + nibbleOf(text, slots[fork] ?? 0);
    }
    const displaced = slots[slot] ?? NOWHERE;
    if (displaced !== NOWHERE) {
      const fork = (slots[slot] = slots.length);
      for (let index = 0; index < FORK_SIZE; index++) slots.push(index === 0 ? nibble : NOWHERE);
      slots[fork + 1 + nibbleOf(other, nibble)] = displaced;
      slot = fork + 1 + nibbleOf(text, nibble);
    }
    const literal = new Literal(value, text);
    slots[slot] = ~(this.literals.push(literal) - 1);
    return literal;
  }

  /** A known text that shares the longest start with this one. */
  #nearest(text: Uint8Array): Uint8Array {
    const slots = this.#slots;
    let target = slots[0] ?? NOWHERE;
    while (target > 0) {
      const fork = target;
      target = slots[fork + 1 + nibbleOf(text, slots[fork] as number)] as number;
      for (let slot = fork + 1; target === NOWHERE; slot++) target = slots[slot] as number;
    }
    return this.literals[~target]?.text ?? NO_BYTES;
  }
}
