export type Outcome = 'holds' | 'broken' | 'undecided';

/** `can-i-deploy` and `prove` print an outcome in words of their own, which programs rely on. */
const WORDS = {
  broken: { answer: 'no', verdict: 'breaking' },
  undecided: { answer: 'unknown', verdict: 'unknown' },
  holds: { answer: 'yes', verdict: 'compatible' },
} as const satisfies Record<Outcome, object>;

export type Answer = (typeof WORDS)[Outcome]['answer'];
export type Verdict = (typeof WORDS)[Outcome]['verdict'];

const WORST_FIRST = Object.keys(WORDS) as Outcome[];

export const outcomeOf = (word: Outcome | Answer | Verdict): Outcome =>
  WORST_FIRST.find((each) => [each, WORDS[each].answer, WORDS[each].verdict].includes(word)) ??
  'undecided';

/** For sorting outcomes, in any of their words. */
export const worstFirst = (a: Outcome | Answer, b: Outcome | Answer): number =>
  WORST_FIRST.indexOf(outcomeOf(a)) - WORST_FIRST.indexOf(outcomeOf(b));

export function worstOf(outcomes: readonly Outcome[]): Outcome {
  return WORST_FIRST.find((each) => outcomes.includes(each)) ?? 'holds';
}
