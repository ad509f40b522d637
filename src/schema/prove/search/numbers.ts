import { aligned, type Decimal, divides, toDecimal } from '../../decimal.ts';
import {
  EMPTY,
  type Facts,
  found,
  meetsFacts,
  only,
  type SearchResult,
  type Search,
  type Theory,
  unknown,
} from './theory.ts';

const PLAIN_NUMBERS = [1, 0, 2, -1, 1.5, 0.5];
const MULTIPLES_TO_TRY = 40;
/** From here on, every double is a whole number. */
const NO_FRACTIONS = 2 ** 52;

const toNumber = ({ digits, exponent }: Decimal): number => Number(`${digits}e${exponent}`);

function leastCommonMultiple(a: Decimal, b: Decimal): Decimal {
  const [first, second, exponent] = aligned(a, b);
  let [divisor, rest] = [first, second];
  while (rest !== 0n) [divisor, rest] = [rest, divisor % rest];
  return { digits: (first / divisor) * second, exponent };
}

/** How many whole steps fit into `value`, rounded down. */
function stepsIn(value: number, step: Decimal): bigint {
  const [dividend, divisor] = aligned(toDecimal(value), step);
  return dividend / divisor - (dividend % divisor < 0n ? 1n : 0n);
}

/** Every multiple of `step` from `low` to `high`, those nearest to zero first. */
function* multiples(step: Decimal, low: number, high: number): Generator<number> {
  const first = low === -Infinity ? undefined : -stepsIn(-low, step);
  const last = high === Infinity ? undefined : stepsIn(high, step);
  const isInside = (times: bigint): boolean =>
    times >= (first ?? times) && times <= (last ?? times);
  const start = low > 0 ? (first as bigint) : high < 0 ? (last as bigint) : 0n;
  for (let distance = 0n; ; distance++) {
    const next = [start + distance, start - distance - 1n].filter(isInside);
    if (next.length === 0) return;
    for (const times of next)
      yield toNumber({ digits: times * step.digits, exponent: step.exponent });
  }
}

/** Steps to look along: first whole numbers and binary fractions, which all validators read alike. */
function* grids(low: number, high: number, forbidden: readonly Decimal[]): Generator<Decimal> {
  yield* [1, 0.5, 0.25, 0.1, 0.01].map(toDecimal);
  const bounds = [low, high].filter(Number.isFinite).map(toDecimal);
  // Far from zero, only a coarse grid gets from one double to another.
  const marks = [...bounds, ...forbidden].flatMap(({ digits, exponent }) => [
    exponent + String(digits).length - 3,
    exponent - 1,
  ]);
  for (const exponent of marks.sort((a, b) => b - a)) yield { digits: 1n, exponent };
}

function findNumber(search: Search, facts: Facts): SearchResult {
  const { affirmed, denied } = facts;
  const amounts = (terms: Facts['denied'], op: 'atLeast' | 'atMost' | 'multipleOf'): number[] =>
    only(terms, op).map(({ amount }) => amount);
  const low = Math.max(...amounts(affirmed, 'atLeast'), ...amounts(denied, 'atMost'));
  const high = Math.min(...amounts(affirmed, 'atMost'), ...amounts(denied, 'atLeast'));
  const meets = (value: number): boolean =>
    Number.isFinite(value) && meetsFacts(search, facts, value);
  if (low >= high) return meets(low) ? found(low) : EMPTY;
  const excluded = only(denied, 'in').reduce((sum, { values }) => sum + values.size, 0);
  const plain = [...PLAIN_NUMBERS, excluded].find(meets);
  if (plain !== undefined) return found(plain);

  const steps = amounts(affirmed, 'multipleOf').map(toDecimal);
  if (low >= NO_FRACTIONS || high <= -NO_FRACTIONS) steps.push(toDecimal(1));
  const step = steps.length > 0 ? steps.reduce(leastCommonMultiple) : undefined;
  const forbidden = amounts(denied, 'multipleOf').map(toDecimal);
  if (step && forbidden.some((other) => divides(other, step))) return EMPTY;

  function along(grid: Decimal): SearchResult | undefined {
    let left = excluded + MULTIPLES_TO_TRY;
    for (const value of multiples(grid, low, high)) {
      search.terms.budget.spend(20);
      if (meets(value)) return found(value);
      if (--left === 0) return undefined;
    }
    return EMPTY;
  }
  const onStep = step && along(step);
  if (onStep === EMPTY) return EMPTY;
  for (const grid of grids(low, high, forbidden)) {
    const outcome = along(step ? leastCommonMultiple(step, grid) : grid);
    if (outcome?.status === 'found') return outcome;
  }
  const bound = [low, high].find(meets);
  return (
    onStep ??
    (bound === undefined
      ? unknown('no number in its range could be found or ruled out')
      : found(bound))
  );
}

/** Numbers are doubles, each read as the decimal that JSON writes for it. */
export function numberTheory(search: Search, facts: Facts): Theory {
  return { solve: () => findNumber(search, facts) };
}
