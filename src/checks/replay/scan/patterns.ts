import { memoized } from '../../../schema/nodes.ts';
import { ASCII, type Automaton, START } from '../../../schema/regex/automaton.ts';
import { BACKSLASH, byteAt, QUOTE, REFUSED, SPACE } from './memory.ts';

/** Wider than a power of two, so that the same letter of all rows is not in one cache set. */
const ROW = ASCII + 16;
const MAX_ROWS = 8192;
const UNKNOWN = 0;
const MATCHED = -1;
const UNMATCHED = -2;

/**
 * At `row + byte`, the next row or the outcome. All patterns share one table, since a constant one
 * is read fastest. Only the part that is used takes memory.
 */
const steps = new Int32Array(MAX_ROWS * ROW);
const rows = new Map<string, number>();
/** For each row, the state of each of its automata. Row 0 leads nowhere. */
const statesOfRows: number[][] = [[]];
const started: Patterns[] = [];

let lastId = 0;
const idOf = memoized((_automaton: Automaton): number => ++lastId);

/** The patterns and formats of one string, run side by side in the pass that finds its end. */
export class Patterns {
  firstRow = UNKNOWN;
  readonly #automata: readonly Automaton[];
  readonly #name: string;

  constructor(automata: readonly Automaton[]) {
    this.#automata = automata;
    this.#name = automata.map(idOf).join();
  }

  /** Does what `scanPatterns` does, and fills in the steps that it takes. */
  learn(start: number): number {
    if (statesOfRows.length === MAX_ROWS) forgetSteps();
    if (this.firstRow === UNKNOWN) {
      this.firstRow = this.#rowOf(this.#automata.map(() => START));
      started.push(this);
    }
    let [row, at] = [this.firstRow, start + 1];
    while (row > 0) {
      const byte = byteAt(at++);
      if (byte >= ASCII) return REFUSED;
      row = steps[row + byte] ||= this.#step(statesOfRows[row / ROW] as number[], byte);
    }
    return row === MATCHED ? at : REFUSED;
  }

  #step(states: number[], byte: number): number {
    if (byte < SPACE || byte === BACKSLASH) return UNMATCHED;
    const automata = this.#automata;
    if (byte !== QUOTE) {
      return this.#rowOf(automata.map((one, index) => one.next(states[index] as number, byte)));
    }
    const isMatch = automata.every((one, index) => one.isMatch(states[index] as number));
    return isMatch ? MATCHED : UNMATCHED;
  }

  #rowOf(states: number[]): number {
    const key = `${this.#name} ${states.join()}`;
    let row = rows.get(key);
    if (row === undefined) {
      if (statesOfRows.length === MAX_ROWS) return UNKNOWN;
      rows.set(key, (row = (statesOfRows.push(states) - 1) * ROW));
    }
    return row;
  }
}

function forgetSteps(): void {
  steps.fill(UNKNOWN);
  rows.clear();
  statesOfRows.length = 1;
  for (const patterns of started.splice(0)) patterns.firstRow = UNKNOWN;
}

/** Accepts a string of unescaped ASCII that matches them all. */
export const scanPatterns = (patterns: Patterns, start: number): number => {
  let row = patterns.firstRow;
  let at = start;
  do {
    const byte = byteAt((at = (at + 1) | 0));
    if (byte >= ASCII) return REFUSED;
    row = steps[(row + byte) | 0] as number;
  } while (row > 0);
  if (row === UNKNOWN) return patterns.learn(start);
  return row === MATCHED ? at + 1 : REFUSED;
};
