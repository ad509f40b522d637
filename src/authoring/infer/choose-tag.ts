import { isObject } from '../../support/json.ts';
import { groupBy, sum } from '../../support/lists.ts';
import { MAX_ENUM_VALUES, mayBeEnumValue, mayHoldEnum, tagLikelihood } from './vocabulary.ts';

type Fields = Record<string, unknown>;

const MAX_CANDIDATES = 8;

/** The traits that an object's kind could explain: its keys, their types, and their own keys. */
function traitsOf(object: Fields): string[] {
  return Object.entries(object).flatMap(([key, value]) => [
    `${key} ${Array.isArray(value) ? 'array' : typeof value}`,
    ...(isObject(value) ? Object.keys(value).map((inner) => `${key}/${inner}`) : []),
  ]);
}

/** How many traits are all-or-nothing within each group, without being so overall. */
function traitsExplained(groups: { traits: string[] }[][], total: number): number {
  const tallies = groups.map((group) => {
    const tally = new Map<string, number>();
    for (const trait of group.flatMap(({ traits }) => traits))
      tally.set(trait, (tally.get(trait) ?? 0) + 1);
    return tally;
  });
  const all = new Set(tallies.flatMap((tally) => [...tally.keys()]));
  return [...all].filter((trait) => {
    const counts = tallies.map((tally) => tally.get(trait) ?? 0);
    const isDecided = counts.every((n, index) => n === 0 || n === groups[index]?.length);
    return isDecided && sum(counts, (n) => n) < total;
  }).length;
}

/**
 * The field by which to tell these objects' kinds apart: the one that explains the most of their
 * shapes or, while they all look alike, the one whose name promises that later ones may not.
 */
export function chooseTag(objects: readonly Fields[]): string | undefined {
  const candidates = Object.keys(objects[0] ?? {})
    .filter((key) => mayHoldEnum(key) && objects.every((each) => mayBeEnumValue(key, each[key])))
    .toSorted((a, b) => tagLikelihood(b) - tagLikelihood(a))
    .slice(0, MAX_CANDIDATES);
  if (candidates.length === 0) return undefined;
  const samples = objects.map((object) => ({ object, traits: traitsOf(object) }));
  let best: string | undefined;
  let bestScore = 0;
  for (const key of candidates) {
    const groups = groupBy(samples, ({ object }) => object[key]);
    const likelihood = tagLikelihood(key);
    // Values that hardly repeat explain every shape, and mean nothing.
    const mostKinds =
      likelihood > 0 ? 4 * MAX_ENUM_VALUES : Math.min(MAX_ENUM_VALUES, objects.length / 5);
    if (groups.size > mostKinds) continue;
    const score = traitsExplained([...groups.values()], objects.length) + likelihood / 4;
    if (score > bestScore) [best, bestScore] = [key, score];
  }
  return best;
}
