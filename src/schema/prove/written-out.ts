import type { Json } from '../../support/json.ts';
import type { Budget } from '../budget.ts';

/** A copy of a found value. The search shares equal parts, so the copy may be far larger: it costs steps. */
export function writtenOut(value: Json, budget: Budget): Json {
  budget.spend(typeof value === 'string' ? 5 + (value.length >> 3) : 5);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => writtenOut(item, budget));
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [key, writtenOut(field, budget)]),
  );
}
