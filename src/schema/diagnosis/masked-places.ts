import { append } from '../../support/lists.ts';
import { childPointer } from '../../support/pointer.ts';
import { PointerTree } from '../pointer-tree.ts';
import type { SchemaNode } from '../types.ts';
import { hiddenByMask, KEY_MARK } from './masks.ts';
import { pathOf, type MessagePlace } from './message-place.ts';

/** Where the masks of one message stand. */
export class MaskedPlaces {
  readonly #pointers: readonly string[];
  readonly #tree: PointerTree | undefined;
  #listed: Set<string> | undefined;
  /** For each place that holds masks, their pointers as seen from there. */
  #below: Map<string, string[]> | undefined;

  constructor(pointers: readonly string[]) {
    this.#pointers = pointers;
    this.#tree = PointerTree.of(pointers);
  }

  /** Whether the value is a mask, or is an object or list in which every value is one. */
  covers(place: MessagePlace): boolean {
    return place.value !== null && !!this.#at(place)?.isNamed;
  }

  holdsAny(place: MessagePlace): boolean {
    return !!this.#at(place);
  }

  hasMaskedKey(parent: MessagePlace, key: string): boolean {
    if (!this.holdsAny(parent)) return false;
    this.#listed ??= new Set(this.#pointers);
    return this.#listed.has(childPointer(pathOf(parent), key) + KEY_MARK);
  }

  /** Whether the masks may change the verdict of `node` on this value. */
  obscure(node: SchemaNode, place: MessagePlace): boolean {
    if (!this.holdsAny(place)) return false;
    const pointers = this.covers(place) ? [''] : (this.#pointersBelow().get(pathOf(place)) ?? []);
    return pointers.some((pointer) => hiddenByMask(node, pointer).length > 0);
  }

  /** `part` without those of its keywords about a whole value whose verdict a mask may change. */
  unobscured(part: SchemaNode, place: MessagePlace): SchemaNode {
    if (!this.holdsAny(place)) return part;
    const { id, pointer, source, not, contains, minContains, maxContains } = part;
    const bare = { id, pointer, source, minContains, maxContains };
    return {
      ...(this.covers(place) ? bare : part),
      not: not && this.obscure(not, place) ? undefined : not,
      contains: contains && this.obscure({ ...bare, contains }, place) ? undefined : contains,
    };
  }

  /** The view from the place, or from the masked place that it lies in. */
  #at({ parent, step }: MessagePlace): PointerTree | undefined {
    const outer = parent ? this.#at(parent) : this.#tree;
    return !parent || outer?.isNamed ? outer : outer?.at(step);
  }

  #pointersBelow(): Map<string, string[]> {
    if (this.#below) return this.#below;
    this.#below = new Map();
    for (const pointer of this.#pointers) {
      for (const { index } of pointer.matchAll(/\//g)) {
        append(this.#below, pointer.slice(0, index), pointer.slice(index));
      }
    }
    return this.#below;
  }
}
