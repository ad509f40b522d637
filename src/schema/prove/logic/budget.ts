import { PatternTimeout } from '../../regex/matcher.ts';

export const DEFAULT_STEPS = 4_000_000;

/** Ends a piece of work that costs too much. The message reads on from "could not be proved:". */
export class TooCostly extends Error {}

/** Counts work in steps, so that an answer does not depend on the speed of the machine. */
export class Budget {
  #left: number;
  readonly #reason: string;

  constructor(steps: number, reason = 'the search ran out of steps') {
    this.#left = steps;
    this.#reason = reason;
  }

  get left(): number {
    return this.#left;
  }

  spend(steps: number): void {
    if ((this.#left -= steps) < 0) throw new TooCostly(this.#reason);
  }

  refill(steps: number): void {
    this.#left = steps;
  }
}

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
