const MAX_PLACES = 200_000;
const MAX_DEPTH = 32;
/** About 120 MB of parsed messages. */
const MAX_HELD_VALUES = 2_000_000;
const CHARACTERS_A_VALUE = 64;

export const LIMITS_IN_WORDS = `${MAX_PLACES} places, or ${MAX_DEPTH} levels`;

interface ObjectHolder {
  settle(): void;
}

function sizeOf(value: unknown): number {
  if (typeof value === 'string') return 1 + Math.floor(value.length / CHARACTERS_A_VALUE);
  if (typeof value !== 'object' || value === null) return 1;
  return Object.values(value).reduce((size: number, member) => size + sizeOf(member), 1);
}

/** Bounds the memory of one inference, when all traffic is new or its messages are large. */
export class InferenceBudget {
  /** Whether some place could not be told apart, and so accepts anything. */
  isExceeded = false;
  #places = 0;
  #held = 0;
  readonly #holders = new Map<ObjectHolder, number>();

  /** Whether there is room for another place. It counts until `freePlace` either way. */
  takePlace(depth: number): boolean {
    const fits = ++this.#places <= MAX_PLACES && depth <= MAX_DEPTH;
    this.isExceeded ||= !fits;
    return fits;
  }

  freePlace(): void {
    this.#places--;
  }

  hold(holder: ObjectHolder, object: object): void {
    const size = sizeOf(object);
    this.#holders.set(holder, (this.#holders.get(holder) ?? 0) + size);
    this.#held += size;
  }

  release(holder: ObjectHolder): void {
    this.#held -= this.#holders.get(holder) ?? 0;
    this.#holders.delete(holder);
  }

  /** Has those that have held objects back the longest make do with the ones they have. */
  relieve(): void {
    if (this.#held <= MAX_HELD_VALUES) return;
    for (const holder of this.#holders.keys()) {
      if (this.#held <= MAX_HELD_VALUES / 2) return;
      holder.settle();
    }
  }
}
