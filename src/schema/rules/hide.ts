import { pointerKeys } from '../../support/pointer.ts';
import { KEY_MARK } from '../diagnosis/masks.ts';
import { Hidden, HIDDEN } from './values.ts';

/** Where a body is not what was sent, as JSON Pointers. */
export interface Unknowns {
  /** Redacted places, of which nothing is known. */
  unchecked?: readonly string[] | undefined;
  /** Masked places, which have kept their shape. */
  masked?: readonly string[] | undefined;
}

/** A copy of `body` with a `Hidden` in each place that is not what was sent. */
export function withHidden(body: unknown, { unchecked = [], masked = [] }: Unknowns): unknown {
  const copies = new Set<unknown>();

  function hide(value: unknown, keys: readonly string[], keepsShape: boolean): unknown {
    const [key, ...rest] = keys;
    if (value instanceof Hidden) return keepsShape && value.mask !== undefined ? value : HIDDEN;
    const isLeaf = typeof value !== 'object' || value === null;
    if (key === undefined)
      return keepsShape && isLeaf && value !== null
        ? new Hidden(typeof value === 'bigint' ? Number(value) : value)
        : HIDDEN;
    if (isLeaf) return value;
    const copy = copies.has(value) ? value : Array.isArray(value) ? [...value] : { ...value };
    copies.add(copy);
    for (const each of key === '*' ? Object.keys(copy) : [key]) {
      const isThere = Object.hasOwn(copy, each);
      if (isThere) Reflect.set(copy, each, hide(Reflect.get(copy, each), rest, keepsShape));
      else if (!Array.isArray(copy) && rest.length === 0) Reflect.set(copy, each, HIDDEN);
    }
    return copy;
  }

  let hidden = body;
  for (const pointer of masked) {
    // A masked key may be the one that a rule asks for, so nothing is known of its object.
    const keys = pointerKeys(pointer);
    hidden = hide(hidden, pointer.endsWith(KEY_MARK) ? keys.slice(0, -1) : keys, true);
  }
  for (const pointer of unchecked) hidden = hide(hidden, pointerKeys(pointer), false);
  return hidden;
}
