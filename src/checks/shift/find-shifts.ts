import { routeKey } from '../../model/route.ts';
import type { Shift } from '../../model/shift.ts';
import { append } from '../../support/lists.ts';
import { chanceOfMeans, chanceOfNoOverlap, chanceThatCounts, splitTest } from './chance.ts';
import { effectOf, toShift } from './effect.ts';
import type { Measure } from './measure.ts';

/** The chance of any false alarm in one comparison. The kinds that can be tested share it evenly. */
const RISK = 0.02;
/** Below this chance of no overlap, two lists are long enough for their order alone to show a shift. */
const ENOUGH = 1e-3;
/** The spread that a few numbers are taken to have at least, as a logarithm: a factor of 1.4. */
const LEAST_SPREAD = 0.15;
/** What a few numbers must have moved by, as a logarithm: a factor of 20. */
const FAR = 1.3;

export const areEnough = (before: number, after: number): boolean =>
  chanceOfNoOverlap(before, after) <= ENOUGH;

export interface ShiftSearch {
  /** Both sides answer the same questions, so a number that keeps its digits is no accident. */
  isPaired?: boolean;
}

/** Whether each number, given as its logarithm, has the digits of an old one: 12.5 for 1250. */
function hasMovedPoint({ lists: [before, after] }: Measure, change: number): boolean {
  const hasDigits = (log: number): boolean => {
    const leading = 10 ** (log - Math.floor(log));
    return Math.abs(leading - Math.round(leading)) > 1e-6;
  };
  const isOld = (log: number): boolean =>
    before.some((old) => Math.abs(log - Math.round(change) - old) < 1e-8);
  return after.every(isOld) && (after.some(hasDigits) || new Set(after).size > 2);
}

/**
 * The p-value where there are too few numbers for a test by rank. Their distance can still show a
 * shift.
 */
function chanceOfFew(measure: Measure, change: number, { isPaired }: ShiftSearch): number {
  if (Math.abs(change) < FAR) return 1;
  if (isPaired && hasMovedPoint(measure, change)) return 0;
  return chanceOfMeans(measure.lists, LEAST_SPREAD);
}

/** The measures that moved far enough to matter, and further than chance explains among them all. */
export function findShifts(measures: Iterable<Measure>, search: ShiftSearch = {}): Shift[] {
  const leastChances = new Map<string, number[]>();
  const moved: { family: string; chance: number; shift: Shift }[] = [];
  for (const measure of measures) {
    const { kind, lists, sizes } = measure;
    const [before, after] = [lists[0].length, lists[1].length];
    if (before === 0 || after === 0) continue;
    const test = splitTest(lists);
    const isFew = kind === 'scale' && test.least < 1 && !areEnough(before, after);
    if (test.least > RISK && !isFew) continue;
    const family = isFew ? 'few' : kind === 'collapsed' ? 'values' : kind;
    append(leastChances, family, isFew ? 0 : test.least);
    const effect = effectOf(measure);
    if (!effect) continue;
    let chance = isFew ? chanceOfFew(measure, effect.after - effect.before, search) : test.chance();
    // The averages of long conversations vary less than those of short ones, and that is no shift.
    if (!isFew && Math.max(...sizes) > 1.5 * Math.min(...sizes))
      chance = Math.max(chance, chanceOfMeans(lists));
    if (chance <= RISK) moved.push({ family, chance, shift: toShift(measure, effect) });
  }
  const limits = new Map(
    [...leastChances].map(([family, least]) => [
      family,
      chanceThatCounts(least, RISK / leastChances.size),
    ]),
  );
  return oneForEachPlace(
    moved.filter(({ family, chance }) => chance <= limits.get(family)!).map(({ shift }) => shift),
  );
}

/** A placeholder also shortens a text and makes one value common. The cause alone is told. */
function oneForEachPlace(shifts: readonly Shift[]): Shift[] {
  const told = new Map<string, Shift>();
  for (const shift of shifts) {
    const { kind, path } = shift;
    const isOfValue = kind !== 'presence' && kind !== 'mix' && kind !== 'error-rate';
    const key = `${routeKey(shift)} ${isOfValue || kind} ${path}`;
    const earlier = told.get(key)?.kind;
    const isCause = kind === 'collapsed' || kind === 'scale';
    if (!earlier || (earlier === 'values' && isCause)) told.set(key, shift);
  }
  return [...told.values()];
}
