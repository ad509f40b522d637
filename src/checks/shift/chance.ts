// How likely a difference between two lists of numbers is when both come from the same source.

import { sum } from '../../support/lists.ts';

/** One number for each conversation of the baseline, and of the new traffic. */
export type TwoLists = [before: number[], after: number[]];

/** A split whose logarithm of chance is below this is beyond doubt, however many were tried. */
const BEYOND_DOUBT = -50;

const logFactorials = [0];

function logChoose(all: number, some: number): number {
  for (let next = logFactorials.length; next <= all; next++)
    logFactorials.push(logFactorials[next - 1]! + Math.log(next));
  return logFactorials[all]! - logFactorials[some]! - logFactorials[all - some]!;
}

/** The chance that the numbers of one list are all below those of the other, or all above. */
export const chanceOfNoOverlap = (n: number, m: number): number =>
  Math.min(1, 2 * Math.exp(-logChoose(n + m, n)));

/**
 * The chance that a random division of these shares gives the new list none but 1. It does not
 * depend on how they are in fact divided.
 */
export function chanceOfAllOnes([before, after]: TwoLists): number {
  const ones = [...before, ...after].filter((share) => share === 1).length;
  if (ones < after.length) return 0;
  return Math.exp(
    logChoose(ones, after.length) - logChoose(before.length + after.length, after.length),
  );
}

/**
 * The chance up to which an event counts, so that the chances of all that count add up to `risk` at most.
 * It is for events with one known chance each, of which the least likely take hardly any share.
 */
export function chanceWithin(chances: readonly number[], risk: number): number {
  let total = 0;
  const firstBeyond = chances.toSorted((a, b) => a - b).find((chance) => (total += chance) > risk);
  return firstBeyond === undefined ? risk : firstBeyond * (1 - 1e-9);
}

export interface SplitTest {
  /** The smallest p-value that any division of these numbers between the lists could have. */
  least: number;
  /** The p-value: the chance that a random division splits them at least as unevenly. */
  chance(): number;
}

/**
 * An exact permutation test. It sorts all numbers, and takes the cut whose two parts the lists share
 * most unevenly. It assumes nothing about the distribution, and holds for ties and rare events.
 */
export function splitTest([before, after]: TwoLists): SplitTest {
  const [n, m] = [before.length, after.length];
  const all = Float64Array.from([...before, ...after]).sort();
  const isCut = (size: number): boolean => size < n + m && all[size - 1] !== all[size];
  const ways = logChoose(n + m, n);
  /** The logarithm of the chance of there being `old` numbers of the baseline among the `size` smallest. */
  const logChance = (size: number, old: number): number =>
    logChoose(size, old) + logChoose(n + m - size, n - old) - ways;

  const sorted = Float64Array.from(before).sort();
  let [least, observed] = [0, 0];
  for (let size = 1, old = 0; size < n + m; size++) {
    if (!isCut(size)) continue;
    while (old < n && sorted[old]! < all[size]!) old++;
    observed = Math.min(observed, logChance(size, old));
    least = Math.min(least, logChance(size, Math.max(0, size - m)));
    least = Math.min(least, logChance(size, Math.min(n, size)));
  }

  function chance(): number {
    if (observed === 0 || observed < BEYOND_DOUBT) return Math.exp(observed);
    // Deals the numbers in order. `open[old]` is the chance of that count with no such cut so far.
    const open = new Float64Array(n + 1);
    open[0] = 1;
    let reached = 0;
    for (let size = 1; size < n + m; size++) {
      const left = n + m - size + 1;
      for (let old = Math.min(n, size); old >= Math.max(0, size - m); old--) {
        const stays = open[old]! * (left - n + old);
        const rises = old > 0 ? open[old - 1]! * (n - old + 1) : 0;
        open[old] = (stays + rises) / left;
        if (isCut(size) && logChance(size, old) <= observed + 1e-9) {
          reached += open[old]!;
          open[old] = 0;
        }
      }
    }
    return reached;
  }
  return { least: Math.exp(least), chance };
}

export const meanOf = (numbers: readonly number[]): number =>
  sum(numbers, (each) => each) / numbers.length;

/** Student's two tails, by the finite series for a whole number of degrees of freedom. */
function studentTails(t: number, freedom: number): number {
  const angle = Math.atan(Math.abs(t) / Math.sqrt(freedom));
  const isOdd = freedom % 2 === 1;
  let [term, series] = [isOdd ? Math.cos(angle) : 1, 0];
  for (let power = freedom % 2; power < freedom; power += 2) {
    series += term;
    term *= (Math.cos(angle) ** 2 * (power + 1)) / (power + 2);
  }
  const within = Math.sin(angle) * series;
  return Math.max(0, 1 - (isOdd ? (angle + within) * (2 / Math.PI) : within));
}

/** Welch's test of the two means. Each list counts as spread by `leastSpread` at least. */
export function chanceOfMeans(lists: TwoLists, leastSpread = 1e-9): number {
  if (lists.some(({ length }) => length < 2)) return 1;
  const sides = lists.map((list) => {
    const [mean, freedom] = [meanOf(list), list.length - 1];
    const variance = sum(list, (each) => (each - mean) ** 2) / freedom;
    return { mean, freedom, error: Math.max(variance, leastSpread ** 2) / list.length };
  });
  const error = sum(sides, (side) => side.error);
  const freedom = error ** 2 / sum(sides, (side) => side.error ** 2 / side.freedom);
  const t = (sides[0]!.mean - sides[1]!.mean) / Math.sqrt(error);
  return studentTails(t, Math.floor(freedom + 1e-9));
}

/**
 * The chance up to which a test counts, so that all together raise a false alarm with chance `risk`
 * at most. This is Tarone's form of Bonferroni's rule: a test that could never count takes no share.
 */
export function chanceThatCounts(leastChances: readonly number[], risk: number): number {
  const sorted = leastChances.toSorted((a, b) => a - b);
  let tests = 1;
  while (tests < sorted.length && sorted[tests]! <= risk / tests) tests++;
  return risk / tests;
}
