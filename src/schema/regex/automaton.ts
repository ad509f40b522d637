import { Budget, TooCostly } from '../budget.ts';
import { parseExpression } from './parse.ts';
import { isRegular, StateGraph } from './state-graph.ts';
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

/** Matches in time that is linear in the text. It numbers each state when a text first reaches it. */
export class Automaton {
  /** The state after an ASCII character, at `state * ASCII + character`. It is replaced as it grows. */
  #transitions = new Uint16Array(16 * ASCII);
  readonly #graph: StateGraph;
  readonly #states: ({ state: State; isMatch: boolean; next: number[] } | undefined)[] = [
    undefined,
  ];
  readonly #numbers = new Map<State, number>();
  readonly #letters = new Cache<number, number>(MAX_REMEMBERED_CHARACTERS);
  /** A step that was broken off leaves the graph unfit for further ones. */
  #isExhausted = false;

  constructor(graph: StateGraph) {
    this.#graph = graph;
    this.#numberOf(graph.start);
  }

  /** Works out one transition. */
  next(number: number, codePoint: number): number {
    const from = this.#states[number];
    if (!from) return UNKNOWN;
    const letter = obtain(this.#letters, codePoint, () => this.#graph.letterOf(codePoint));
    const target = (from.next[letter] ??= this.#step(from.state, letter));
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

  #step(state: State, letter: number): number {
    if (this.#isExhausted) return UNKNOWN;
    const number = unlessTooCostly(() => this.#numberOf(this.#graph.states.step(state, letter)));
    this.#isExhausted = number === undefined;
    return number ?? UNKNOWN;
  }

  #numberOf(state: State): number {
    const known = this.#numbers.get(state);
    if (known !== undefined || this.#states.length >= MAX_STATES) return known ?? UNKNOWN;
    const number = this.#states.push({ state, isMatch: acceptsEnd(state), next: [] }) - 1;
    this.#numbers.set(state, number);
    if (number * ASCII >= this.#transitions.length) {
      const grown = new Uint16Array(2 * this.#transitions.length);
      grown.set(this.#transitions);
      this.#transitions = grown;
    }
    return number;
  }
}

/** Undefined for an expression that is not regular, or too large. Of flags, `i` and `u` count. */
export function toAutomaton(source: string, flags: string): Automaton | undefined {
  if (!isRegular(parseExpression(source))) return undefined;
  const language = { source, flags, isAffirmed: true, bias: 'wider' } as const;
  return unlessTooCostly(() => new Automaton(new StateGraph([language], new Budget(MAX_STEPS))));
}
