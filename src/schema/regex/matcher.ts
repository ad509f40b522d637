import { InputError } from '../../support/input-error.ts';
import { sum } from '../../support/lists.ts';
import { type Automaton, toAutomaton } from './automaton.ts';
import { type Expression, parseExpression } from './parse.ts';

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

/** So many steps take some milliseconds at worst. A time limit starts a thread, so they go without one. */
const HARMLESS_STEPS = 20_000_000;
const TRIED_LENGTHS = [1024, 256, 128, 64, 48, 32, 24, 16, 8];

/** No fewer than the ways in which backtracking can go through an expression, in a text of this length. */
function waysThrough(expression: Expression, length: number): number {
  if ('parts' in expression) {
    const ways = expression.parts.map((part) => waysThrough(part, length));
    return expression.op === 'choice'
      ? sum(ways, Number)
      : ways.reduce((all, each) => all * each, 1);
  }
  // A group with flags of its own is not looked into.
  if (expression.op === 'irregular') return expression.isReference ? 1 : Infinity;
  if (!('body' in expression)) return 1;
  const ways = waysThrough(expression.body, length);
  if (expression.op !== 'repeat') return ways;
  const rounds = Math.min(expression.most, expression.least + length);
  return (rounds + 1) * ways ** rounds;
}

/** On a text up to this length, an expression cannot take long. */
function harmlessLength({ source }: RegExp): number {
  const expression = parseExpression(source);
  // Each way may be tried from each character, and may go through all of the text.
  const steps = (length: number): number =>
    waysThrough(expression, length) * length * (length + source.length);
  return TRIED_LENGTHS.find((length) => steps(length) <= HARMLESS_STEPS) ?? -1;
}

/** A regular expression that cannot hang. */
export class Matcher {
  readonly automaton: Automaton | undefined;
  readonly #expression: RegExp;
  /** Texts this long are refused at once, or a recording of them would cost a second a line. */
  #hopelessLength = Infinity;
  #harmlessLength: number | undefined;

  constructor(expression: RegExp, { backtracks = false } = {}) {
    this.#expression = expression;
    this.automaton = backtracks ? undefined : toAutomaton(expression.source, expression.flags);
  }

  /** Throws a PatternTimeout when there is no answer in time. */
  test(text: string): boolean {
    return this.automaton?.test(text) ?? this.#backtrack(text);
  }

  #backtrack(text: string): boolean {
    if (text.length <= (this.#harmlessLength ??= harmlessLength(this.#expression)))
      return this.#expression.test(text);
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
