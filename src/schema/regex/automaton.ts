import { charactersIn, type Expression, parseExpression } from './parse.ts';
import {
  type CharacterClass,
  Follower,
  MATCHED,
  type Progress,
  WORD_CHARACTER,
} from './progress.ts';
import { ANY_CHARACTER, hasSteps, searchSteps } from './steps.ts';

/** In place of a state: not worked out yet, or too costly to work out. */
const UNKNOWN = 0;
export const START = 1;
export const ASCII = 128;

const MAX_STATES = 8192;
const MAX_REMEMBERED_CHARACTERS = 30_000;

interface State {
  progress: Progress;
  isAfterWord: boolean | undefined;
  next: Map<CharacterClass, number>;
  isMatch: boolean | undefined;
}

/** Matches in time that is linear in the text. It makes each state when a text first reaches it. */
export class Automaton {
  /** The state after an ASCII character, at `state * ASCII + character`. It is replaced as it grows. */
  #transitions = new Uint16Array(16 * ASCII);
  readonly #follower = new Follower();
  readonly #states: (State | undefined)[] = [undefined];
  readonly #numbers = new Map<string, number>();
  readonly #characters: [source: string, test: RegExp][];
  readonly #classes = new Map<string, CharacterClass>();
  readonly #classOfCharacter = new Map<number, CharacterClass>();

  constructor(expression: Expression, flags: string) {
    const sources = new Set([ANY_CHARACTER, WORD_CHARACTER, ...charactersIn(expression)]);
    // What one character or class means is left to the language's own engine.
    this.#characters = [...sources].map((source) => [source, new RegExp(source, flags)]);
    this.#numberOf(this.#follower.start(searchSteps(expression)), undefined);
  }

  /** Works out one transition. */
  next(number: number, codePoint: number): number {
    const state = this.#states[number];
    if (!state) return UNKNOWN;
    const next = this.#classOf(codePoint);
    let target = state.next.get(next);
    if (target === undefined) {
      const progress = this.#follower.advance(state.progress, { ...state, next });
      if (this.#follower.isExhausted) return UNKNOWN;
      target = this.#numberOf(progress, next.has(WORD_CHARACTER));
      state.next.set(next, target);
    }
    if (codePoint < ASCII) this.#transitions[number * ASCII + codePoint] = target;
    return target;
  }

  /** Whether a text that ends in this state holds a match. Undefined when that is too costly. */
  isMatch(number: number): boolean | undefined {
    const state = this.#states[number];
    if (!state || state.isMatch !== undefined) return state?.isMatch;
    const progress = this.#follower.advance(state.progress, { ...state, next: undefined });
    return this.#follower.isExhausted ? undefined : (state.isMatch = progress === MATCHED);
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

  #classOf(codePoint: number): CharacterClass {
    let found = this.#classOfCharacter.get(codePoint);
    if (found) return found;
    const character = String.fromCodePoint(codePoint);
    const sources = this.#characters.flatMap(([source, test]) =>
      test.test(character) ? [source] : [],
    );
    const key = JSON.stringify(sources);
    found = this.#classes.get(key) ?? new Set(sources);
    this.#classes.set(key, found);
    if (this.#classOfCharacter.size >= MAX_REMEMBERED_CHARACTERS) this.#classOfCharacter.clear();
    this.#classOfCharacter.set(codePoint, found);
    return found;
  }

  #numberOf(progress: Progress, isAfterWord: boolean | undefined): number {
    const key = `${progress.id} ${isAfterWord}`;
    const known = this.#numbers.get(key);
    if (known !== undefined || this.#states.length >= MAX_STATES) return known ?? UNKNOWN;
    const number =
      this.#states.push({ progress, isAfterWord, next: new Map(), isMatch: undefined }) - 1;
    this.#numbers.set(key, number);
    if (number * ASCII >= this.#transitions.length) {
      const grown = new Uint16Array(2 * this.#transitions.length);
      grown.set(this.#transitions);
      this.#transitions = grown;
    }
    return number;
  }
}

/** Undefined for an expression with a back reference or a lookbehind. Of flags, `i` and `u` count. */
export function toAutomaton(source: string, flags: string): Automaton | undefined {
  const expression = parseExpression(source);
  return hasSteps(expression) ? new Automaton(expression, flags) : undefined;
}
