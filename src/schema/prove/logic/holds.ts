import { isObject, type Json } from '../../../support/json.ts';
import { isMultipleOf } from '../../decimal.ts';
import { FORMATS } from '../../formats.ts';
import { matcherOf } from '../../pattern.ts';
import { countCodePoints, hasUniqueItems } from '../../values.ts';
import { kindOf, type Scalar, type Term } from './terms.ts';
import type { Budget } from '../../budget.ts';

function sizeOf(value: Json): number {
  if (typeof value === 'string') return countCodePoints(value);
  if (Array.isArray(value)) return value.length;
  return isObject(value) ? Object.keys(value).length : 0;
}

const SLOW_MATCH_MS = 20;
const STEPS_FOR_A_MILLISECOND = 7000;

/** Only backtracking, whose steps cannot be counted, is paid for by its time. */
function matches(pattern: string, text: string, budget: Budget): boolean {
  budget.spend(30 + (text.length >> 3));
  const matcher = matcherOf(pattern);
  const isMatch = matcher.automaton?.test(text);
  if (isMatch !== undefined) return isMatch;
  const before = process.cpuUsage();
  try {
    return matcher.test(text);
  } finally {
    const milliseconds = process.cpuUsage(before).user / 1000;
    if (milliseconds > SLOW_MATCH_MS) budget.spend(milliseconds * STEPS_FOR_A_MILLISECOND);
  }
}

/** Whether `term` is true of `value`. It steers the search; a witness still goes to the validator. */
export function holds(term: Term, value: Json, budget: Budget): boolean {
  budget.spend(1);
  switch (term.op) {
    case 'and':
      for (const part of term.parts) if (!holds(part, value, budget)) return false;
      return true;
    case 'not':
      return !holds(term.inner, value, budget);
    case 'lazy':
      return holds(term.force(), value, budget);
    case 'is':
      return kindOf(value) === term.kind;
    case 'in':
      return term.values.has(value as Scalar);
    case 'atLeast':
      return typeof value === 'number' && value >= term.amount;
    case 'atMost':
      return typeof value === 'number' && value <= term.amount;
    case 'multipleOf':
      budget.spend(10);
      return typeof value === 'number' && isMultipleOf(value, term.amount);
    case 'size': {
      const size = sizeOf(value);
      budget.spend(size >> 3);
      return size >= term.least;
    }
    case 'pattern':
      return typeof value === 'string' && matches(term.text, value, budget);
    case 'format':
      budget.spend(30);
      return typeof value === 'string' && !!FORMATS.get(term.text)?.test(value);
    case 'passes':
      budget.spend(100 + sizeOf(value));
      return term.test(value);
    case 'item': {
      const item = Array.isArray(value) ? value[term.index] : undefined;
      return item !== undefined && holds(term.value, item, budget);
    }
    case 'items': {
      let missing = term.least;
      const completes = (item: Json, index: number): boolean =>
        index >= term.from && holds(term.value, item, budget) && --missing === 0;
      return Array.isArray(value) && value.some(completes);
    }
    case 'unique':
      budget.spend(10 * sizeOf(value));
      return Array.isArray(value) && hasUniqueItems(value);
    case 'field':
      if (!isObject(value) || !Object.hasOwn(value, term.key)) return false;
      return holds(term.value, value[term.key] as Json, budget);
    case 'fields': {
      const meets = ([key, field]: [string, Json]): boolean =>
        holds(term.keys, key, budget) && holds(term.value, field, budget);
      return isObject(value) && Object.entries(value).some(meets);
    }
  }
}
