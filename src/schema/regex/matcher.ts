import { InputError } from '../../finding/input-error.ts';
import { type Automaton, toAutomaton } from './automaton.ts';

const TIME_LIMIT_MS = 1000;

/** A pattern that no automaton can run took too long on some text. */
export class PatternTimeout extends InputError {
  constructor(pattern: string) {
    super(`the pattern ${pattern} takes too long. Write it without back references or lookbehind.`);
  }
}

let runWithinLimit: ((work: () => boolean) => boolean) | undefined;

/** Only a script's time limit can interrupt a regular expression. */
function createLimitedRunner(): (work: () => boolean) => boolean {
  const vm = process.getBuiltinModule('node:vm');
  const [script, context] = [new vm.Script('work()'), vm.createContext()];
  return (work) => {
    context.work = work;
    return script.runInContext(context, { timeout: TIME_LIMIT_MS }) as boolean;
  };
}

/** A regular expression that cannot hang. */
export class Matcher {
  readonly automaton: Automaton | undefined;
  readonly #expression: RegExp;
  /** Texts this long are refused at once, or a recording of them would cost a second a line. */
  #hopelessLength = Infinity;

  constructor(expression: RegExp) {
    this.#expression = expression;
    this.automaton = toAutomaton(expression.source, expression.flags);
  }

  /** Throws a PatternTimeout when there is no answer in time. */
  test(text: string): boolean {
    return this.automaton?.test(text) ?? this.#backtrack(text);
  }

  #backtrack(text: string): boolean {
    if (text.length < this.#hopelessLength) {
      try {
        return (runWithinLimit ??= createLimitedRunner())(() => this.#expression.test(text));
      } catch {
        this.#hopelessLength = text.length;
      }
    }
    throw new PatternTimeout(this.#expression.source);
  }
}
