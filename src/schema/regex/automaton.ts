import { Budget, TooCostly } from '../budget.ts';
import { type Expression, parseExpression } from './parse.ts';
import { longLookBehinds, StateGraph } from './state-graph.ts';
import { acceptsEnd, type State } from './states.ts';
import { Cache } from '../../support/cache.ts';
import { obtain } from '../../support/lists.ts';

/** In place of a state: not worked out yet, or too costly to work out. */
const UNKNOWN = 0;
export const START = 1;
export const ASCII = 128;

const MAX_STATES = 8192;
const MAX_STEPS = 4_000_000;
const MAX_REMEMBERED_CHARACTERS = 30_000;

/** Gives undefined where the states cost too much or nest too deeply. */
function unlessTooCostly<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof TooCostly || error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Where a text has led. */
interface Position {
  state: State;
  /** The states of the automata that follow its long look-behinds. */
  behind: number[];
  isMatch: boolean;
  next: number[];
}

const markOf = (automata: readonly Automaton[], states: readonly number[]): string =>
  automata.map((each, at) => (each.isMatch(states[at] as number) ? 'y' : 'n')).join('');

/** Matches in time that is linear in the text. It numbers each state when a text first reaches it. */
export class Automaton {
  /** The state after an ASCII character, at `state * ASCII + character`. It is replaced as it grows. */
  #transitions = new Uint16Array(16 * ASCII);
  readonly #graph: StateGraph;
  /** One for each long look-behind, which tells whether the text so far ends in it. */
  readonly #behind: readonly Automaton[];
  readonly #states: (Position | undefined)[] = [undefined];
  readonly #numbers = new Map<string, number>();
  readonly #letters = new Cache<number, number>(MAX_REMEMBERED_CHARACTERS);
  /** A step that was broken off leaves the graph unfit for further ones. */
  #isExhausted = false;

  constructor(source: string, flags: string, behind: ReadonlyMap<string, Automaton>) {
    this.#behind = [...behind.values()];
    const starts = this.#behind.map(() => START);
    this.#graph = new StateGraph(
      [{ source, flags, isAffirmed: true, bias: 'wider' }],
      new Budget(MAX_STEPS),
      { sources: [...behind.keys()], markAtStart: markOf(this.#behind, starts) },
    );
    this.#numberOf(this.#graph.start, starts);
  }

  /** Works out one transition. */
  next(number: number, codePoint: number): number {
    const from = this.#states[number];
    if (!from) return UNKNOWN;
    const letter = obtain(this.#letters, codePoint, () => this.#graph.letterOf(codePoint));
    const target = (from.next[letter] ??= this.#step(from, codePoint, letter));
    if (codePoint < ASCII) this.#transitions[number * ASCII + codePoint] = target;
    return target;
  }

  /** Whether a text that ends in this state holds a match. Undefined for the unknown state. */
  isMatch(number: number): boolean | undefined {
    return this.#states[number]?.isMatch;
  }

  test(text: string): boolean | undefined {
    let state = START;
    for (let index = 0; index < text.length && state !== UNKNOWN; index++) {
      const unit = text.charCodeAt(index);
      if (unit < ASCII) {
        state = this.#transitions[state * ASCII + unit] || this.next(state, unit);
        continue;
      }
      const codePoint = text.codePointAt(index) ?? unit;
      if (codePoint > 0xffff) index++;
      state = this.next(state, codePoint);
    }
    return this.isMatch(state);
  }

  #step(from: Position, codePoint: number, letter: number): number {
    const graph = this.#graph;
    const behind = this.#behind.map((each, at) => each.next(from.behind[at] as number, codePoint));
    if (this.#isExhausted || behind.includes(UNKNOWN)) return UNKNOWN;
    const mark = markOf(this.#behind, behind);
    const marked = mark === '' ? letter : graph.letterOf(codePoint, mark);
    const number = unlessTooCostly(() =>
      this.#numberOf(graph.states.step(from.state, marked), behind),
    );
    this.#isExhausted = number === undefined;
    return number ?? UNKNOWN;
  }

  #numberOf(state: State, behind: number[]): number {
    const key = `${state.id} ${behind.join()}`;
    const known = this.#numbers.get(key);
    if (known !== undefined || this.#states.length >= MAX_STATES) return known ?? UNKNOWN;
    const number = this.#states.push({ state, behind, isMatch: acceptsEnd(state), next: [] }) - 1;
    this.#numbers.set(key, number);
    if (number * ASCII >= this.#transitions.length) {
      const grown = new Uint16Array(2 * this.#transitions.length);
      grown.set(this.#transitions);
      this.#transitions = grown;
    }
    return number;
  }
}

const LOOKING_ON = new Set(['ahead', 'end', 'boundary', 'inside']);

/** False for a back-reference, and for a look-behind that depends on what comes after it. */
function isRegular(expression: Expression, isBehind = false): boolean {
  if (expression.op === 'irregular' || (isBehind && LOOKING_ON.has(expression.op))) return false;
  if ('parts' in expression) return expression.parts.every((part) => isRegular(part, isBehind));
  return (
    !('body' in expression) || isRegular(expression.body, isBehind || expression.op === 'behind')
  );
}

/** Undefined for an expression that is not regular, or too large. Of flags, `i` and `u` count. */
export function toAutomaton(source: string, flags: string): Automaton | undefined {
  const expression = parseExpression(source);
  if (!isRegular(expression)) return undefined;
  const behind = new Map<string, Automaton>();
  for (const ending of new Set(longLookBehinds(expression))) {
    const automaton = toAutomaton(`(?:${ending})$`, flags);
    if (!automaton) return undefined;
    behind.set(ending, automaton);
  }
  return unlessTooCostly(() => new Automaton(source, flags, behind));
}
