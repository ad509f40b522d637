import { isObject } from '../../support/json.ts';
import { mapValues } from '../../support/lists.ts';
import { pointerKeys, valueAtKeys } from '../../support/pointer.ts';
import { KEY_MARK } from '../../schema/diagnosis/masks.ts';
import { type Marks, uncheckedPlaces } from './masked-body.ts';

/** Stands for a value that the recorder took out. */
export const REDACTED = Symbol('redacted');

/** Stands for a mask, which tells a value's type and format, and nothing of the value. */
export class Masked {
  readonly #mask: unknown;

  constructor(mask: unknown) {
    this.#mask = mask;
  }

  get mask(): unknown {
    return this.#mask;
  }
}

/** Stands before a key that is a mask. No field's name begins so, and the space makes it look like data. */
export const MASKED_KEY = '\0 ';

function withMasksMarked(value: unknown): unknown {
  if (value instanceof Masked || value === null || value === REDACTED) return value;
  if (Array.isArray(value)) return value.map(withMasksMarked);
  return isObject(value) ? mapValues(value, withMasksMarked) : new Masked(value);
}

/** The body with a mark in the place of all that the recorder has replaced. It changes `body`. */
export function markedBody(body: unknown, marks: Marks): unknown {
  const root = { body };
  function change(
    pointer: string,
    act: (parent: Record<string, unknown>, key: string) => void,
  ): void {
    const keys = ['body', ...pointerKeys(pointer)];
    if (valueAtKeys(root, keys) === undefined) return;
    const key = keys.pop() as string;
    act(valueAtKeys(root, keys) as Record<string, unknown>, key);
  }
  for (const pointer of uncheckedPlaces(marks)) {
    change(pointer, (parent, key) => (parent[key] = REDACTED));
  }
  const { masked = [] } = marks;
  for (const pointer of masked.filter((each) => !each.endsWith(KEY_MARK))) {
    change(pointer, (parent, key) => (parent[key] = withMasksMarked(parent[key])));
  }
  // The longest come first, since renaming a key breaks the pointers that lead through it.
  const maskedKeys = masked.filter((each) => each.endsWith(KEY_MARK));
  for (const pointer of maskedKeys.toSorted((a, b) => b.length - a.length)) {
    change(pointer.slice(0, -1), (parent, key) => {
      parent[MASKED_KEY + key] = parent[key];
      delete parent[key];
    });
  }
  return root.body;
}
