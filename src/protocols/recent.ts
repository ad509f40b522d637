const MAX_REMEMBERED = 10_000;

/** A map that forgets its oldest entries, so that calls which never end cannot fill the memory. */
export class Recent<Key, Value> {
  #young = new Map<Key, Value>();
  #old: Map<Key, Value> | undefined;

  get(key: Key): Value | undefined {
    return this.#young.get(key) ?? this.#old?.get(key);
  }

  set(key: Key, value: Value): void {
    if (this.#young.size >= MAX_REMEMBERED) {
      this.#old = this.#young;
      this.#young = new Map();
    }
    this.#young.set(key, value);
  }

  keys(): Key[] {
    return [...new Set([...(this.#old?.keys() ?? []), ...this.#young.keys()])];
  }

  values(): Value[] {
    return this.keys().map((key) => this.get(key) as Value);
  }

  delete(key: Key): void {
    this.#young.delete(key);
    this.#old?.delete(key);
  }
}
