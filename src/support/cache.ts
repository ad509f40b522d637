const DEFAULT_CAPACITY = 10_000;

/**
 * A map that forgets the entries which have gone unused for longest, so that it cannot fill the
 * memory. It keeps at least `capacity` of them, and at most twice as many.
 */
export class Cache<Key, Value> {
  readonly #capacity: number;
  readonly #sizeOf: (value: Value, key: Key) => number;
  #young = new Map<Key, Value>();
  #old: Map<Key, Value> | undefined;
  #youngSize = 0;
  #pending: Map<Key, Promise<Value>> | undefined;

  /** With `sizeOf`, the capacity is a total size. A value that is larger than that is not kept. */
  constructor(capacity = DEFAULT_CAPACITY, sizeOf: (value: Value, key: Key) => number = () => 1) {
    this.#capacity = capacity;
    this.#sizeOf = sizeOf;
  }

  get(key: Key): Value | undefined {
    let value = this.#young.get(key);
    if (value === undefined && (value = this.#old?.get(key)) !== undefined) this.set(key, value);
    return value;
  }

  set(key: Key, value: Value): void {
    this.delete(key);
    const size = this.#sizeOf(value, key);
    if (size > this.#capacity) return;
    if (this.#youngSize + size > this.#capacity) {
      [this.#old, this.#young, this.#youngSize] = [this.#young, new Map<Key, Value>(), 0];
    }
    this.#young.set(key, value);
    this.#youngSize += size;
  }

  delete(key: Key): void {
    const value = this.#young.get(key);
    if (this.#young.delete(key)) this.#youngSize -= this.#sizeOf(value as Value, key);
    else this.#old?.delete(key);
  }

  /** The value under `key`. Callers who ask while it is being loaded share that one load. */
  async fetch(key: Key, load: () => Promise<Value>): Promise<Value> {
    const known = this.get(key) ?? this.#pending?.get(key);
    if (known !== undefined) return known;
    const loading = load();
    (this.#pending ??= new Map()).set(key, loading);
    const value = await loading.finally(() => this.#pending?.delete(key));
    this.set(key, value);
    return value;
  }

  keys(): Key[] {
    return [...(this.#old?.keys() ?? []), ...this.#young.keys()];
  }

  values(): Value[] {
    return [...(this.#old?.values() ?? []), ...this.#young.values()];
  }
}
