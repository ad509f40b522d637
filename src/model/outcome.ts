export type Outcome = 'holds' | 'broken' | 'undecided';

export function worstOf(outcomes: readonly Outcome[]): Outcome {
  return (['broken', 'undecided'] as const).find((each) => outcomes.includes(each)) ?? 'holds';
}
