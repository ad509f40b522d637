import { foldName, nearest } from '../../support/resemblance.ts';

/** Comparing every stray key with every absent field is only done while that is cheap. */
const MAX_COMPARISONS = 2500;

function sharesStem(a: string, b: string): boolean {
  const [first, second] = [foldName(a), foldName(b)];
  const [short, long] = first.length <= second.length ? [first, second] : [second, first];
  return short.length >= 2 && (short.length >= 4 ? long.includes(short) : long.endsWith(short));
}

/** For each stray key, an absent field that it loosely resembles and whose schema it `fits`. */
export function resemblingPairs(
  strays: string[],
  absent: string[],
  fits: (key: string, field: string) => boolean,
): Map<string, string> {
  const pairs = new Map<string, string>();
  if (strays.length * absent.length > MAX_COMPARISONS) return pairs;
  const free = new Set(absent);
  for (const key of strays) {
    const field =
      nearest(key, free) ?? [...free].find((other) => sharesStem(key, other) && fits(key, other));
    if (field === undefined) continue;
    pairs.set(key, field);
    free.delete(field);
  }
  return pairs;
}
