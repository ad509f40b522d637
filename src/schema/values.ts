import { isComposite } from '../support/json.ts';
import { canonicalJson } from '../support/canonical.ts';
import { memoized } from './nodes.ts';

/** A field that is undefined would not be sent, so it counts as absent. */
export function hasField(value: Record<string, unknown>, key: string): boolean {
  return value[key] !== undefined && Object.hasOwn(value, key);
}

/** A test of whether a value equals one of `values`, as JSON compares them. */
export const isListed = memoized((values: readonly unknown[]): ((value: unknown) => boolean) => {
  const plain = new Set(values);
  const composite = new Set(values.filter(isComposite).map((value) => canonicalJson(value)));
  return (value) =>
    isComposite(value)
      ? composite.size > 0 && composite.has(canonicalJson(value))
      : plain.has(value);
});

/** True of anything that is no list. */
export function hasUniqueItems(value: unknown): boolean {
  if (!Array.isArray(value)) return true;
  return new Set(value.map((item) => canonicalJson(item))).size === value.length;
}

const SURROGATE = /[\ud800-\udbff]/;
const SURROGATE_PAIRS = /[\ud800-\udbff][\udc00-\udfff]/g;

export function countCodePoints(text: string): number {
  return SURROGATE.test(text)
    ? text.length - (text.match(SURROGATE_PAIRS)?.length ?? 0)
    : text.length;
}
