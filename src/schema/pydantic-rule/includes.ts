import { type Bound, BOUND_KEYS, type ScalarRule } from './definition.ts';
import { compareDecimals, type PythonDecimal, readDecimal } from './numbers.ts';
import { compareMoments, type Moment, readMoment } from './times.ts';

/** NaN for two times of which only one has a zone, since their order depends on the value. */
function compareBounds({ type }: ScalarRule, ...both: [Bound, Bound]): number {
  if (!/date|time/.test(type))
    return compareDecimals(...(both.map(readDecimal) as [PythonDecimal, PythonDecimal]));
  const [a, b] = both.map((bound) => readMoment({ type }, bound)) as [Moment, Moment];
  return a.offset === b.offset ? compareMoments(a, b) : NaN;
}

function keepsBound(narrow: ScalarRule, key: string, bound: Bound): boolean {
  return BOUND_KEYS.some((own) => {
    if (own[0] !== key[0] || narrow[own] === undefined) return false;
    const inwards = compareBounds(narrow, narrow[own], bound) * (key.startsWith('g') ? 1 : -1);
    return inwards > 0 || (inwards === 0 && (own.endsWith('t') || key.endsWith('e')));
  });
}

const wholeDigits = ({
  max_digits: digits = Infinity,
  decimal_places: places = 0,
}: ScalarRule): number => digits - places;

/** Whether `wide` surely takes all that `narrow` does. So a proof sees that a bound was loosened. */
export function includes(wide: ScalarRule, narrow: ScalarRule): boolean {
  return (
    Object.entries(wide).every(([key, limit]: [string, unknown]) => {
      const own: unknown = Reflect.get(narrow, key);
      if (/^[gl][te]$/.test(key)) return keepsBound(narrow, key, limit as Bound);
      if (Array.isArray(limit))
        return Array.isArray(own) && own.every((each) => limit.includes(each));
      if (key === 'min_length') return Number(own) >= Number(limit);
      return /^max_|places$/.test(key) ? Number(own) <= Number(limit) : own === limit;
    }) && wholeDigits(narrow) <= wholeDigits(wide)
  );
}
