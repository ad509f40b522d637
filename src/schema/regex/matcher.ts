import { InputError } from '../../support/input-error.ts';
import { type Automaton, toAutomaton } from './automaton.ts';

/** The time is the clock's, so a pause of the whole process can end one try. It will hardly end two. */
const TRIES_MS = [100, 1000];

/** A pattern that no automaton can run took too long on some text. */
export class PatternTimeout extends InputError {
  constructor(pattern: string) {
    super(`the pattern ${pattern} takes too long. Write it without back references.`);
  }
}

type LimitedRunner = (work: () => boolean, timeout: number) => boolean | undefined;

let runWithinLimit: LimitedRunner | undefined;

/** Only a script's time limit can interrupt a regular expression. Its result is then undefined. */
function createLimitedRunner(): LimitedRunner {
  const vm = process.getBuiltinModule('node:vm');
  const [script, context] = [new vm.Script('work()'), vm.createContext()];
  return (work, timeout) => {
    context.work = work;
    try {
      return script.runInContext(context, { timeout }) as boolean;
    } catch {
      return undefined;
    }
  };
}

/** A regular expression that cannot hang. */
export class Matcher {
  readonly automaton: Automaton | undefined;
  readonly #expression: RegExp;
  /** Texts this long are refused at once, or a recording of them would cost a second a line. */
  #hopelessLength = Infinity;

  constructor(expression: RegExp, { backtracks = false } = {}) {
    this.#expression = expression;
    this.automaton = backtracks ? undefined : toAutomaton(expression.source, expression.flags);
  }

  /** Throws a PatternTimeout when there is no answer in time. */
  test(text: string): boolean {
    return this.automaton?.test(text) ?? this.#backtrack(text);
  }

  #backtrack(text: string): boolean {
    if (text.length < this.#hopelessLength) {
      runWithinLimit ??= createLimitedRunner();
      for (const timeout of TRIES_MS) {
        const isMatch = runWithinLimit(() => this.#expression.test(text), timeout);
        if (isMatch !== undefined) return isMatch;
      }
      this.#hopelessLength = text.length;
    }
    throw new PatternTimeout(this.#expression.source);
  }
}
