import { KEY_MARK } from '../../schema/diagnosis/masks.ts';
import { pointerKeys, valueAtKeys } from '../../support/pointer.ts';
import { type Marks, uncheckedPlaces } from '../../traffic/masking/masked-body.ts';
import type { Observation, SampleUnit } from './measure.ts';

/** Stands for a value of which a recording tells only that it was there. */
export const UNKNOWN = Symbol('unknown');

const KEY_PREFIX = '\0';

class MaskedValue {
  readonly value: unknown;

  constructor(value: unknown) {
    this.value = value;
  }
}

export const isMaskedKey = (key: string): boolean => key.startsWith(KEY_PREFIX);

export const observed = (unit: SampleUnit, value: unknown): Observation =>
  value instanceof MaskedValue ? { unit, value: value.value, isMasked: true } : { unit, value };

/** Changes `body` so that each value that is not as it was sent says so itself. */
export function withMarksInPlace({ body, ...marks }: Marks & { body: unknown }): unknown {
  const root = { body };
  function change(
    pointer: string,
    edit: (holder: Record<string, unknown>, key: string) => void,
  ): void {
    const keys = ['body', ...pointerKeys(pointer)];
    const holder = valueAtKeys(root, keys.slice(0, -1)) as Record<string, unknown>;
    if (valueAtKeys(root, keys) !== undefined) edit(holder, keys.at(-1)!);
  }
  for (const pointer of uncheckedPlaces(marks))
    change(pointer, (holder, key) => (holder[key] = UNKNOWN));
  const { masked = [] } = marks;
  for (const pointer of masked) if (!pointer.endsWith(KEY_MARK)) change(pointer, mask);
  // The deepest first, since a key that has been renamed hides what is below it.
  for (const pointer of masked.toSorted((a, b) => b.length - a.length)) {
    if (!pointer.endsWith(KEY_MARK)) continue;
    change(pointer.slice(0, -1), (holder, key) => {
      holder[KEY_PREFIX + key] = holder[key];
      delete holder[key];
    });
  }
  return root.body;
}

function mask(holder: Record<string, unknown>, key: string): void {
  const value = holder[key];
  if (typeof value !== 'object') holder[key] = new MaskedValue(value);
  else if (value !== null && !(value instanceof MaskedValue))
    for (const inner of Object.keys(value)) mask(value as Record<string, unknown>, inner);
}
