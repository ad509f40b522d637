import type { Json } from '../../../support/json.ts';
import { childPointer } from '../../../support/pointer.ts';
import type { Scalar, Term, Terms } from '../logic/terms.ts';

export interface Doubt {
  status: 'unknown';
  /** Reads on from "could not be proved:". */
  reason: string;
  path: string;
}

/** `empty` is a proof that there is no such value. */
export type SearchResult = { status: 'found'; value: Json } | { status: 'empty' } | Doubt;

export const EMPTY: SearchResult = { status: 'empty' };
export const found = (value: Json): SearchResult => ({ status: 'found', value });
export const unknown = (reason: string): Doubt => ({ status: 'unknown', reason, path: '' });

/** The outcome for a member, as seen from the value that holds it. */
export function under(key: string | number, outcome: SearchResult): SearchResult {
  if (outcome.status !== 'unknown') return outcome;
  return { ...outcome, path: childPointer('', key) + outcome.path };
}

/** The first value among the outcomes. They are `empty` together only if each of them is. */
export function firstFound(outcomes: Iterable<SearchResult>): SearchResult {
  let result = EMPTY;
  for (const outcome of outcomes) {
    if (outcome.status === 'found') return outcome;
    if (result.status === 'empty') result = outcome;
  }
  return result;
}

/** What a theory may ask of the search that it serves. */
export interface Search {
  terms: Terms;
  solve(term: Term): SearchResult;
  holds(term: Term, value: Json): boolean;
  /** Whether a value made now should have its optional members too. */
  readonly fills: boolean;
  /** Whether a value should meet a choice in many ways at once, so that one message shows many breaks. */
  readonly gathers: boolean;
}

/** Statements about a value of one kind, with no choice left among them. */
export interface Facts {
  affirmed: readonly Term[];
  denied: readonly Term[];
}

export interface Theory {
  solve(): SearchResult;
  /** A test, without any search, that `term` is false wherever the facts hold. False says nothing. */
  contradicts?(term: Term): boolean;
  /** The same, with a search for one member. It may rest on the assumption that an open goal is empty. */
  excludes?(term: Term): boolean;
  /** Those of `terms` that concern different members, and so can likely all hold at once. */
  independent?(terms: readonly Term[]): Term[];
}

export function only<Op extends Term['op']>(terms: readonly Term[], op: Op): (Term & { op: Op })[] {
  return terms.filter((term): term is Term & { op: Op } => term.op === op);
}

/** Of the terms that list values, the one with the fewest. */
export function shortestList(terms: readonly Term[]): ReadonlySet<Scalar> | undefined {
  let shortest: ReadonlySet<Scalar> | undefined;
  for (const term of terms) {
    if (term.op === 'in' && term.values.size < (shortest?.size ?? Infinity)) shortest = term.values;
  }
  return shortest;
}

export function sizeRange({ affirmed, denied }: Facts): { least: number; most: number } {
  return {
    least: Math.max(0, ...only(affirmed, 'size').map(({ least }) => least)),
    most: Math.min(...only(denied, 'size').map(({ least }) => least - 1)),
  };
}

export function meetsFacts(search: Search, { affirmed, denied }: Facts, value: Json): boolean {
  const holds = (term: Term): boolean => search.holds(term, value);
  return affirmed.every(holds) && !denied.some(holds);
}
