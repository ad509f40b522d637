// Whether a relation that holds in every row of a sample is more than chance.

import { equal, isNearlyEqual, order } from '../../../schema/rules/operators.ts';
import { Hidden, renewBudget } from '../../../schema/rules/values.ts';
import { canonicalJson } from '../../../support/canonical.ts';
import { isKnown, type Term } from './terms.ts';

/** What a kind of relation must show: the fewest distinct cases, and the most likely that chance may be. */
interface EvidenceNeeded {
  cases: number;
  chance: number;
}

// Few fields share a name, while any two may be compared, so the others have to show much more.
export const OF_NAMESAKES: EvidenceNeeded = { cases: 5, chance: 1e-3 };

export const OF_ANY_FIELDS: EvidenceNeeded = { cases: 10, chance: 1e-6 };

// An order that held a few times fails easily, so it needs more cases than an equality.
export const OF_ORDERS: EvidenceNeeded = { cases: 30, chance: 1e-6 };

const SHUFFLES = 16;

type Relation = (a: unknown, b: unknown) => boolean;

type ValuePair = [unknown, unknown];

const unmasked = (value: unknown): unknown => (value instanceof Hidden ? value.mask : value);

export const isEqual: Relation = (a, b) =>
  isNearlyEqual(a, b) || equal(unmasked(a), unmasked(b)) === true;

export const isAtLeast: Relation = (a, b) => Number(order(a, b)) >= 0;

/** The rows in which both have a value, if the relation holds in all. */
export function casesOf(a: Term, b: Term, holds: Relation): ValuePair[] {
  // Equal values have equal masks, but masks keep no order.
  const canCompare = (value: unknown): boolean =>
    holds === isEqual ? unmasked(value) !== undefined : isKnown(value);
  const cases: ValuePair[] = [];
  for (const [row, first] of a.values.entries()) {
    const second = b.values[row];
    if (!canCompare(first) || !canCompare(second)) continue;
    renewBudget();
    if (!holds(first, second)) return [];
    cases.push([first, second]);
  }
  return cases;
}

/** The same values in many messages are one case: they may be one record that was read again. */
export const distinctCount = (cases: readonly ValuePair[]): number =>
  new Set(cases.map((each) => canonicalJson(each))).size;

/** How likely all cases would hold if each side were taken from another row. */
function chanceOf(cases: readonly ValuePair[], holds: Relation): number {
  const shifts = Math.min(SHUFFLES, cases.length - 1);
  let met = 1;
  for (let shift = 1; shift <= shifts; shift++) {
    const offset = Math.floor((shift * cases.length) / (shifts + 1));
    for (const [row, [a]] of cases.entries()) {
      renewBudget();
      met += Number(holds(a, cases[(row + offset) % cases.length]![1]));
    }
  }
  return (met / (shifts * cases.length + 1)) ** cases.length;
}

export function isSignificant(
  a: Term,
  b: Term,
  holds: Relation,
  standard: EvidenceNeeded,
): boolean {
  const cases = casesOf(a, b, holds);
  if (cases.length < standard.cases) return false;
  // A choice among few words, repeated under its own name, cannot show many distinct cases.
  const needed = standard === OF_NAMESAKES ? 2 : holds === isEqual ? 3 : standard.cases / 3;
  return distinctCount(cases) >= needed && chanceOf(cases, holds) <= standard.chance;
}
