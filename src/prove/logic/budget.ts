import { createContext, Script } from 'node:vm';
import type { SchemaNode } from '../../schema/types.ts';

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
    if (error instanceof RangeError) return giveUp('the schemas nest too deeply');
    throw error;
  }
}

const MAX_MATCHING_MS = 600;
const MAX_VALIDATING_MS = 1500;
let watched: { script: Script; context: { work?: () => unknown } } | undefined;

/** Runs work that matches users' patterns. Backtracking counts no steps, so only a clock stops it. */
function withinTime<Result>(work: () => Result, timeout: number): Result {
  const { script, context } = (watched ??= {
    script: new Script('work()'),
    context: createContext(),
  });
  context.work = work;
  try {
    return script.runInContext(context, { timeout }) as Result;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new TooCostly('a pattern takes too long to match');
  } finally {
    context.work = undefined;
  }
}

const STEPS_FOR_A_WATCHED_MATCH = 1000;
const STEPS_FOR_A_MILLISECOND = 7000;
const SLOW_MATCH_MS = 10;

/** A slow match costs steps for its time, so that many of them add up to no more than one. */
export function watchedMatch(test: () => boolean, budget: Budget): boolean {
  const before = process.cpuUsage();
  const isMatch = attempt<boolean | string>(
    () => withinTime(test, MAX_MATCHING_MS),
    (reason) => reason,
  );
  if (typeof isMatch === 'string') {
    budget.refill(0);
    throw new TooCostly(isMatch);
  }
  const milliseconds = process.cpuUsage(before).user / 1000;
  budget.spend(
    milliseconds < SLOW_MATCH_MS
      ? STEPS_FOR_A_WATCHED_MATCH
      : milliseconds * STEPS_FOR_A_MILLISECOND,
  );
  return isMatch;
}

const REPEATED_GROUP = /\)[*+{]/;
const MAX_HARMLESS_LENGTH = 10;

/** Whether matching could take far longer than reading the text. It errs towards yes. */
export function mayBacktrack(pattern: string, length: number): boolean {
  if (length <= MAX_HARMLESS_LENGTH) return false;
  const choices = pattern.match(/[*+?|]|,\d*\}/g)?.length ?? 0;
  return REPEATED_GROUP.test(pattern) || length ** (choices + 1) > 1e7;
}

/** Gives the way to run the validator on a made-up value: under the clock, if the nodes hold patterns. */
export function matchingGuard(
  nodes: readonly SchemaNode[],
): <Result>(work: () => Result) => Result {
  const isRisky = nodes.some(
    (node) => node.pattern ?? node.patternProperties ?? node.format === 'url',
  );
  return isRisky ? (work) => withinTime(work, MAX_VALIDATING_MS) : (work) => work();
}
