import { obtain } from '../../support/lists.ts';
import type { Budget } from '../budget.ts';
import { charactersIn, type Expression, parseExpression } from './parse.ts';
import { ALL, NONE, type State, States } from './states.ts';

/** Which way to err where an expression is no regular language. */
export type Bias = 'wider' | 'narrower';

export const flipped = (bias: Bias): Bias => (bias === 'wider' ? 'narrower' : 'wider');

/** The strings that hold a match of an expression, or those that hold none. */
export interface Language {
  source: string;
  flags: string;
  isAffirmed: boolean;
  bias: Bias;
  /** Whether a wider language also drops long counts, such as `{0,61}`, which multiply the states. */
  isCoarse?: boolean;
}

type Reading = Pick<Language, 'flags' | 'bias' | 'isCoarse'> & { isInLoop?: boolean };

const LONG_COUNT = 16;

/** The class of a look-behind that reads just one character. */
function soleCharacter(expression: Expression): string | undefined {
  if (expression.op === 'character') return expression.source;
  const [part, other] = 'parts' in expression ? expression.parts : [];
  return part && !other ? soleCharacter(part) : undefined;
}

/** The look-behinds that read more than one character, but for those inside another. */
export function longLookBehinds(expression: Expression): string[] {
  if (expression.op === 'behind')
    return soleCharacter(expression.body) === undefined ? [expression.source] : [];
  if ('parts' in expression) return expression.parts.flatMap(longLookBehinds);
  return 'body' in expression ? longLookBehinds(expression.body) : [];
}

/**
 * Tells the graph about long look-behinds, which it cannot follow itself. A mark holds `y` for each
 * of `sources` that the text so far ends in, and `n` for each other.
 */
export interface LookBehinds {
  sources: readonly string[];
  markAtStart: string;
}

/** Whether a match can only begin at the start, so that a string which fails there is hopeless. */
function isAnchored(expression: Expression): boolean {
  if (expression.op === 'choice') return expression.parts.every(isAnchored);
  return expression.op === 'sequence'
    ? expression.parts.some(isAnchored)
    : expression.op === 'start';
}

/**
 * The strings that are in all of some languages, as states that are made on demand. The prover
 * searches them for a string, and an `Automaton` runs texts through them.
 */
export class StateGraph {
  readonly states: States;
  /** One character for each set of characters, among those seen, that no class tells apart. */
  readonly letters: string[] = [];
  readonly start: State;
  /** What one character or class means is left to JavaScript's own engine. */
  readonly classes = new Map<string, RegExp>();
  readonly #letterIndices = new Map<string, number>();
  /** The mark that came with each letter. */
  readonly #marks: string[] = [];
  readonly #lookBehinds: LookBehinds | undefined;

  /** Without `lookBehinds`, a long look-behind errs by its language's bias. */
  constructor(languages: readonly Language[], budget: Budget, lookBehinds?: LookBehinds) {
    this.#lookBehinds = lookBehinds;
    budget.spend(languages.reduce((sum, { source }) => sum + 10 * source.length, 0));
    const parsed = languages.map((language) => ({
      ...language,
      body: parseExpression(language.source),
    }));
    for (const { body, flags } of parsed)
      for (const source of charactersIn(body)) this.#class(source, flags);
    const states = (this.states = new States(this.letters, budget));
    const each = parsed.map((language) => {
      const here = this.#compile(language.body, ALL, language);
      const matching = isAnchored(language.body) ? here : this.#anywhere(here);
      return language.isAffirmed ? matching : states.not(matching);
    });
    this.start = states.settle(states.join('and', each), undefined);
  }

  /** The index of the letter that stands for a character. The first of its kind becomes that letter. */
  letterOf(codePoint: number, mark = ''): number {
    const character = String.fromCodePoint(codePoint);
    let signature = mark;
    for (const expression of this.classes.values())
      signature += expression.test(character) ? 'y' : 'n';
    return obtain(this.#letterIndices, signature, () => {
      this.#marks.push(mark);
      return this.letters.push(character) - 1;
    });
  }

  #after(expression: RegExp): State {
    return this.states.after(
      (at) => at !== undefined && expression.test(this.letters[at] as string),
    );
  }

  #afterLong(source: string, { sources, markAtStart }: LookBehinds): State {
    const index = sources.indexOf(source);
    return this.states.after(
      (at) => (at === undefined ? markAtStart : this.#marks[at])?.[index] === 'y',
    );
  }

  #class(source: string, flags: string): RegExp {
    return obtain(this.classes, `${flags} ${source}`, () => new RegExp(source, flags));
  }

  /** True where one of the characters on either side is a word character, and the other is not. */
  #wordBoundary(flags: string): State {
    const { states } = this;
    const word = this.#class('\\w', flags);
    const [before, after] = [this.#after(word), states.character(word, ALL)];
    const ending = states.join('and', [before, states.not(after)]);
    const beginning = states.join('and', [states.not(before), after]);
    return states.join('or', [ending, beginning]);
  }

  /** Skips any characters, then goes on with `next`. */
  #anywhere(next: State): State {
    const { states } = this;
    const skip: State = states.character(
      /[^]/,
      states.pending(() => loop),
    );
    const loop = states.join('or', [next, skip]);
    return loop;
  }

  /** The state that matches `expression` and then goes on with `next`. */
  #compile(expression: Expression, next: State, reading: Reading): State {
    const { states } = this;
    const { flags, bias } = reading;
    const provided = (condition: State, isNegated = false): State =>
      states.join('and', [isNegated ? states.not(condition) : condition, next]);
    switch (expression.op) {
      case 'character':
        return states.character(this.#class(expression.source, flags), next);
      case 'sequence':
        return expression.parts.reduceRight(
          (rest, part) => this.#compile(part, rest, reading),
          next,
        );
      case 'choice':
        return states.join(
          'or',
          expression.parts.map((part) => this.#compile(part, next, reading)),
        );
      case 'repeat':
        return this.#repeat(expression, next, reading);
      case 'start':
        return provided(states.after((previous) => previous === undefined));
      case 'end':
        return provided(states.character(/[^]/, ALL), true);
      case 'boundary':
      case 'inside':
        return provided(this.#wordBoundary(flags), expression.op === 'inside');
      case 'ahead': {
        const { body, isNegated } = expression;
        const ahead = this.#compile(body, ALL, { flags, bias: isNegated ? flipped(bias) : bias });
        if (!reading.isInLoop) return provided(ahead, isNegated);
        return states.provided(isNegated ? states.not(ahead) : ahead, next);
      }
      case 'behind': {
        const source = soleCharacter(expression.body);
        if (source !== undefined)
          return provided(this.#after(this.#class(source, flags)), expression.isNegated);
        if (!this.#lookBehinds) return bias === 'wider' ? next : NONE;
        return provided(
          this.#afterLong(expression.source, this.#lookBehinds),
          expression.isNegated,
        );
      }
      case 'irregular':
        return bias === 'wider' ? this.#anywhere(next) : NONE;
    }
  }

  #repeat(repeat: Expression & { op: 'repeat' }, next: State, reading: Reading): State {
    const { states } = this;
    const { body, least } = repeat;
    const isDropped =
      reading.isCoarse && reading.bias === 'wider' && repeat.most - least > LONG_COUNT;
    const most = isDropped ? Infinity : repeat.most;
    const inner = { ...reading, isInLoop: reading.isInLoop || most > 1 };
    const after = (done: number): State => {
      if (done === most) return next;
      const isLoop = most === Infinity && done >= least;
      const state: State = states.pending(() => {
        const again = this.#compile(body, isLoop ? state : after(done + 1), inner);
        return done < least ? again : states.join('or', [next, again]);
      });
      return state;
    };
    return after(0);
  }
}
