import { escapePattern } from '../../pattern.ts';
import type { Term } from '../logic/terms.ts';
import { flipped, type Language } from '../../regex/state-graph.ts';
import { findString } from '../regular/find-string.ts';
import { FORMAT_SAMPLES, formatExpression } from '../regular/formats.ts';
import {
  EMPTY,
  type Facts,
  found,
  meetsFacts,
  only,
  type SearchResult,
  type Search,
  sizeRange,
  type Theory,
  unknown,
} from './theory.ts';
import { Budget, TooCostly } from '../../budget.ts';

const MAX_LENGTH = 2_000_000;
const MAX_AUTOMATON_STEPS = 2_000_000;
const WORD = 'text';
const OFTEN_AS_PATTERNS = ['email', 'uri', 'uuid', 'date', 'date-time'];

type Pass = Pick<Language, 'bias' | 'isCoarse'>;

/** No string in a wider language proves that there is none; one in a narrower language is real. */
const PASSES: Pass[] = [{ bias: 'wider', isCoarse: true }, { bias: 'wider' }, { bias: 'narrower' }];

/** Values that read well and that any validator reads alike. Most searches end here. */
function samples({ affirmed, denied }: Facts, least: number, most: number): string[] {
  const formatted = only(affirmed, 'format').flatMap(({ text }) => FORMAT_SAMPLES.get(text) ?? []);
  const serial = only(denied, 'in').reduce((sum, { values }) => sum + values.size, 1);
  const words = [WORD, WORD + serial, 'some text', '(text'];
  if (least > MAX_LENGTH) return [];
  const stretched = formatted.map((sample) => sample.padEnd(least, 'a'));
  const isAnchored = only(affirmed, 'pattern').some(({ text }) => text.startsWith('^'));
  const familiar = isAnchored
    ? OFTEN_AS_PATTERNS.flatMap((name) => FORMAT_SAMPLES.get(name)?.[0] ?? [])
    : [];
  return [
    ...stretched,
    ...words.map((word) => word.padEnd(least, WORD).slice(0, most)),
    ...familiar,
  ];
}

function languagesOf({ affirmed, denied }: Facts, { bias, isCoarse }: Pass): Language[] {
  const read = (term: Term, isAffirmed: boolean): Language[] => {
    const own = { isAffirmed, isCoarse, bias: isAffirmed ? bias : flipped(bias) };
    if (term.op === 'pattern') return [{ ...own, source: term.text, flags: 'u' }];
    if (term.op === 'format') return [{ ...own, ...formatExpression(term.text, own.bias) }];
    if (term.op !== 'in') return [];
    const words = [...term.values].map((value) => escapePattern(value as string));
    return [{ ...own, source: `^(?:${words.join('|')})$`, flags: 'u' }];
  };
  return [
    ...affirmed.flatMap((term) => read(term, true)),
    ...denied.flatMap((term) => read(term, false)),
  ];
}

function searchLanguages(search: Search, facts: Facts, budget: Budget): SearchResult {
  const { least, most } = sizeRange(facts);
  for (const pass of PASSES) {
    const languages = languagesOf(facts, pass);
    const text = findString(languages, { least, most }, budget);
    if (text === undefined && pass.bias === 'wider') return EMPTY;
    // An empty string is the shortest, but says the least.
    const longer = text === '' ? findString(languages, { least: 1, most }, budget) : undefined;
    const real = [longer, text].find(
      (value) => value !== undefined && meetsFacts(search, facts, value),
    );
    if (real !== undefined) return found(real);
  }
  return unknown(
    'it depends on a back-reference, a look-behind or a format that is no regular language',
  );
}

function findText(search: Search, facts: Facts): SearchResult {
  const { least, most } = sizeRange(facts);
  if (least > most) return EMPTY;
  const sample = samples(facts, least, most).find((text) => meetsFacts(search, facts, text));
  if (sample !== undefined) return found(sample);

  // A pattern that explodes leaves steps for the other places, where a break may be plain.
  const steps = Math.min(MAX_AUTOMATON_STEPS, search.terms.budget.left * 0.7);
  const needsAutomaton = [...facts.affirmed, ...facts.denied].some(({ op }) => op !== 'size');
  if (!needsAutomaton) return unknown(`an example would need more than ${MAX_LENGTH} characters`);
  const budget = new Budget(steps, 'its patterns are too complex to compare');
  try {
    return searchLanguages(search, facts, budget);
  } catch (error) {
    if (error instanceof TooCostly && budget.left < 0) return unknown(error.message);
    throw error;
  } finally {
    search.terms.budget.spend(steps - Math.max(0, budget.left));
  }
}

export function stringTheory(search: Search, facts: Facts): Theory {
  return { solve: () => findText(search, facts) };
}
