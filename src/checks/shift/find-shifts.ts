import { routeKey } from '../../model/route.ts';
import type { Shift } from '../../model/shift.ts';
import { append } from '../../support/lists.ts';
import {
  chanceOfAllOnes,
  chanceOfMeans,
  chanceOfNoOverlap,
  chanceThatCounts,
  chanceWithin,
  splitTest,
} from './chance.ts';
import { effectOf, toShift } from './effect.ts';
import type { Measure } from './measure.ts';

/** The chance of a false alarm from the general tests. The kinds that can be tested share it evenly. */
const RISK = 0.02;
/**
 * Beside that, the chance of calling a field collapsed because all its new values happen to agree.
 * A total collapse has this test of its own, which needs far fewer conversations than the general one.
 */
const RISK_OF_COLLAPSE = 0.02;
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

/** The averages of long conversations vary less than those of short ones, and that is no shift. */
function chanceOfUnevenUnits({ lists, sizes }: Measure): number {
  return Math.max(...sizes) > 1.5 * Math.min(...sizes) ? chanceOfMeans(lists) : 0;
}

interface Candidate {
  shift: Shift;
  /** The tests that share a part of the risk. */
  family: string;
  chance: number;
  /** For a value that every new message holds: the chance of just that. */
  chanceOfTotal: number | undefined;
}

/** The measures that moved far enough to matter, and further than chance explains among them all. */
export function findShifts(measures: Iterable<Measure>, search: ShiftSearch = {}): Shift[] {
  const leastChances = new Map<string, number[]>();
  const chancesOfTotal: number[] = [];
  const moved: Candidate[] = [];
  for (const measure of measures) {
    const { kind, lists } = measure;
    const [before, after] = [lists[0].length, lists[1].length];
    if (before === 0 || after === 0) continue;
    const isOfValue = kind === 'values' || kind === 'collapsed';
    const ofAllOnes = isOfValue ? chanceOfAllOnes(lists) : 0;
    if (ofAllOnes > 0) chancesOfTotal.push(ofAllOnes);
    const test = splitTest(lists);
    const isFew = kind === 'scale' && test.least < 1 && !areEnough(before, after);
    if (test.least > RISK && !isFew) continue;
    const family = isFew ? 'few' : isOfValue ? 'values' : kind;
    append(leastChances, family, isFew ? 0 : test.least);
    const effect = effectOf(measure);
    if (!effect) continue;
    const ofUneven = chanceOfUnevenUnits(measure);
    const chance = isFew
      ? chanceOfFew(measure, effect.after - effect.before, search)
      : Math.max(test.chance(), ofUneven);
    const isTotal = effect.kind === 'collapsed' && effect.after === 1 && ofUneven <= RISK;
    if (chance > RISK && !isTotal) continue;
    moved.push({
      shift: toShift(measure, effect),
      family,
      chance,
      chanceOfTotal: isTotal ? ofAllOnes : undefined,
    });
  }
  const limits = new Map(
    [...leastChances].map(([family, least]) => [
      family,
      chanceThatCounts(least, RISK / leastChances.size),
    ]),
  );
  const limitOfTotal = chanceWithin(chancesOfTotal, RISK_OF_COLLAPSE);
  const counts = ({ family, chance, chanceOfTotal = 1 }: Candidate): boolean =>
    chance <= limits.get(family)! || chanceOfTotal <= limitOfTotal;
  return oneForEachPlace(moved.filter(counts).map(({ shift }) => shift));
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
