import { append } from '../support/lists.ts';
import { pointerKeys } from '../support/pointer.ts';

/** Some JSON Pointers, in which `*` stands for any one key, as seen from one place of a message. */
export class PointerTree {
  /** Whether one of the pointers names this very place. */
  isNamed = false;
  readonly #branches = new Map<string, PointerTree>();
  /** By their next key, the further keys of the pointers that go on from here. */
  readonly #onward = new Map<string, string[][]>();

  private constructor(rests: readonly string[][]) {
    for (const [key, ...rest] of rests) {
      if (key === undefined) this.isNamed = true;
      else append(this.#onward, key, rest);
    }
  }

  /** Undefined when there are none. */
  static of(pointers: readonly string[] | undefined): PointerTree | undefined {
    return pointers?.length ? new PointerTree(pointers.map(pointerKeys)) : undefined;
  }

  /** The view from the member `key`. Undefined when no pointer leads to or through it. */
  at(key: string | number): PointerTree | undefined {
    const step = this.#onward.has(String(key)) ? String(key) : '*';
    let branch = this.#branches.get(step);
    const rests = branch ? undefined : this.#onward.get(step);
    if (rests) {
      const wild = step === '*' ? undefined : this.#onward.get('*');
      this.#branches.set(step, (branch = new PointerTree(rests.concat(wild ?? []))));
    }
    return branch;
  }
}
