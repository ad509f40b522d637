import { isObject, type Json } from '../../finding/json.ts';
import { isMultipleOf } from '../../schema/decimal.ts';
import { FORMATS } from '../../schema/formats.ts';
import { matchesPattern } from '../../schema/pattern.ts';
import { hasUniqueItems } from '../../schema/to-typebox.ts';
import { type Budget, mayBacktrack, watchedMatch } from './budget.ts';
import { kindOf, type Scalar, type Term } from './terms.ts';

/** The expressions of formats are known: only on long texts do some of them take long. */
const MAX_UNWATCHED_FORMAT_LENGTH = 40;

function sizeOf(value: Json): number {
  if (typeof value === 'string' || Array.isArray(value)) return Array.from<Json>(value).length;
  return isObject(value) ? Object.keys(value).length : 0;
}

function matches(op: 'pattern' | 'format', text: string, value: string, budget: Budget): boolean {
  const test = (): boolean =>
    op === 'pattern' ? matchesPattern(text, value) : !!FORMATS.get(text)?.test(value);
  const isRisky =
    op === 'pattern'
      ? mayBacktrack(text, value.length)
      : value.length > MAX_UNWATCHED_FORMAT_LENGTH;
  budget.spend(5 + (value.length >> 3));
  return isRisky ? watchedMatch(test, budget) : test();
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
    case 'format':
      return typeof value === 'string' && matches(term.op, term.text, value, budget);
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
