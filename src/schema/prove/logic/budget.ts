import { PatternTimeout } from '../../regex/matcher.ts';
import { TooCostly } from '../../budget.ts';

export const DEFAULT_STEPS = 4_000_000;

/** The result of `work` or, if it costs too much, of `giveUp`. */
export function attempt<Result>(work: () => Result, giveUp: (reason: string) => Result): Result {
  try {
    return work();
  } catch (error) {
    if (error instanceof TooCostly) return giveUp(error.message);
    if (error instanceof PatternTimeout) return giveUp('a pattern takes too long to match');
    if (error instanceof RangeError) return giveUp('the schemas nest too deeply');
    throw error;
  }
}
