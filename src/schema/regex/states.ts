import type { Budget } from '../budget.ts';

type StateShape =
  | { op: 'and' | 'or'; parts: readonly State[] }
  | { op: 'not'; inner: State }
  | { op: 'character'; expression: RegExp; next: State }
  /** Something holds of the previous letter, which is undefined at the start of the string. */
  | { op: 'after'; holds: (previous: number | undefined) => boolean }
  /** As `and`, for a look-ahead in a loop. See `States.provided`. */
  | { op: 'provided'; condition: State; next: State }
  | { op: 'pending'; make: () => State; made?: State; settled?: State; previous?: number };

/**
 * A statement about the rest of a string. With `and` and `not` among them, look-aheads and
 * complements need no construction of their own. A settled state has no `after` or `pending` in front.
 */
export type State = StateShape & { id: number; successors?: State[] };

export const ALL: State = { op: 'and', parts: [], id: 0 };
export const NONE: State = { op: 'or', parts: [], id: 1 };

/** Whether a settled state is true of the empty string. */
export function acceptsEnd(state: State): boolean {
  if (state.op === 'not') return !acceptsEnd(state.inner);
  if (state.op === 'provided') return acceptsEnd(state.condition) && acceptsEnd(state.next);
  if (state.op === 'and') return state.parts.every(acceptsEnd);
  return state.op === 'or' && state.parts.some(acceptsEnd);
}

export class States {
  readonly #letters: readonly string[];
  readonly #budget: Budget;
  readonly #made = new Map<string, State>();
  /** The loops being entered. One that is reached again has matched nothing, which gains nothing. */
  readonly #entered = new Set<State>();
  /** Those of them that were reached again. Until they are left, a result lacks their moves. */
  readonly #reentered = new Set<State>();
  #nextId = 2;

  constructor(letters: readonly string[], budget: Budget) {
    this.#letters = letters;
    this.#budget = budget;
  }

  #create(shape: StateShape): State {
    this.#budget.spend(8);
    return Object.assign(shape, { id: this.#nextId++ });
  }

  #shared(key: string, shape: StateShape): State {
    let state = this.#made.get(key);
    if (!state) this.#made.set(key, (state = this.#create(shape)));
    return state;
  }

  character(expression: RegExp, next: State): State {
    return this.#shared(`${next.id}${expression}`, { op: 'character', expression, next });
  }

  after(holds: (previous: number | undefined) => boolean): State {
    return this.#create({ op: 'after', holds });
  }

  pending(make: () => State): State {
    return this.#create({ op: 'pending', make });
  }

  not(state: State): State {
    if (state === ALL || state === NONE) return state === ALL ? NONE : ALL;
    return state.op === 'not'
      ? state.inner
      : this.#shared(`!${state.id}`, { op: 'not', inner: state });
  }

  join(op: 'and' | 'or', states: readonly State[]): State {
    const [neutral, deciding] = op === 'and' ? [ALL, NONE] : [NONE, ALL];
    this.#budget.spend(1 + states.length);
    if (states.includes(deciding)) return deciding;
    const telling = states.filter((state) => state !== neutral);
    if (telling.length < 2) return telling[0] ?? neutral;
    const flat = new Set<State>();
    for (const state of telling)
      for (const part of state.op === op ? state.parts : [state]) flat.add(part);
    const parts = [...flat].sort((a, b) => a.id - b.id);
    this.#budget.spend(8 + 2 * parts.length);
    if (parts.length === 1) return parts[0] as State;
    return this.#shared(op + parts.map(({ id }) => id).join(), { op, parts });
  }

  /** Keeps the conditions of each alternative together, or each round of a loop would nest deeper. */
  provided(condition: State, next: State): State {
    if (condition === ALL || condition === NONE || next === ALL)
      return this.join('and', [condition, next]);
    if (next.op === 'or') return this.#mapParts(next, (part) => this.provided(condition, part));
    if (next.op === 'provided')
      return this.provided(this.join('and', [condition, next.condition]), next.next);
    return this.#shared(`${condition.id}?${next.id}`, { op: 'provided', condition, next });
  }

  /** Takes every move that reads no character. `previous` is undefined at the start of the string. */
  settle(state: State, previous: number | undefined): State {
    this.#budget.spend(1);
    switch (state.op) {
      case 'character':
        return state;
      case 'not':
        return this.not(this.settle(state.inner, previous));
      case 'after':
        return state.holds(previous) ? ALL : NONE;
      case 'provided':
        return this.provided(
          this.settle(state.condition, previous),
          this.settle(state.next, previous),
        );
      case 'pending': {
        if (state.settled && state.previous === previous) return state.settled;
        if (this.#entered.has(state)) {
          this.#reentered.add(state);
          return NONE;
        }
        this.#entered.add(state);
        const settled = this.settle((state.made ??= state.make()), previous);
        this.#entered.delete(state);
        this.#reentered.delete(state);
        if (this.#reentered.size === 0) [state.settled, state.previous] = [settled, previous];
        return settled;
      }
      default:
        return this.#mapParts(state, (part) => this.settle(part, previous));
    }
  }

  #mapParts({ op, parts }: State & { op: 'and' | 'or' }, map: (part: State) => State): State {
    const deciding = op === 'and' ? NONE : ALL;
    const mapped: State[] = [];
    for (const part of parts) if (mapped[mapped.push(map(part)) - 1] === deciding) return deciding;
    return this.join(op, mapped);
  }

  /** The settled state that follows a settled state after the letter with this index. */
  step(state: State, index: number): State {
    if (state === ALL || state === NONE) return state;
    this.#budget.spend(1);
    return ((state.successors ??= [])[index] ??= this.#derive(state, index));
  }

  #derive(state: State, index: number): State {
    if (state.op === 'not') return this.not(this.step(state.inner, index));
    if (state.op === 'provided')
      return this.provided(this.step(state.condition, index), this.step(state.next, index));
    if ('parts' in state) return this.#mapParts(state, (part) => this.step(part, index));
    const letter = this.#letters[index] as string;
    const isRead = state.op === 'character' && state.expression.test(letter);
    return isRead ? this.settle(state.next, index) : NONE;
  }
}
